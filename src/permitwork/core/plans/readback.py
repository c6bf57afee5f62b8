"""Works out what became of steps that were sent. Only what is seen stored counts as applied."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from permitwork.core.plans.comparing import Comparer, Comparison, differences_since_preview, row_path, show
from permitwork.core.plans.finding import CreateFinder
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.steps import Change, Evidence, FieldChange, Reply, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import Value, same
from permitwork.core.system import Connector, Wanted
from permitwork.store.rows import StepState

_PAUSES_FOR_A_SLOW_WRITE = (0.3, 1.2)
_OVERTAKEN = "another change hides whether ours was stored first"
_NO_REPLY = Reply(verdict=Verdict.UNANSWERED, message="the process stopped before an answer came")


async def read_back(connector: Connector, sent: Sequence[Outcome], finder: CreateFinder) -> None:
    """Concludes steps of one subject."""
    finder.taken |= {reply.ref for outcome in sent if (reply := outcome.journal.reply) and reply.ref}
    for outcome in sent:
        reply = _reply(outcome)
        if reply.verdict is Verdict.REFUSED or (reply.verdict is Verdict.CONFLICT and outcome.step.op == "create"):
            outcome.conclude(StepState.FAILED, reply.message)
    await _look(connector, [outcome for outcome in sent if outcome.state is StepState.SENT], finder)
    for pause in _PAUSES_FOR_A_SLOW_WRITE:
        if unknown := [outcome for outcome in sent if outcome.state is StepState.UNKNOWN]:
            await asyncio.sleep(pause)
            await _look(connector, unknown, finder)


def _reply(outcome: Outcome) -> Reply:
    return outcome.journal.reply or _NO_REPLY


async def _look(connector: Connector, outcomes: Sequence[Outcome], finder: CreateFinder) -> None:
    for outcome in outcomes:
        outcome.journal.ref = _reply(outcome).ref or outcome.journal.ref
    evidence = await asyncio.gather(*(_evidence(connector, outcome) for outcome in outcomes))
    for outcome, found in zip(outcomes, evidence, strict=True):
        if found and found.seen:
            outcome.conclude(StepState.APPLIED, found.detail)
            outcome.journal.stored = _as_planned(outcome)
        elif found and found.settled:
            outcome.conclude(StepState.UNKNOWN if found.settled == "unknown" else StepState.FAILED, found.detail)
            outcome.journal.stored = _as_planned(outcome) if found.settled == "partial" else None
        elif found:
            _conclude_unseen(outcome, found.detail)
        elif outcome.step.op == "action" and not outcome.step.fields:
            _conclude_unprovable(outcome)
    outcomes = [
        outcome
        for outcome, found in zip(outcomes, evidence, strict=True)
        if found is None and (outcome.step.op != "action" or outcome.step.fields)
    ]
    if outcomes:
        await _compare_records(connector, outcomes, finder)


async def _evidence(connector: Connector, outcome: Outcome) -> Evidence | None:
    is_open = outcome.step.op == "action" and _reply(outcome).verdict is not Verdict.CONFLICT
    return await connector.confirm(outcome.step, outcome.journal) if is_open else None


def _as_planned(outcome: Outcome) -> Change:
    parts = {name: getattr(outcome.step, name) for name in Change.model_fields}
    return Change(**parts | {"ref": outcome.journal.ref or ""})


async def _compare_records(connector: Connector, outcomes: Sequence[Outcome], finder: CreateFinder) -> None:
    subject = outcomes[0].step.subject
    certainly_absent = await finder.find([one for one in outcomes if one.journal.ref is None])
    refs = [outcome.journal.ref for outcome in outcomes if outcome.journal.ref]
    records = await connector.read(subject, refs, Wanted.for_steps(outcome.step for outcome in outcomes))
    for outcome in outcomes:
        verdict = _reply(outcome).verdict
        if outcome.journal.ref:
            _judge(outcome, records.get(outcome.journal.ref))
        elif outcome.position in certainly_absent and verdict is not Verdict.ACCEPTED:
            _conclude_unseen(outcome, "no such record was found")
        elif verdict is Verdict.ERRORED and outcome.journal.existing is not None:
            # It may be someone else's, ours stored in part, or ours edited since.
            _conclude_unknown(outcome, "a record is new that may be ours: look before creating it again")
        else:
            _conclude_unknown(outcome, "the new record could not be identified")


def _judge(outcome: Outcome, record: Record | None) -> None:
    step, journal, reply = outcome.step, outcome.journal, _reply(outcome)
    if reply.verdict is Verdict.CONFLICT:
        differences = differences_since_preview(step, record)
        outcome.conclude(StepState.STALE, "; ".join(differences) or f"it changed as we wrote: {reply.message}")
    elif step.op == "delete":
        if record:
            _conclude_unseen(outcome, "the record is still there")
        else:
            journal.stored = _as_planned(outcome)
            outcome.conclude(StepState.APPLIED)
    elif record is None:
        _judge_vanished(outcome)
    else:
        existing = set() if step.op == "create" else set(journal.existing or ())
        comparer = Comparer(existing, was_accepted=reply.verdict is Verdict.ACCEPTED)
        _judge_change(outcome, record, comparer.compare(step, _as_we_left_it(record, reply.echo or {}, reply.stamp)))


def _judge_vanished(outcome: Outcome) -> None:
    reply = _reply(outcome)
    if reply.verdict is Verdict.ACCEPTED and (reply.echo or reply.stamp):
        outcome.conclude(StepState.ACCEPTED, "the record was gone when we read it back")
    elif outcome.step.op == "create":
        _conclude_unknown(outcome, "the new record cannot be read")
    elif reply.verdict is Verdict.ERRORED:
        _conclude_unknown(outcome, f"{_OVERTAKEN}: the record is no longer there")
    else:
        _conclude_unseen(outcome, "the record is no longer there")


def _as_we_left_it(record: Record, echo: Mapping[str, Value], stamp: Value, path: str = "") -> Record:
    """Where someone has written since, the system's echo shows what our write stored.

    An echo holds a child row's stamp under the row's path, and its values under `path/field`.
    """
    values = record.values
    if stamp not in (None, record.stamp):
        values = {name: echo.get(f"{path}/{name}" if path else name, value) for name, value in values.items()}

    def row_as_left(name: str, row: Record) -> Record:
        place = row_path(path, name, row.ref)
        return _as_we_left_it(row, echo, echo.get(place), place)

    children = {name: [row_as_left(name, row) for row in rows] for name, rows in record.children.items()}
    return replace(record, values=values, children=children)


def _judge_change(outcome: Outcome, record: Record, comparison: Comparison) -> None:
    journal, reply = outcome.journal, _reply(outcome)
    problems = "; ".join(comparison.problems)
    if reply.verdict is Verdict.ERRORED and (comparison.overtaken or comparison.in_doubt):
        _conclude_unknown(outcome, f"{_OVERTAKEN}: {problems}")
        return
    if not comparison.seen_any:
        if problems:
            journal.missing = comparison.missing if reply.verdict is Verdict.ACCEPTED else None
            _conclude_unseen(outcome, problems)
        else:
            _conclude_unprovable(outcome)
        return
    journal.stored, journal.stamp = comparison.stored, reply.stamp or record.stamp
    side_effects = _note_side_effects(outcome, record)
    if not problems:
        outcome.conclude(StepState.APPLIED, side_effects)
    elif reply.verdict is Verdict.UNANSWERED and outcome.step.op != "create" and not _is_surely_ours(comparison):
        journal.stored = None
        _conclude_unknown(outcome, problems)
    else:
        journal.missing = comparison.missing
        outcome.conclude(StepState.FAILED, f"stored only in part: {problems}")


def _is_surely_ours(comparison: Comparison) -> bool:
    """With no answer, one field that agrees may be someone else's doing while our write is still on its way."""
    return any(change.op == "create" for _, change in comparison.stored.walk())


