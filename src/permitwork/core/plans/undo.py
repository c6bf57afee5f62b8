"""Stages the inverse of what a plan really stored. It goes through the same approval as any other change."""

from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.plans.comparing import has_keys, holds, row_path, show
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.parts import MAY_BE_PARTED, plan_spans
from permitwork.core.plans.preview import preview_staged
from permitwork.core.plans.review import Remarks, posting, summarised
from permitwork.core.plans.steps import Change, FieldChange, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import same
from permitwork.core.results import Result, given
from permitwork.core.system import Connector, Wanted
from permitwork.core.working_sets.access import new_working_set
from permitwork.core.working_sets.merging import deletion, step_for
from permitwork.store.rows import Plan, StepState, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction


async def undo(call: Call, plan_id: str) -> Result:
    desk = Desk(call.store)
    plan = await desk.plan(plan_id, call.caller)
    if plan.state.is_open:
        raise Failure(
            "plan_open",
            f"{plan_id} is {plan.state}",
            "only a plan that has ended can be undone: commit it, or discard its changes",
        )
    connector = call.connector_for(plan.connection)
    left_alone: Remarks = {}
    working_set = None
    for part in range(len(plan_spans(plan)), 0, -1):
        outcomes = _reversible((await desk.view(plan.id, part=part)).outcomes, left_alone)
        runs = [(subject, list(run)) for subject, run in groupby(outcomes, lambda outcome: outcome.step.subject)]
        for subject, run in reversed(runs):
            if steps := await _inverses(connector, subject, run, left_alone):
                working_set = await _append(call, connector, plan, working_set, steps)
    if working_set is None:
        problem = "; ".join(summarised(left_alone)) or f"{plan_id} stored nothing"
        raise Failure("cannot_undo", problem, "nothing was staged; any correction has to be made as a new change")
    return await preview_staged(call, connector, working_set, given(not_undone=summarised(left_alone)), None)


def _reversible(outcomes: list[Outcome], left_alone: Remarks) -> list[Outcome]:
    reversible = []
    for outcome in outcomes:
        if reason := _why_irreversible(outcome):
            left_alone.setdefault(reason, []).append(outcome.label)
        elif outcome.journal.stored:
            reversible.append(outcome)
            for name in _write_only_fields(outcome.step):
                left_alone.setdefault(f"{name} cannot be read, so it cannot be put back", []).append(outcome.label)
    return reversible


async def _append(
    call: Call, connector: Connector, plan: Plan, begun: WorkingSet | None, steps: list[Step]
) -> WorkingSet:
    working_set = begun or new_working_set(call, connector, steps[0].subject)
    working_set.cursor = MAY_BE_PARTED if plan.review.get("part_size") else None

    def write(tx: "Transaction") -> None:
        if begun is None:
            tx.working_sets.add(working_set)
        tx.working_sets.append_staged(working_set.id, [step.as_json() | {"undoes": plan.id} for step in steps])

    await call.store.write(write)
    return working_set


def _why_irreversible(outcome: Outcome) -> str | None:
    if outcome.state in (StepState.UNKNOWN, StepState.ACCEPTED):
        return "what it stored was never seen"
    if outcome.journal.stored is None:
        return None
    return outcome.step.irreversible or (None if outcome.journal.stored.ref else "it concerns no record")


def _write_only_fields(step: Step) -> set[str]:
    updates = (change for _, change in step.walk() if change.op == "update")
    return {name for change in updates for name, staged in change.fields.items() if not staged.readable}


async def _inverses(connector: Connector, subject: str, outcomes: list[Outcome], left_alone: Remarks) -> list[Step]:
    """The last step is undone first."""
    stored = [outcome.step.narrowed_to(outcome.journal.stored) for outcome in outcomes if outcome.journal.stored]
    wanted = await _wanted(connector, subject, stored)
    shape = await connector.shape(subject, wanted.children)
    records = await connector.read(subject, [step.ref for step in stored], wanted)
    last_stamps = {step.ref: outcome.journal.stamp for step, outcome in zip(stored, outcomes, strict=True)}
    inverses = []
    for step, outcome in reversed(list(zip(stored, outcomes, strict=True))):
        inverter = _Inverter(step.label, set(outcome.journal.existing or ()), left_alone)
        record = records.get(step.ref)
        if record is None:
            inverter.tell("it no longer exists")
        elif record.locked:
            inverter.tell(record.locked)
        elif step.op == "create" and not (record.stamp == last_stamps[step.ref] and holds(step, record.values)):
            inverter.tell("someone has changed the new record since")
        elif step.op == "action" and not holds(step, record.values):
            inverter.tell("it has changed since")
        elif step.op == "action":
            if reverse := await connector.reverse(step, record):
                inverses.append(reverse)
            else:
                inverter.tell(f"{step.action} cannot be reversed")
        elif not (inverse := inverter.invert(step, shape, record)).is_empty:
            inverses.append(step_for(subject, shape, record, inverse))
            inverses[-1].notes = inverter.notes
    deleted = {step.ref for step in inverses if step.op == "delete"}
    return [step for step in inverses if step.op == "delete" or step.ref not in deleted]


