"""The operations, read from data/ when first needed. Each file there is one toolset."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from permitwork.core.errors import quoted
from permitwork.systems.tdoms.catalogue.inputs import Input, Values, bad_input, everything_in, nested, offered, parse

Kind = Literal["read", "create", "update", "delete", "action", "login"]


class Request(NamedTuple):
    method: str
    path: str  # Beneath the TD/OMS library, unless it starts with a slash.
    query: dict[str, str]
    body: Values | None


@dataclass(frozen=True)
class Operation:
    name: str  # Such as task.add.
    toolset: str
    method: str
    path: str
    kind: Kind
    about: str
    notation: str

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]

    @cached_property
    def layout(self) -> tuple[Input, ...]:
        return parse(self.notation)

    @cached_property
    def inputs(self) -> dict[str, Input]:
        return offered(self.layout)

    @property
    def has_check_only_mode(self) -> bool:
        return any(one.wire in _CHECK_ONLY for one in everything_in(self.layout))

    def request(self, values: Mapping[str, Any], *, check_only: bool = False) -> Request:
        assert self.has_check_only_mode or not check_only
        rest = nested(tuple(map(_checking, self.layout)) if check_only else self.layout, values)
        path = re.sub(r"\{(\w+)}", lambda found: _segment(found[1], rest.pop(found[1])), self.path)
        if self.method == "GET":
            return Request(self.method, path, {name: str(value) for name, value in rest.items()}, None)
        has_body = len(self.layout) > self.path.count("{")
        return Request(self.method, path, {}, rest if has_body else None)


# Each operation has its own spelling of the switch. Under another spelling, TD/OMS would write.
_CHECK_ONLY = {"updateDb": "0", "updateDB": "0", "checkProcessingInd": "1"}


def _checking(one: Input) -> Input:
    return replace(one, fixed=_CHECK_ONLY.get(one.wire, one.fixed), inner=tuple(map(_checking, one.inner)))


def _segment(name: str, value: str) -> str:
    if not value.strip(".") or "/" in value or "\\" in value:
        raise bad_input(f"{name} cannot be {quoted(value, 40)}", "give a plain name")
    return quote(value, safe="*")


@cache
def operations() -> dict[str, Operation]:
    found = {}
    for file in sorted(Path(__file__).with_name("data").glob("*.toml")):
        for family, entries in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for verb, entry in entries.items():
                name, (method, path) = f"{family}.{verb}", entry["call"].split()
                notation = entry.get("inputs", "")
                found[name] = Operation(name, file.stem, method, path, entry["kind"], entry["about"], notation)
    return found
