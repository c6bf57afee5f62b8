"""Compares configuration between two Maximos, and stages what would make the target agree. It never deletes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import DRAFT_PREFIX, Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value, same
from permitwork.core.system import Wanted
from permitwork.core.working_sets.edits import Edit
from permitwork.core.working_sets.merging import merge, step_for
from permitwork.systems.maximo.actions.finding import records_with, structure_for
from permitwork.systems.maximo.copilot.objects import undeleted
from permitwork.systems.maximo.metadata.stock import SCOPE_FIELDS
from permitwork.systems.maximo.query.selection import Selection

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo


class _Kind(NamedTuple):
    object: str
    key: str
    children: tuple[str, ...]


_KINDS = {
    "domains": _Kind(
        "MAXDOMAIN",
        "domainid",
        ("synonymdomain", "alndomain", "numericdomain", "numrangedomain", "maxtabledomain"),
    ),
    "attributes": _Kind("MAXOBJECTCFG", "objectname", ("maxattributecfg",)),
    "scripts": _Kind("AUTOSCRIPT", "autoscript", ("autoscriptvars", "scriptlaunchpoint")),
}
# Each Maximo sets these for itself.
_LOCAL_FIELDS = frozenset(("changed", "attributeno", "userdefined", "valueid", "status", "createddate", "langcode"))
_SHOWN_CHARACTERS = 80


class Difference(NamedTuple):
    record: str
    difference: str
    field: str = ""
    source: Value = None
    target: Value = None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


class _Side(NamedTuple):
    structure: str
    shape: Shape
    records: dict[str, Record]


async def compare(source: "Maximo", target: "Maximo", what: str, names: Sequence[str]) -> Comparison:
    kind, wanted = _KINDS[what], [name.strip().upper() for name in names]
    if source.connection.key == target.connection.key:
        raise Failure("bad_arguments", "source and connection are the same", "name the Maximo to change as connection")
    if what == "attributes" and not wanted:
        raise Failure("bad_arguments", "attributes are compared by object", "give names, such as ASSET")
    ours, theirs = await asyncio.gather(_read(source, kind, wanted), _read(target, kind, wanted))
    if absent := [name for name in wanted if name not in ours.records and name not in theirs.records]:
        raise Failure("record_not_found", f"neither Maximo has {quoted(absent[0], 60)}", "check the names")
    result = Comparison()
    for name, record in sorted(ours.records.items()):
        existing = theirs.records.get(name)
        edit = _edit(name, theirs.shape, record, existing, result.differences)
        if edit.values or edit.children:
            result.steps.append(_step(theirs, name, existing, edit))
    result.differences += [Difference(name, "only in target") for name in sorted(theirs.records - ours.records.keys())]
    return result


async def _read(maximo: "Maximo", kind: _Kind, names: list[str]) -> _Side:
    structure = await structure_for(maximo, kind.object)
    shape = await maximo.shape(structure)
    children: set[tuple[str, ...]] = {(name,) for name in kind.children if name in shape.children}
    selection = await Selection.of(maximo.dictionary, structure, Wanted(set(shape.fields), children))
    records = undeleted(selection.shape, await records_with(maximo, selection, {kind.key: names} if names else {}))
    return _Side(structure, selection.shape, {str(record.values[kind.key]): record for record in records})


def _step(target: _Side, name: str, existing: Record | None, edit: Edit) -> Step:
    if existing:
        merge(change := Change(op="update"), target.shape, existing, edit)
        return step_for(target.structure, target.shape, existing, change)
    draft = Step(subject=target.structure, op="create", ref=f"{DRAFT_PREFIX}{name}", label=name)
    merge(draft, target.shape, None, edit)
    return draft


def _edit(label: str, shape: Shape, record: Record, other: Record | None, found: list[Difference]) -> Edit:
    """What turns `other` into `record`. The differences are added to `found`."""
    edit = Edit(action="change" if other else "add")
    if other is None:
        found.append(Difference(label, "only in source"))
    for name, known in shape.fields.items():
        is_local = name in _LOCAL_FIELDS or known.read_only or not known.readable
        is_parents = name in shape.inherited and name not in SCOPE_FIELDS
        if name not in record.values or is_local or is_parents:
            continue
        wanted, held = record.values[name], other.values.get(name) if other else None
        differs = not same(known.kind, wanted, held) if other else wanted is not None
        if differs:
            edit.values[name] = wanted
            found += [Difference(label, "differs", name, _shown(wanted), _shown(held))] if other else []
    for child in sorted(record.children.keys() & shape.children.keys()):
        held_rows = other.children.get(child, []) if other else []
        if edits := _row_edits(label, shape.children[child], record.children[child], held_rows, found if other else []):
            edit.children[child] = edits
    return edit


def _row_edits(
    parent: str, shape: Shape, rows: list[Record], held: list[Record], found: list[Difference]
) -> list[Edit]:
    unmatched, edits = {_row_name(shape, row): row for row in held}, []
    for row in rows:
        other = unmatched.pop(name := _row_name(shape, row), None)
        edit = _edit(f"{parent}.{name}", shape, row, other, found)
        if edit.values:
            edit.values |= other.keys if other else {}
            edits.append(edit)
    found += [Difference(f"{parent}.{name}", "only in target") for name in unmatched]
    return edits


def _row_name(shape: Shape, row: Record) -> str:
    """By its key, since unique ids differ from one Maximo to the next."""
    names = [name for name in shape.keys if name in shape.own_keys or name in SCOPE_FIELDS]
    return "/".join(str(row.values[name]) for name in names if row.values.get(name) is not None) or shape.object


def _shown(value: Value) -> Value:
    return shortened(value, _SHOWN_CHARACTERS) if isinstance(value, str) else value
