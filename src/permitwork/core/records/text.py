"""Long text as an agent reads it: without markup, and marked where it was cut."""

import re
from html import unescape

from permitwork.core.records.values import Kind, Value

_MARKUP = re.compile(r"<(?:/?(?:html|body|p|div|span|br|b|i|u|a|ul|ol|li|table|font|strong|em|h\d)\b|!--)", re.I)
_CUT_MARK = re.compile(r"…\[\+(?:\d+|\?) chars\]")
_BLOCKS = frozenset(("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre"))
# html.parser raises on some broken markup, and takes quadratic time on more.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<unseen>style|script|title)\b.*?(?:</(?P=unseen)\s*>|\Z)
      | </?(?P<name>[a-z][\w:-]*+)(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+>
      | <[!?][^<>]*+>""",
    re.I | re.S | re.X,
)
_ENTITY = re.compile(r"&#?\w{1,32};?")


def displayed(kind: Kind, value: Value) -> Value:
    if not isinstance(value, str):
        return value
    if kind is Kind.DATE:
        return value[:10]
    if kind is Kind.RICH_TEXT and _MARKUP.search(value):
        return _text_of(value)
    return value


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit + 20 else f"{text[:limit]}…[+{len(text) - limit} chars]"


def was_shortened(value: object) -> bool:
    return isinstance(value, str) and _CUT_MARK.search(value) is not None


def _text_of(html: str) -> str:
    text = _ENTITY.sub(lambda entity: unescape(entity[0]), _TAG.sub(_gap_for, html))
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return "\n".join(line for line in lines if line)


def _gap_for(tag: re.Match[str]) -> str:
    name = (tag["name"] or "").lower()
    return "\n" if name in _BLOCKS else " " if name in ("td", "th") else ""
