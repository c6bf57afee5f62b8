"""`distinct` and group-by. Both answer with a bare array."""

import json
import re
from collections.abc import Callable
from typing import Any

from .. import errors
from ..call import Json
from ..dictionary.model import NUMBER_TYPES, Attribute
from ..errors import MaximoError
from ..storage import values
from .filters import signed_names, sort_term
from .source import Source
from .where import persistent_attribute

HAVING_TERM = re.compile(r"\s*([\w.*()]+)\s*(!=|<=|>=|=|<|>)\s*('(?:[^']|'')*'|-?\d+(?:\.\d+)?)\s*")
NUMBER_RANGE = re.compile(r"([\[(])(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)([\])])")


def distinct_values(source: Source) -> list[Any]:
    attribute = persistent_attribute(source.object, source.call.query["distinct"])
    rows = source.select(f'distinct "{attribute.name}"', "order by 1")
    return [values.shown(attribute, row[attribute.name]) for row in rows if row[attribute.name] is not None]


def grouped(source: Source) -> list[Json]:
    items = [item.strip().lower() for item in source.call.query["gbcols"].split(",")]
    keys = {item: persistent_attribute(source.object, item) for item in items if "." not in item}
    if not keys:
        raise errors.refused("gbcols needs at least one attribute to group by.")
    columns = {name: f'"{name}"' for name in keys}
    shown_as: dict[str, Attribute] = {}
    for item in items:
        if "." in item:
            name, columns[name], attribute = _measure(source, item)
            shown_as |= {name: attribute} if attribute else {}
    select = ", ".join(f'{expression} as "{name}"' for name, expression in columns.items())
    group_by = ", ".join(columns[name] for name in keys)
    rows = source.select(select, f"group by {group_by} having {_having(source, keys)} {_order(source, columns)}")

    groups = []
    for row in rows:
        group = row | {name: values.shown(attribute, row[name]) for name, attribute in (keys | shown_as).items()}
        terms = [f'{name}!="*"' if row[name] is None else f"{name}={json.dumps(group[name])}" for name in keys]
        group["collectionref"] = source.call.link(source.path, {"oslc.where": " and ".join(terms)})
        keep_nulls = source.call.switches.null_group_has_key
        groups.append({name: value for name, value in group.items() if value is not None or keep_nulls})
    return _merge_ranges(source, groups, list(keys)) if "gbrange" in source.call.query else groups


def _measure(source: Source, item: str) -> tuple[str, str, Attribute | None]:
    """A measure's key, its SQL, and the attribute whose type its result has."""
    function, _, name = item.partition(".")
    if item == "count.*":
        return "count", "count(*)", None
    attribute = persistent_attribute(source.object, name)
    if function not in ("count", "min", "max", "sum", "avg"):
        raise errors.not_parsed(item)
    if function in ("sum", "avg") and attribute.maxtype not in NUMBER_TYPES:
        raise errors.refused(f"The attribute {name} is not numeric.")
    expression = f'{function}("{attribute.name}")'
    if function == "sum" and attribute.scale:
        # A real database adds decimals exactly.
        expression = f"round({expression}, {attribute.scale})"
    return f"{function}_{name}", expression, attribute if function in ("min", "max") else None


def _having(source: Source, keys: dict[str, Attribute]) -> str:
    clause = source.call.query.get("gbfilter")
    conditions = ["1"]
    for term in re.split(r"\s+and\s+", clause) if clause else []:
        match = HAVING_TERM.fullmatch(term)
        if not match or match[1].lower() not in keys:
            raise MaximoError("BMXAA9757E", f"The group filter {term} is not valid.")
        conditions.append(f'"{match[1].lower()}" {match[2]} {match[3]}')
    return " and ".join(conditions)


def _order(source: Source, columns: dict[str, str]) -> str:
    terms = []
    for name, descending in signed_names(source.call.query.get("gbsortby", "")):
        column = name.lower().removesuffix(".*").replace(".", "_")
        if column not in columns:
            raise errors.unknown_property(name)
        terms.append(sort_term(source.call, column, descending))
    return f"order by {', '.join(terms)}" if terms else ""


def _merge_ranges(source: Source, groups: list[Json], keys: list[str]) -> list[Json]:
    """Groups in one range become one, which has only a count and the list of its values."""
    name, _, ranges = source.call.query["gbrange"].partition("=")
    if name not in keys or not re.fullmatch(r"\{.+\}", ranges):
        raise errors.not_parsed(source.call.query["gbrange"])
    tests = [_range_test(text) for text in re.findall(r"[\[(][^\])]*[\])]", ranges)]
    merged: dict[tuple[Any, ...], Json] = {}
    outside = []
    for group in groups:
        index = next((index for index, test in enumerate(tests) if test(group.get(name))), None)
        if index is None:
            outside.append(group)
            continue
        others = {key: group.get(key) for key in keys if key != name}
        total = merged.setdefault((index, *others.values()), others | {name: [], "count": 0})
        total[name].append(group[name])
        total["count"] += group.get("count", 0)
    return [*merged.values(), *outside]


def _range_test(text: str) -> Callable[[Any], bool]:
    match = NUMBER_RANGE.fullmatch(text)
    if not match:
        return lambda value: value in text[1:-1].split(":")
    low, high = float(match[2]), float(match[3])
    ends = {end for end, bracket in ((low, match[1]), (high, match[4])) if bracket in "[]"}
    return lambda value: isinstance(value, int | float) and (low < value < high or value in ends)
