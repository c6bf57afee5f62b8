"""Edits JSON that may have comments and trailing commas, by splicing its text: all else stays as it was typed."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

_STRING = r'"(?:[^"\\]++|\\.)*+"?'
# Each pattern passes over all that it keeps in one match, since a host's file can hold megabytes of history.
_COMMENTS = re.compile(rf'(?:[^"/]++|{_STRING})++|(?P<blank>//[^\r\n]*|/\*.*?\*/)|/\*.*', re.DOTALL)
_OPENING = r"[{\[](?:\s*+,)?"  # A comma here trails nothing, and is left to be refused.
_INNER_COMMA = r",(?!\s*+[}\]])"
_TRAILING_COMMAS = re.compile(rf'(?:[^",{{\[]++|{_STRING}|{_OPENING}|{_INNER_COMMA})++|(?P<blank>,)', re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")
_BLANK = " \t\r\n"  # Any other space can stand only in a comment, and belongs to it.
_REST_OF_LINE = re.compile(r"[ \t]*(?=[\r\n])")
_LINE_BREAK = re.compile(r"[\r\n]")
_INDENT = re.compile(r"[ \t]+")
_INDENTED_KEY = re.compile(r'\n([ \t]++)"')
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    key: str
    start: int
    value_start: int
    end: int


@dataclass(frozen=True)
class _Object:
    opening: int
    members: list[_Member]
    closing: int

    def member(self, key: str) -> _Member | None:
        named = [member for member in self.members if member.key == key]
        if len(named) > 1:
            raise ValueError(f"the key {key} is given twice")
        return named[0] if named else None


def read(text: str) -> dict[str, Any]:
    """Raises ValueError. A text with no value at all is an empty object."""
    plain = _plain(text)
    document = json.loads(plain, parse_constant=_refuse) if plain.strip(_BLANK) else {}
    if not isinstance(document, dict):
        raise ValueError("it does not hold an object")
    return document


def put(text: str, path: Sequence[str], value: Any) -> str:
    """Makes the objects along the path that are missing."""
    if not _plain(text).strip(_BLANK):
        text = (text.rstrip("\n") + "\n{}\n").lstrip(_BLANK)
    plain = _plain(text)
    parent, (key, *deeper) = _nearest_object(plain, path)
    for name in reversed(deeper):
        value = {name: value}
    if member := parent.member(key):
        if json.dumps(json.loads(plain[member.value_start : member.end])) == json.dumps(value):
            return text
        return text[: member.value_start] + _Layout.of(plain, parent).spell(value) + text[member.end :]
    return _appended(text, plain, parent, key, value)


def remove(text: str, path: Sequence[str]) -> str:
    parent, (key, *_) = _nearest_object(_plain(text), path)
    member = parent.member(key)
    if member is None:
        return text
    before, after = text[: member.start], text[member.end :]
    if (comma := _comma_after(text, member)) is not None:
        after = text[member.end : comma] + text[comma + 1 :]
    elif len(parent.members) > 1 and (comma := _comma_after(text, parent.members[-2])) is not None:
        before = before[:comma] + before[comma + 1 :]
    if after.startswith("\n"):  # Or else what follows could land in a line comment.
        before = before.rstrip(" \t").removesuffix("\n")
    if len(before.rstrip()) == parent.opening + 1 and after.lstrip().startswith("}"):
        before, after = before.rstrip(), after.lstrip()
    return before + after


@dataclass(frozen=True)
class _Layout:
    """How the members of an object are set out."""

    margin: str  # Of the line that the object opens on.
    indent: str  # Of its members.
    step: str | None  # None where the object is on one line.

    @classmethod
    def of(cls, plain: str, parent: _Object) -> "_Layout":
        first_key = _INDENTED_KEY.search(plain)
        step = first_key[1] if first_key else "  "
        margin = _margin_at(plain, parent.opening)
        if not parent.members:
            return cls(margin, margin + step, step)
        if not _LINE_BREAK.search(plain, parent.opening, parent.closing):
            return cls("", "", None)
        return cls(margin, _margin_at(plain, parent.members[-1].start), step)

    def spell(self, value: Any) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", "\n" + self.indent)


def _appended(text: str, plain: str, parent: _Object, key: str, value: Any) -> str:
    layout = _Layout.of(plain, parent)
    # After any comment, which stays with the member that it follows.
    place = len(text[: parent.closing].rstrip(_BLANK))
    if rest_of_line := _REST_OF_LINE.match(text, place):
        place = rest_of_line.end()
    before, after = text[:place], text[place:]
    added = (" " if layout.step is None else "\n" + layout.indent) + f"{layout.spell(key)}: {layout.spell(value)}"
    if not parent.members:
        return before + added + ("" if "\n" in after else "\n" + layout.margin) + after
    last = parent.members[-1]
    if _comma_after(text, last) is None:
        return f"{before[: last.end]},{before[last.end :]}{added}{after}"
    return f"{before}{added},{after}"


def _nearest_object(plain: str, path: Sequence[str]) -> tuple[_Object, Sequence[str]]:
    """The deepest object on the way to the path's last key, and the rest of the path."""
    found = _object_at(plain, plain.index("{"))
    while len(path) > 1 and (member := found.member(path[0])):
        if plain[member.value_start] != "{":
            raise ValueError(f"{member.key} is not an object")
        found, path = _object_at(plain, member.value_start), path[1:]
    return found, path


def _object_at(plain: str, opening: int) -> _Object:
    members, position = [], _next_token(plain, opening + 1)
    while plain[position] != "}":
        key, key_end = _DECODER.raw_decode(plain, position)
        value_start = _next_token(plain, key_end)
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, position, value_start, end))
        position = _next_token(plain, end)
    return _Object(opening, members, position)


def _next_token(plain: str, position: int) -> int:
    skipped = _PUNCTUATION.match(plain, position)
    assert skipped
    return skipped.end()


def _comma_after(text: str, member: _Member) -> int | None:
    rest = _blanked(_COMMENTS, text[member.end :]).lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _margin_at(plain: str, position: int) -> str:
    indent = _INDENT.match(plain, plain.rfind("\n", 0, position) + 1)
    return indent[0] if indent else ""


def _plain(text: str) -> str:
    """Strict JSON in which everything is at the same position as in the text."""
    return _blanked(_TRAILING_COMMAS, _blanked(_COMMENTS, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found["blank"] else found[0], text)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")