async def _wanted(connector: Connector, subject: str, stored: list[Step]) -> Wanted:
    """What the steps wrote, and the rows that would go with whatever they created."""
    wanted = Wanted.for_steps(stored)
    shape = await connector.shape(subject, wanted.children)
    wanted.fields.update(shape.summary_fields)
    for path in {path for step in stored for path, change in step.walk() if change.op == "create"}:
        wanted.children.update((*path, name) for name in shape.descend(path)[1].children)
    return wanted


@dataclass
class _Inverter:
    """Inverts what one step stored in its record."""

    label: str
    existing: set[str]  # The child rows that were there before the step.
    left_alone: Remarks
    notes: list[str] = field(default_factory=list)

    def tell(self, reason: str) -> None:
        self.left_alone.setdefault(reason, []).append(self.label)

    def invert(self, stored: Change, shape: Shape, record: Record, path: str = "", place: str = "") -> Change:
        if stored.op == "create" and shape.is_ledger:
            self.tell(posting(shape))
            return Change(op="update")
        if stored.op == "create":
            for name, rows in record.children.items():
                if {row.ref for row in rows} - {row.ref for row in stored.children.get(name, ())}:
                    self.notes.append(f"this also deletes {place}{name} rows that the system or someone else added")
            return deletion(shape, record, None if path else shape.summary_fields)
        inverse = Change(op="update", ref=record.ref, label=record.label, keys=record.keys)
        for name, change in stored.fields.items():
            now = record.values.get(name)
            if same(change.kind, change.after, now):
                inverse.fields[name] = FieldChange(kind=change.kind, before=now, after=change.before)
            else:
                self.tell(f"{place}{name} has since been changed from {show(change.after)} to {show(now)}")
        for name, changes in stored.children.items():
            others = [change for change in changes if change.op != "delete"]
            undone = [self._invert_row(change, shape, record, name, path, place) for change in others]
            # Rows that we added go first, since one may have taken the number of a row that comes back.
            going = {row.ref for row in undone if row and row.op == "delete"}
            staying = [row for row in record.children.get(name, ()) if row.ref not in going]
            new = [row for row in staying if row_path(path, name, row.ref) not in self.existing]
            for removed in (change for change in changes if change.op == "delete"):
                restored = _restored(removed, shape.children[name], shape)
                if _is_there_again(restored, staying, new):
                    self.tell(printable(f"a row like {place}{name}[{removed.label}] is there again"))
                else:
                    self.notes.append(f"{place}{name} rows come back as new rows, without their read-only values")
                    undone.append(restored)
            if kept := [row for row in undone if row and not row.is_empty]:
                inverse.children[name] = kept
        return inverse

    def _invert_row(
        self, stored: Change, shape: Shape, parent: Record, name: str, path: str, place: str
    ) -> Change | None:
        here, row = printable(f"{place}{name}[{stored.label}]"), parent.child(name, stored.ref)
        if row is None or (stored.op == "create" and not holds(stored, row.values)):
            self.tell(f"{here} has since been {'changed' if row else 'removed'}")
            return None
        return self.invert(stored, shape.children[name], row, row_path(path, name, row.ref), f"{here}.")


def _is_there_again(restored: Change, rows: list[Record], new_rows: list[Record]) -> bool:
    if restored.keys_are_whole:
        return any(has_keys(restored, row) for row in rows)
    return any(holds(restored, row.values) for row in new_rows)


def _restored(deleted: Change, shape: Shape, parent: Shape) -> Change:
    """A removed child row comes back with its values and its own children, under a new id."""
    fields = {
        name: FieldChange(kind=lost.kind, after=lost.before)
        for name, lost in deleted.fields.items()
        if name in shape.fields and not shape.fields[name].read_only and name != parent.unique_id
    }
    children = {
        name: [_restored(row, shape.children[name], shape) for row in rows] for name, rows in deleted.children.items()
    }
    keys = {name: value for name, value in deleted.keys.items() if name in fields}
    return Change(
        op="create",
        keys=keys,
        keys_are_whole=bool(keys) and keys.keys() >= set(shape.own_keys),
        fields=fields,
        children=children,
    )
