"""Edits TOML with the same three operations as `jsonc`, keeping comments."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable


def read(text: str) -> dict[str, Any]:
    return tomllib.loads(text)


def put(text: str, path: Sequence[str], value: Any) -> str:
    is_whole_entry = len(path) == 2
    ours = [] if is_whole_entry else list(_sections(path[:2]).finditer(text))
    end = ours[-1].end() if ours else len(text)
    document = tomlkit.parse(text[:end])
    table: Any = document
    rest = list(path)
    while len(rest) > 1 and rest[0] in table:
        table = table[rest.pop(0)]
    if is_whole_entry and rest[-1] not in table and not isinstance(table, InlineTable):
        return _with_section(text, path, value)
    table[rest[0]] = _inline(value)
    return document.as_string() + text[end:]


def remove(text: str, path: Sequence[str]) -> str:
    shorter, sections = _sections(path).subn("", text)
    if sections:
        return shorter
    document: Any = tomlkit.parse(text)
    servers, server = path
    del document[servers][server]
    return tomlkit.dumps(document)


def _sections(path: Sequence[str]) -> re.Pattern[str]:
    """An entry's sections, each up to its last value. tomlkit would count the next one's comments in with them."""
    name = r"\.".join(f'"?{re.escape(key)}"?' for key in path)
    blank_line_above = r"(?:(?<=\n)\n)?"
    heading = rf"^[ \t]*+\[{name}[.\]].*\n?"
    comments = r"(?:[ \t]*+(?:#.*)?\r?\n)*+"
    value_line = r"[ \t]*+[^\s#\[].*\n?"
    return re.compile(f"{blank_line_above}{heading}(?:{comments}{value_line})*", re.MULTILINE)


def _with_section(text: str, path: Sequence[str], entry: dict[str, Any]) -> str:
    """At the very end, where it comes between no comment and its table."""
    lines = "".join(f"{key} = {_inline(value).as_string()}\n" for key, value in entry.items())
    before = text.removesuffix("\n") + "\n\n" if text else ""
    return f"{before}[{'.'.join(path)}]\n{lines}"


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(one) for key, one in value.items()})
    return table
