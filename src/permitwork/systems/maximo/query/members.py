"""Turns the members of a reply into records, keeping only what was selected and what policy allows."""

from collections import Counter
from typing import Any

from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Value
from permitwork.core.results import compact_json
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.links import id_in
from permitwork.systems.maximo.api.replies import unexpected
from permitwork.systems.maximo.query.selection import NEXT_STATUSES, Selection

_DISPLACED = "$alias_this_attr$"  # Where a field goes when a relationship of the same name is selected.


def ref_of(member: Json) -> str:
    if not isinstance(member.get("href"), str):
        raise unexpected("a record with a link")
    return id_in(member["href"])


def stamp_of(member: Json) -> str | None:
    return str(member["_rowstamp"]) if member.get("_rowstamp") else None


def records_of(members: list[Json], selection: Selection, policy: Policy) -> list[Record]:
    site = selection.shape.site_field or ""
    return [_record(member, selection, policy) for member in members if policy.allows_site(value_of(member, site))]


def value_of(member: Json, name: str) -> Value:
    value: Value = member.get(_DISPLACED + name if isinstance(member.get(name), dict | list) else name)
    return None if value == "" else value


def keys_as_spoken(shape: Shape) -> list[str]:
    """A person says "1001 at BEDFORD"."""
    return sorted(shape.own_keys, key=lambda name: name in ("siteid", "orgid", "class", "itemsetid"))


def _record(member: Json, selection: Selection, policy: Policy) -> Record:
    shape = selection.shape
    values = {name: value_of(member, selection.key_of(name)) for name in selection.fields}
    if selection.with_next_statuses and NEXT_STATUSES in member:
        values[NEXT_STATUSES] = compact_json(member[NEXT_STATUSES])
    keys = {name: values[name] for name in shape.own_keys if values.get(name) is not None}
    named = [name for name in keys_as_spoken(shape) if keys.get(name, 0) != 0]
    unique = values.get(shape.unique_id or "")
    if selection.relations and unique is not None:
        keys[str(shape.unique_id)] = unique
    return Record(
        ref=str(member.get("href", "")) if selection.relations else ref_of(member),
        label=str(values.get(shape.line_number or "") or "/".join(str(keys[name]) for name in named or keys)),
        stamp=stamp_of(member),
        keys=keys,
        values=values,
        children={key: _rows(member.get(key), node, policy) for key, node in selection.branches.items()},
        unique_id=None if unique is None else str(unique),
        locked="it is closed (in history)" if values.get("historyflag") else None,
    )


def _rows(found: Any, selection: Selection, policy: Policy) -> list[Record]:
    members = found if isinstance(found, list) else [found] if isinstance(found, dict) and found else []
    rows = records_of(members, selection, policy)
    uses = Counter(row.ref for row in rows)
    for row in rows:
        if not row.ref or uses[row.ref] > 1:
            # The href is made of the row's key, which some objects do not keep unique.
            unique = row.keys.get(selection.shape.unique_id or "")
            row.ref = f"id:{unique}"
            row.locked = row.locked if unique is not None else "cannot be told apart from the other rows"
    return rows
