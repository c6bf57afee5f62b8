"""Draws ratios to the peer as bars, in SVG."""

from html import escape
from typing import NamedTuple

_LEFT, _PEER, _ROW, _TOP = 330, 400, 24, 40  # In pixels. _PEER is the length of a ratio of 1.
_LEGEND = "Shorter is better. A tick marks a target: green meets it, orange misses."


class Ratio(NamedTuple):
    title: str
    value: float
    target: float | None = None


def bar_chart(ratios, peer):
    width, height = _LEFT + _PEER + 80, _TOP + _ROW * len(ratios) + 36
    peer_at, bottom = _LEFT + _PEER, _TOP + _ROW * len(ratios)
    shapes = [
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="{peer_at}" y="24" text-anchor="end" font-weight="bold">{escape(peer)} = 1</text>',
        f'<path d="M{peer_at} {_TOP - 8}V{bottom}" stroke="#555"/>',
        f'<text x="{_LEFT}" y="{bottom + 22}" fill="#555">{_LEGEND}</text>',
    ]
    for row, (title, value, target) in enumerate(ratios):
        top, length = _TOP + _ROW * row, round(value * _PEER)
        colour = "#8d99a6" if target is None else "#c2710c" if value > target else "#2a7f78"
        shapes += [
            f'<text x="{_LEFT - 10}" y="{top + 13}" text-anchor="end">{escape(title)}</text>',
            f'<rect x="{_LEFT}" y="{top}" width="{length}" height="17" fill="{colour}"/>',
            f'<text x="{width - 10}" y="{top + 13}" text-anchor="end">{value:.2f}</text>',
            f'<path d="M{_LEFT + target * _PEER:.0f} {top - 2}v21" stroke="#111" stroke-width="2"/>' if target else "",
        ]
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
    return "\n".join([f'<svg {frame} font-size="13" fill="#111">', *filter(None, shapes), "</svg>\n"])
