"""Parses `oslc.select`. Names are not checked here, because Maximo ignores the ones it does not know."""

import re
from collections import deque
from dataclasses import dataclass, field

from .. import errors


@dataclass
class Selection:
    everything: bool = False
    fields: dict[str, str] = field(default_factory=dict)
    """Each output key, with the attribute that it shows."""
    flattened: dict[str, list[str]] = field(default_factory=dict)
    """Each output key, with its dotted path: `asset.description--name`, `worklog._dbcount`."""
    nested: dict[str, "Selection"] = field(default_factory=dict)
    """`asset.description`, by relation."""
    children: dict[str, "Selection"] = field(default_factory=dict)
    """`worklog{...}`, by child object."""
    related: dict[str, "Selection"] = field(default_factory=dict)
    """`rel.openwo{...}`, by relation."""

    def add(self, item: str) -> None:
        name, _, alias = item.partition("--")
        path = name.split(".")
        if item == "*":
            self.everything = True
        elif len(path) == 1:
            self.fields[alias or name] = name
        elif alias or path[-1].startswith("_db"):
            self.flattened[alias or name] = path
        else:
            self.nested.setdefault(path[0], Selection()).add(".".join(path[1:]))


def parse_selection(text: str) -> Selection:
    tokens = deque(re.findall(r"[{},]|[^{},\s]+", text.replace("spi:", "").lower()))
    selection = _parse_list(tokens, text)
    if tokens:
        raise errors.not_parsed(text)
    return selection


def _parse_list(tokens: deque[str], text: str) -> Selection:
    selection = Selection()
    while tokens and tokens[0] != "}":
        item = tokens.popleft()
        if item == "{":
            raise errors.not_parsed(text)
        if tokens and tokens[0] == "{":
            tokens.popleft()
            inner = _parse_list(tokens, text)
            if not tokens:
                raise errors.not_parsed(text)
            tokens.popleft()
            group = selection.related if item.startswith("rel.") else selection.children
            group[item.removeprefix("rel.")] = inner
        elif item != ",":
            selection.add(item)
    return selection
