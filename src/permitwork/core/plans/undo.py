"""Stages the inverse of what a plan really stored. It goes through the same approval as any other change."""

from collections.abc import Callable

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.plans.comparing import holds, show
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.preview import preview
from permitwork.core.plans.review import Remarks, summarised
from permitwork.core.plans.steps import Change, FieldChange, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import same
from permitwork.core.results import Result, given
from permitwork.core.system import Connector, Wanted
from permitwork.core.working_sets.merging import deletion, step_for
from permitwork.core.working_sets.staging import stage_steps
from permitwork.store.rows import StepState

Tell = Callable[[str], None]


async def undo(call: Call, plan_id: str) -> Result:
    view = await Desk(call.store).view(plan_id, call.caller)
    if view.plan.state.is_open:
        raise Failure(
            "plan_open", f"{plan_id} is {view.plan.state}", "wait for its end; ws_discard withdraws a waiting plan"
        )
    connector = call.runtime.connector_for(view.plan.connection)
    left_alone: Remarks = {}
    reversible: dict[str, list[Outcome]] = {}
    for outcome in view.outcomes:
        if reason := _why_irreversible(outcome):
            left_alone.setdefault(reason, []).append(outcome.label)
        elif outcome.journal.stored:
            reversible.setdefault(outcome.step.subject, []).append(outcome)
    steps = [
        step for subject, own in reversible.items() for step in await _inverses(connector, subject, own, left_alone)
    ]
    if not steps:
        problem = "; ".join(summarised(left_alone)) or f"{plan_id} stored nothing"
        raise Failure("cannot_undo", problem, "nothing was staged; any correction has to be made as a new change")
    ws_id = await stage_steps(call, connector, steps)
    return await preview(call, connector, ws_id, steps, given(not_undone=summarised(left_alone)))


def _why_irreversible(outcome: Outcome) -> str | None:
    if outcome.state in (StepState.UNKNOWN, StepState.ACCEPTED):
        return "what it stored was never seen"
    if outcome.journal.stored is None:
        return None
    return outcome.step.irreversible or (None if outcome.journal.stored.ref else "it concerns no record")


async def _inverses(connector: Connector, subject: str, outcomes: list[Outcome], left_alone: Remarks) -> list[Step]:
    stored = [outcome.step.narrowed_to(outcome.journal.stored) for outcome in outcomes if outcome.journal.stored]
    wanted = Wanted.for_steps(stored)
    shape = await connector.shape(subject, wanted.children)
    wanted.fields.update(shape.summary_fields)
    records = await connector.read(subject, [step.ref for step in stored], wanted)
    last_stamps = {step.ref: outcome.journal.stamp for step, outcome in zip(stored, outcomes, strict=True)}
    inverses = []
    for step in stored:

        def tell(reason: str, label: str = step.label) -> None:
            left_alone.setdefault(reason, []).append(label)

        record = records.get(step.ref)
        if record is None:
            tell("it no longer exists")
        elif record.locked:
            tell(record.locked)
        elif step.op == "create" and not (record.stamp == last_stamps[step.ref] and holds(step, record.values)):
            tell("someone has changed the new record since")
        elif step.op == "action":
            reverse = await connector.reverse(step, record) if holds(step, record.values) else None
            if reverse:
                inverses.append(reverse)
            else:
                tell(f"{step.action} cannot be reversed" if holds(step, record.values) else "it has changed since")
        elif not (inverse := _inverse(step, shape, record, tell, "")).is_empty:
            inverses.append(step_for(subject, shape, record, inverse))
    return inverses


def _inverse(stored: Change, shape: Shape, record: Record, tell: Tell, place: str) -> Change:
    if stored.op == "create":
        return deletion(shape, record, None if place else shape.summary_fields)
    inverse = Change(op="update", ref=record.ref, label=record.label, keys=record.keys)
    for name, change in stored.fields.items():
        now = record.values.get(name)
        if same(change.kind, change.after, now):
            inverse.fields[name] = FieldChange(kind=change.kind, before=now, after=change.before)
        else:
            tell(f"{place}{name} has since been changed from {show(change.after)} to {show(now)}")
    for name, rows in stored.children.items():
        undone = [_inverse_row(row, shape.children[name], record, name, tell, place) for row in rows]
        if kept := [row for row in undone if row and not row.is_empty]:
            inverse.children[name] = kept
    return inverse


def _inverse_row(stored: Change, shape: Shape, parent: Record, name: str, tell: Tell, place: str) -> Change | None:
    here = printable(f"{place}{name}[{stored.label}]")
    if stored.op == "delete":
        restored = _restored(stored, shape)
        if any(holds(restored, row.values) for row in parent.children.get(name, ())):
            tell(f"a row like {here} is there again")
            return None
        return restored
    row = parent.child(name, stored.ref)
    if row is None or (stored.op == "create" and not holds(stored, row.values)):
        tell(f"{here} has since been {'changed' if row else 'removed'}")
        return None
    return _inverse(stored, shape, row, tell, f"{here}.")


def _restored(deleted: Change, shape: Shape) -> Change:
    """A removed child row comes back with its values and its own children, under a new id."""
    fields = {
        name: FieldChange(kind=lost.kind, after=lost.before)
        for name, lost in deleted.fields.items()
        if name in shape.fields and not shape.fields[name].read_only
    }
    children = {name: [_restored(row, shape.children[name]) for row in rows] for name, rows in deleted.children.items()}
    keys = {name: value for name, value in deleted.keys.items() if name in fields}
    return Change(
        op="create",
        keys=keys,
        keys_are_whole=bool(keys) and keys.keys() >= set(shape.own_keys),
        fields=fields,
        children=children,
    )
