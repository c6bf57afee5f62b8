"""Long text as an agent reads it: without markup, and marked where it was cut."""

import re
from html.parser import HTMLParser

from permitwork.core.records.values import Kind, Value

_MARKUP = re.compile(r"<(?:/?(?:html|body|p|div|span|br|b|i|u|a|ul|ol|li|table|font|strong|em|h\d)\b|!--)", re.I)
_CUT_MARK = re.compile(r"…\[\+(?:\d+|\?) chars\]")
_BLOCKS = frozenset(("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre"))
_UNSEEN = frozenset(("style", "script", "title"))


def displayed(kind: Kind, value: Value) -> Value:
    if not isinstance(value, str):
        return value
    if kind is Kind.DATE:
        return value[:10]
    if kind is Kind.RICH_TEXT and _MARKUP.search(value):
        return _TextOfHtml().read(value)
    return value


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit + 20 else f"{text[:limit]}…[+{len(text) - limit} chars]"


def was_shortened(value: object) -> bool:
    return isinstance(value, str) and _CUT_MARK.search(value) is not None


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._unseen = False

    def read(self, html: str) -> str:
        self.feed(html)
        self.close()
        lines = (" ".join(line.split()) for line in "".join(self._parts).split("\n"))
        return "\n".join(line for line in lines if line)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)
        self._unseen = tag in _UNSEEN

    def handle_endtag(self, tag: str) -> None:
        self._unseen = False
        if tag in _BLOCKS:
            self._parts.append("\n")
        elif tag in ("td", "th"):
            self._parts.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._parts.append(data)
