"""Compares a change with a record: before sending, to see if it is stale; afterwards, to see what was stored."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from permitwork.core.errors import printable, quoted
from permitwork.core.plans.steps import Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value, same

_RARE_FROM_LENGTH = 16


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
    if change.stamp not in (None, record.stamp):
        yield f"{prefix.removesuffix('.') or 'it'} has been changed since the preview"
    for name, staged in change.fields.items():
        theirs = record.values.get(name)
        if staged.readable and not same(staged.kind, staged.before, theirs):
            ours = "deleting it" if change.op == "delete" else show(staged.after)
            yield f"{prefix}{name} was {show(staged.before)}, is now {show(theirs)}, ours {ours}"
    for name, rows in change.children.items():
        removed = {row.ref for row in rows if row.op == "delete"}
        kept = [other for other in record.children.get(name, ()) if other.ref not in removed]
        for row in rows:
            place = printable(f"{prefix}{name}[{row.label}]")
            if row.op == "create":
                if row.keys_are_whole and any(has_keys(row, other) for other in kept):
                    yield f"someone else has added the {prefix}{name} row {', '.join(map(show, row.keys.values()))}"
            elif existing := record.child(name, row.ref):
                yield from _differences(row, existing, f"{place}.")
            else:
                yield f"{place} no longer exists"


def has_keys(change: Change, record: Record) -> bool:
    return all(same(change.fields[name].kind, value, record.values.get(name)) for name, value in change.keys.items())


def holds(change: Change, values: Mapping[str, Value]) -> bool:
    return all(new.is_met_by(values.get(name)) for name, new in change.fields.items() if new.readable)


def resembles(create: Change, record: Record) -> bool:
    """Whether the create could have made this record, even if the system dropped some of its values."""
    if create.keys_are_whole or not has_keys(create, record):
        return has_keys(create, record)
    if rare := rare_texts(create):
        return any(same(create.fields[name].kind, create.fields[name].after, record.values.get(name)) for name in rare)
    longest = {name: create.fields[name] for name in texts_by_length(create)[:1]}
    return holds(Change(op="create", fields=longest or create.fields), record.values)


def texts_by_length(create: Change) -> list[str]:
    """The fields that hold plain text, the longest first."""
    texts = [name for name, new in create.fields.items() if new.readable and new.kind in (Kind.TEXT, Kind.UPPER)]
    return sorted(texts, key=lambda name: -len(str(create.fields[name].after)))


def rare_texts(create: Change) -> list[str]:
    """The fields whose text is long enough to mark a record out by itself."""
    return [name for name in texts_by_length(create) if len(str(create.fields[name].after)) >= _RARE_FROM_LENGTH]


def row_path(parent_path: str, child: str, ref: str) -> str:
    return f"{parent_path}/{child}/{ref}"


def child_refs(record: Record, prefix: str = "") -> Iterator[str]:
    for name, rows in record.children.items():
        for row in rows:
            yield (path := row_path(prefix, name, row.ref))
            yield from child_refs(row, path)


@dataclass
class Comparison:
    stored: Change  # What is there now, with the values as they were read.
    missing: Change  # What is surely not, and so is safe to send again.
    problems: list[str] = field(default_factory=list)
    seen_any: bool = False
    in_doubt: bool = False  # A row appeared that may be ours, altered by the system, or someone else's.
    overtaken: bool = False  # Something that we change is neither as it was nor as we sent it.


@dataclass(frozen=True)
class Comparer:
    existing: Collection[str] = ()  # The child rows that were there before we wrote, as `child_refs` gives them.
    was_accepted: bool = False  # Only then is a new row that differs from ours taken to be ours.

    def compare(self, change: Change, record: Record, path: str = "", place: str = "") -> Comparison:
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
            if staged.is_met_by(value):
                result.stored.fields[name] = staged.model_copy(update={"after": value})
                result.seen_any = True
            else:
                result.missing.fields[name] = staged.model_copy(update={"before": value})
                result.overtaken |= not same(staged.kind, staged.before, value)
                result.problems.append(f"{place}{name} is {show(value)}, not {show(staged.after)}")
        for name, changes in change.children.items():
            self._compare_rows(result, name, changes, record.children.get(name, []), path, place)
        return result

    def _compare_rows(
        self, result: Comparison, name: str, changes: Sequence[Change], rows: Sequence[Record], path: str, place: str
    ) -> None:
        # A new row may take a removed one's number, and with it its ref. Its unique id tells them apart.
        removed = {change.ref: change.keys for change in changes if change.op == "delete"}
        by_ref = {row.ref: row for row in rows if removed.get(row.ref, row.keys) == row.keys}
        unclaimed = [row for row in rows if row.ref not in by_ref or row_path(path, name, row.ref) not in self.existing]
        made = self._claim([change for change in changes if change.op == "create"], unclaimed)
        for change in changes:
            row = made.get(id(change)) if change.op == "create" else by_ref.get(change.ref)
            first_value = next((show(staged.after) for staged in change.fields.values()), "")
            label = printable(f"{place}{name}[{change.label or first_value}]")
            stored, missing = None, None
            if change.op == "delete" and row is None:
                stored, result.seen_any = change, True
            elif change.op == "create" and row is None and unclaimed:
                result.in_doubt = True
                result.problems.append(
                    f"{label} is not there as sent, but a different row is new: look before adding it"
                )
            elif change.op == "delete" or row is None:
                missing = change
                result.overtaken |= change.op == "update"
                result.problems.append(f"{label} {'is still there' if row else 'was not stored'}")
            else:
                inner = self.compare(change, row, row_path(path, name, row.ref), f"{label}.")
                stored, missing = inner.stored, inner.missing
                result.problems += inner.problems
                result.seen_any |= inner.seen_any
                result.in_doubt |= inner.in_doubt
                result.overtaken |= inner.overtaken
            for side, part in ((result.stored, stored), (result.missing, missing)):
                if part and not part.is_empty:
                    side.children.setdefault(name, []).append(part)

    def _claim(self, creates: Sequence[Change], unclaimed: list[Record]) -> dict[int, Record]:
        """Takes from `unclaimed` the row that each create made, the surest matches first. Keyed by the create's id."""
        tests: list[Callable[[Change, Record], bool]] = [is_wholly_stored]
        if self.was_accepted:
            tests += [lambda create, row: holds(create, row.values), resembles]
        made = {}
        for fits in tests:
            for create in sorted(creates, key=fullest_first):
                if id(create) not in made and (row := next((row for row in unclaimed if fits(create, row)), None)):
                    made[id(create)] = row
                    unclaimed.remove(row)
        return made


def is_wholly_stored(create: Change, record: Record) -> bool:
    return holds(create, record.values) and not Comparer().compare(create, record).problems


def fullest_first(create: Change) -> int:
    """A sort key. A create with few values also fits the row that a fuller one made, so it must choose last."""
    return -sum(len(part.fields) for _, part in create.walk())
