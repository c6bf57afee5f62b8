"""Shows text from a record or an agent so that all of it is visible, and none of it can pass for our own words."""

import re
from typing import NamedTuple

from markupsafe import Markup, escape
from rapidfuzz.distance import Indel

from permitwork.core.errors import quoted
from permitwork.core.records.values import Value

# Python counts these as printable, yet they draw nothing: fillers, joiners and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_BEYOND_ASCII = re.compile(r"[^ -~]")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_WORD = re.compile(r"\S+\s*|\s+")
_NAME_JOINT = re.compile(r"(?<=[_.])|(?=\[)")
_LONG_TEXT = 60
_MOST_WORDS_COMPARED = 5000  # Comparing is quadratic. Beyond this, the whole differing stretch is marked.
_CONTEXT = 20  # Unchanged words that stay in view on each side of a change.


class Compared(NamedTuple):
    before: Markup
    after: Markup
    is_long: bool


def spelt(text: object) -> Markup:
    """Escaped, with control, direction and blank characters spelt out."""
    return Markup(_BEYOND_ASCII.sub(_spell, str(escape(text))))


def _spell(found: re.Match[str]) -> str:
    char = found[0]
    if char.isprintable() and not _BLANK.match(char):
        return char
    return f'<span class="unseen">{_ESCAPES.get(char, f"U+{ord(char):04X}")}</span>'


def shown(value: Value) -> Markup:
    if value is None:
        return Markup('<span class="empty">empty</span>')
    if isinstance(value, str):
        return _quote(_with_breaks(value), long=_is_long(value))
    return Markup('<span class="literal">{}</span>').format(quoted(value))


def label(text: str) -> Markup:
    """A record's name, always on one line."""
    return _quote(spelt(text), long=False)


def field_name(name: str) -> Markup:
    """A long one wraps between its parts."""
    return Markup("<code>{}</code>").format(Markup("<wbr>").join(map(spelt, _NAME_JOINT.split(name))))


def compared(before: Value, after: Value) -> Compared:
    """Long text has its removed and added words marked. Nothing that changes is ever folded away."""
    is_long = _is_long(before) or _is_long(after)
    if not (is_long and isinstance(before, str) and isinstance(after, str)):
        return Compared(shown(before), shown(after), is_long)
    old, new = [], []
    for removed, added in _stretches(_WORD.findall(before), _WORD.findall(after)):
        same = _folded(removed) if removed == added else None
        old.append(same or _marked("del", removed))
        new.append(same or _marked("ins", added))
    return Compared(_quote(Markup().join(old), long=True), _quote(Markup().join(new), long=True), True)


def _stretches(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    """Both texts, cut into pairs that are either the same or not."""
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[-1 - at] != new[-1 - at]), shorter - head)
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    middle = [(removed, added)]
    if max(len(removed), len(added)) <= _MOST_WORDS_COMPARED:
        edits = Indel.opcodes(removed, added)
        middle = [(removed[edit.src_start : edit.src_end], added[edit.dest_start : edit.dest_end]) for edit in edits]
    pairs = [(old[:head], new[:head]), *middle, (old[len(old) - tail :], new[len(new) - tail :])]
    return [("".join(left), "".join(right)) for left, right in pairs]


def _marked(tag: str, text: str) -> Markup:
    words = text.removesuffix(" ") or text
    return Markup("<{0}>{1}</{0}>{2}").format(tag, _with_breaks(words), text[len(words) :]) if text else Markup()


def _folded(text: str) -> Markup:
    words = _WORD.findall(text)
    if len(words) <= 4 * _CONTEXT:
        return _with_breaks(text)
    start, middle, end = map("".join, (words[:_CONTEXT], words[_CONTEXT:-_CONTEXT], words[-_CONTEXT:]))
    fold = Markup('<details class="fold"><summary>{:,} unchanged characters</summary>{}</details>')
    return _with_breaks(start) + fold.format(len(middle), _with_breaks(middle)) + _with_breaks(end)


def _with_breaks(text: str) -> Markup:
    return (spelt("\n") + "\n").join(map(spelt, text.split("\n")))


def _is_long(value: Value) -> bool:
    return isinstance(value, str) and (len(value) > _LONG_TEXT or "\n" in value)


def _quote(content: Markup, *, long: bool) -> Markup:
    return Markup("<{0}>{1}</{0}>").format("blockquote" if long else "q", content)
