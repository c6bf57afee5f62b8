"""Works out what became of steps that were sent. Only what is seen stored counts as applied."""

import asyncio
from collections.abc import Sequence

from permitwork.core.plans.comparing import Comparison, compare, differences_since_preview, has_keys, holds, show
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.steps import Change, Evidence, FieldChange, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import same
from permitwork.core.system import Connector, Wanted
from permitwork.store.rows import StepState

_PAUSES_FOR_A_SLOW_WRITE = (0.3, 1.2)
_NO_REPLY = Reply(verdict=Verdict.UNANSWERED, message="the process stopped before an answer came")


async def read_back(connector: Connector, sent: Sequence[Outcome], taken: set[str]) -> None:
    """Concludes steps of one subject. `taken` holds the records known to be made by other steps."""
    taken |= {reply.ref for outcome in sent if (reply := outcome.journal.reply) and reply.ref}
    for outcome in sent:
        if (reply := _reply(outcome)).verdict is Verdict.REFUSED:
            outcome.conclude(StepState.FAILED, reply.message)
    await _look(connector, [outcome for outcome in sent if outcome.state is StepState.SENT], taken)
    for pause in _PAUSES_FOR_A_SLOW_WRITE:
        if unknown := [outcome for outcome in sent if outcome.state is StepState.UNKNOWN]:
            await asyncio.sleep(pause)
            await _look(connector, unknown, taken)


def resembles(create: Step, record: Record) -> bool:
    return has_keys(create, record) if create.keys_are_whole else holds(create, record.values)


def _reply(outcome: Outcome) -> Reply:
    return outcome.journal.reply or _NO_REPLY


async def _look(connector: Connector, outcomes: Sequence[Outcome], taken: set[str]) -> None:
    for outcome in outcomes:
        outcome.journal.ref = _reply(outcome).ref or outcome.journal.ref
    evidence = await asyncio.gather(*(_evidence(connector, outcome) for outcome in outcomes))
    for outcome, found in zip(outcomes, evidence, strict=True):
        if found and found.seen:
            outcome.conclude(StepState.APPLIED, found.detail)
            outcome.journal.stored = _as_planned(outcome.step)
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
        await _compare_records(connector, outcomes, taken)


async def _evidence(connector: Connector, outcome: Outcome) -> Evidence | None:
    is_open = outcome.step.op == "action" and _reply(outcome).verdict is not Verdict.CONFLICT
    return await connector.confirm(outcome.step, outcome.journal) if is_open else None


def _as_planned(step: Step) -> Change:
    return Change(**{name: getattr(step, name) for name in Change.model_fields})


async def _compare_records(connector: Connector, outcomes: Sequence[Outcome], taken: set[str]) -> None:
    subject = outcomes[0].step.subject
    certainly_absent = await _find_created(connector, [one for one in outcomes if one.journal.ref is None], taken)
    refs = [outcome.journal.ref for outcome in outcomes if outcome.journal.ref]
    records = await connector.read(subject, refs, Wanted.for_steps(outcome.step for outcome in outcomes))
    for outcome in outcomes:
        if outcome.journal.ref:
            _judge(outcome, records.get(outcome.journal.ref))
        elif outcome.position in certainly_absent and _reply(outcome).verdict is not Verdict.ACCEPTED:
            _conclude_unseen(outcome, "no such record was found")
        else:
            _conclude_unknown(outcome, "the new record could not be identified")


async def _find_created(connector: Connector, creates: Sequence[Outcome], taken: set[str]) -> set[int]:
    """Looks for records whose address we were never told. Returns the positions of those that are surely not there."""
    searchable = [outcome for outcome in creates if outcome.journal.existing is not None]
    if not searchable:
        return set()
    found = await connector.lookalikes(searchable[0].step.subject, [outcome.step for outcome in searchable])
    absent = set()
    for outcome in searchable if found is not None else ():
        known = taken.union(outcome.journal.existing or ())
        new = [record for record in found or () if record.ref not in known and resembles(outcome.step, record)]
        twins = [
            other for other in searchable if other.journal.ref is None and other.step.fields == outcome.step.fields
        ]
        if not new:
            absent.add(outcome.position)
        elif len(new) <= len(twins):
            outcome.journal.ref = new[0].ref
            taken.add(new[0].ref)
    return absent


def _judge(outcome: Outcome, record: Record | None) -> None:
    step, journal, reply = outcome.step, outcome.journal, _reply(outcome)
    if reply.verdict is Verdict.CONFLICT:
        differences = differences_since_preview(step, record)
        outcome.conclude(StepState.STALE, "; ".join(differences) or f"it changed as we wrote: {reply.message}")
    elif step.op == "delete":
        if record:
            _conclude_unseen(outcome, "the record is still there")
        else:
            journal.stored = _as_planned(step)
            outcome.conclude(StepState.APPLIED)
    elif record is None:
        _judge_vanished(outcome)
    else:
        existing = set() if step.op == "create" else set(journal.existing or ())
        _judge_change(outcome, record, compare(step, _as_we_left_it(outcome, record), existing))


def _judge_vanished(outcome: Outcome) -> None:
    if _reply(outcome).verdict is Verdict.ACCEPTED and _reply(outcome).echo:
        outcome.conclude(StepState.ACCEPTED, "the record was gone when we read it back")
    elif outcome.step.op == "create":
        _conclude_unknown(outcome, "the new record cannot be read")
    else:
        _conclude_unseen(outcome, "the record is no longer there")


def _as_we_left_it(outcome: Outcome, record: Record) -> Record:
    """Where someone has written since, the system's echo shows what our write stored."""
    reply = _reply(outcome)
    if not reply.echo or reply.stamp in (None, record.stamp):
        return record
    overwritten = {
        name: reply.echo.get(name)
        for name, staged in outcome.step.fields.items()
        if same(staged.kind, staged.after, reply.echo.get(name))
    }
    return Record(record.ref, record.label, reply.stamp, record.keys, record.values | overwritten, record.children)


def _judge_change(outcome: Outcome, record: Record, comparison: Comparison) -> None:
    journal, reply = outcome.journal, _reply(outcome)
    problems = "; ".join(comparison.problems)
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
    journal, notes = outcome.journal, []
    if journal.stored is None or _reply(outcome).stamp not in (None, record.stamp):
        return ""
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