def _note_side_effects(outcome: Outcome, record: Record) -> str:
    """Adds what the system's rules changed along with our fields, so that it is audited and can be undone."""
    journal, reply, notes = outcome.journal, _reply(outcome), []
    if journal.stored is None or reply.verdict is not Verdict.ACCEPTED or reply.stamp not in (None, record.stamp):
        return ""  # Someone else may have changed them.
    for name, kind in outcome.step.watched.items():
        before, after = journal.watched.get(name), record.values.get(name)
        if not same(kind, before, after):
            journal.stored.fields[name] = FieldChange(kind=kind, before=before, after=after)
            notes.append(f"the system also changed {name} from {show(before)} to {show(after)}")
    return "; ".join(notes)


def _conclude_unprovable(outcome: Outcome) -> None:
    reply = _reply(outcome)
    if reply.verdict is Verdict.ACCEPTED:
        outcome.conclude(StepState.ACCEPTED, reply.message or "there is nothing to read back, so it is not verified")
    elif reply.verdict is Verdict.CONFLICT:
        outcome.conclude(StepState.STALE, reply.message)
    else:
        _conclude_unknown(outcome, "there is nothing to read back")


def _conclude_unseen(outcome: Outcome, observed: str) -> None:
    reply = _reply(outcome)
    if reply.verdict is Verdict.UNANSWERED:
        _conclude_unknown(outcome, observed)
    elif reply.verdict is Verdict.ACCEPTED:
        outcome.conclude(StepState.FAILED, f"the system reported success, but {observed}")
    else:
        outcome.conclude(StepState.FAILED, reply.message)


def _conclude_unknown(outcome: Outcome, observed: str) -> None:
    cause = _reply(outcome).message or "the system reported success"
    outcome.conclude(StepState.UNKNOWN, f"{cause}, and {observed}")
