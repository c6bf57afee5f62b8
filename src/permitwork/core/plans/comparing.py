"""Compares a change with a record: before sending, to see if it is stale; afterwards, to see what was stored."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from permitwork.core.errors import printable, quoted
from permitwork.core.plans.steps import Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.values import Value, same


def show(value: Value) -> str:
    return "empty" if value in (None, "") else quoted(value, 60)


def differences_since_preview(step: Step, record: Record | None) -> list[str]:
    if record is None:
        return ["it no longer exists"]
    moved = [
        f"{name} was {show(value)}, is now {show(record.values.get(name))}"
        for name, value in step.expects.items()
        if record.values.get(name) != value and name not in step.fields
    ]
    return moved + list(_differences(step, record, ""))


def _differences(change: Change, record: Record, prefix: str) -> Iterator[str]:
    for name, staged in change.fields.items():
        theirs = record.values.get(name)
        if staged.readable and not same(staged.kind, staged.before, theirs):
            ours = "deleting it" if change.op == "delete" else show(staged.after)
            yield f"{prefix}{name} was {show(staged.before)}, is now {show(theirs)}, ours {ours}"
    for name, rows in change.children.items():
        for row in rows:
            place = printable(f"{prefix}{name}[{row.label}]")
            if row.op == "create":
                if row.keys_are_whole and any(has_keys(row, other) for other in record.children.get(name, ())):
                    yield f"someone else has added the {prefix}{name} row {', '.join(map(show, row.keys.values()))}"
            elif existing := record.child(name, row.ref):
                yield from _differences(row, existing, f"{place}.")
            else:
                yield f"{place} no longer exists"


def has_keys(change: Change, record: Record) -> bool:
    return all(same(change.fields[name].kind, value, record.values.get(name)) for name, value in change.keys.items())


def holds(change: Change, values: Mapping[str, Value]) -> bool:
    return all(same(new.kind, new.after, values.get(name)) for name, new in change.fields.items() if new.readable)


def child_refs(record: Record, prefix: str = "") -> Iterator[str]:
    for name, rows in record.children.items():
        for row in rows:
            yield (path := f"{prefix}/{name}/{row.ref}")
            yield from child_refs(row, path)


@dataclass
class Comparison:
    stored: Change  # What is there now, with the values as they were read.
    missing: Change
    problems: list[str] = field(default_factory=list)
    seen_any: bool = False


def compare(change: Change, record: Record, existing: Collection[str], path: str = "", place: str = "") -> Comparison:
    """`existing` holds the child rows that were there before we wrote, as `child_refs` gives them."""
    identity = {"ref": record.ref, "label": record.label, "keys": record.keys}
    result = Comparison(
        stored=Change(op=change.op, **identity),
        missing=Change(op="action" if change.op == "action" else "update", **identity),
        seen_any=change.op == "create",
    )
    for name, staged in change.fields.items():
        value = record.values.get(name)
        if not staged.readable:
            continue
        if same(staged.kind, staged.after, value):
            result.stored.fields[name] = staged.model_copy(update={"after": value})
            result.seen_any = True
        else:
            result.missing.fields[name] = staged.model_copy(update={"before": value})
            result.problems.append(f"{place}{name} is {show(value)}, not {show(staged.after)}")
    for name, rows in change.children.items():
        _compare_rows(result, name, rows, record.children.get(name, []), existing, path, place)
    return result


def _compare_rows(
    result: Comparison,
    name: str,
    changes: Sequence[Change],
    rows: Sequence[Record],
    existing: Collection[str],
    path: str,
    place: str,
) -> None:
    added = [row for row in rows if f"{path}/{name}/{row.ref}" not in existing]
    creates = [change for change in changes if change.op == "create"]
    made = {id(change): row for change, row in zip(creates, pair_up(creates, added), strict=True)}
    by_ref = {row.ref: row for row in rows}
    for change in changes:
        row = made[id(change)] if change.op == "create" else by_ref.get(change.ref)
        first_value = next((show(staged.after) for staged in change.fields.values()), "")
        label = printable(f"{place}{name}[{change.label or first_value}]")
        stored, missing = None, None
        if change.op == "delete" and row is None:
            stored, result.seen_any = change, True
        elif change.op == "delete" or row is None:
            missing = change
            result.problems.append(f"{label} {'is still there' if row else 'was not stored'}")
        else:
            inner = compare(change, row, existing, f"{path}/{name}/{row.ref}", f"{label}.")
            stored, missing = inner.stored, inner.missing
            result.problems += inner.problems
            result.seen_any |= inner.seen_any
        for side, part in ((result.stored, stored), (result.missing, missing)):
            if part and not part.is_empty:
                side.children.setdefault(name, []).append(part)


def pair_up(creates: Sequence[Change], added: Sequence[Record]) -> list[Record | None]:
    """Gives each created row the new row that agrees with it best, if that agrees in most fields or is the only one."""
    paired: list[Record | None] = [None] * len(creates)
    free = list(added)
    for least in (1.0, 0.5):
        for index, create in enumerate(creates):
            if paired[index] is None and free:
                scores = [_agreement(create, row) for row in free]
                if max(scores) >= least:
                    paired[index] = free.pop(scores.index(max(scores)))
    if len(free) == 1 and paired.count(None) == 1:
        paired[paired.index(None)] = free[0]
    return paired


def _agreement(create: Change, row: Record) -> float:
    if create.keys and not has_keys(create, row):
        return 0
    agreed = [same(new.kind, new.after, row.values.get(name)) for name, new in create.fields.items() if new.readable]
    return sum(agreed) / len(agreed) if agreed else 1
