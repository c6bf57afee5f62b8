"""What became of each step, and what follows from that for the plan and its working set."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from permitwork.core.plans.parts import plan_spans
from permitwork.core.plans.steps import Journal, Question, Step
from permitwork.core.records.text import displayed
from permitwork.store.rows import LoadedRow, Plan, PlanState, PlanStep, StepState

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

_SUCCESSES = frozenset((StepState.APPLIED, StepState.ACCEPTED))
_NOT_STORED = (StepState.FAILED, StepState.STALE)
_WORST_FIRST = (
    StepState.UNKNOWN,
    StepState.STALE,
    StepState.FAILED,
    StepState.SENT,
    StepState.PENDING,
    StepState.ACCEPTED,
    StepState.APPLIED,
)


@dataclass(slots=True)
class Outcome:
    position: int
    step: Step
    state: StepState
    journal: Journal

    @property
    def label(self) -> str:
        """A created record is known by the key that it was given."""
        return self.journal.stored.label if self.journal.stored else self.step.label

    @property
    def succeeded(self) -> bool:
        return self.state in _SUCCESSES

    def conclude(self, state: StepState, detail: str = "") -> None:
        self.state, self.journal.detail = state, detail

    def as_row(self) -> PlanStep:
        return PlanStep(self.position, {}, self.state, self.journal.as_json())


def outcomes_of(
    tx: "Transaction",
    plan_id: str,
    span: range | None = None,
    states: Collection[StepState] | None = None,
    limit: int | None = None,
) -> list[Outcome]:
    return [
        Outcome(row.position, Step.model_validate(row.step), row.state, Journal.model_validate(row.journal))
        for row in tx.plans.steps(plan_id, span, states, limit)
    ]


def parts_of(tx: "Transaction", plan: Plan, states: Collection[StepState] | None = None) -> Iterator[list[Outcome]]:
    return (outcomes_of(tx, plan.id, span, states) for span in plan_spans(plan))


def questions_of(tx: "Transaction", plan: Plan) -> list[Question]:
    return open_questions(outcome for part in parts_of(tx, plan, [StepState.PENDING]) for outcome in part)


def open_questions(outcomes: Iterable[Outcome]) -> list[Question]:
    waiting = (outcome for outcome in outcomes if outcome.state is StepState.PENDING)
    return list({question.id: question for outcome in waiting for question in outcome.journal.questions}.values())


def count_records(outcomes: Iterable[Outcome]) -> Counter[StepState]:
    """A record with several steps counts once, as its worst. One stored only in part has failed."""
    by_record: dict[object, list[Outcome]] = {}
    for outcome in outcomes:
        by_record.setdefault(outcome.step.counted_as, []).append(outcome)
    counts: Counter[StepState] = Counter()
    for own in by_record.values():
        worst = min((outcome.state for outcome in own), key=_WORST_FIRST.index)
        in_part = worst is StepState.STALE and any(outcome.succeeded for outcome in own)
        counts[StepState.FAILED if in_part else worst] += 1
    return counts


def counts_of(tx: "Transaction", plan: Plan) -> Counter[StepState]:
    is_parted = plan_spans(plan) != [None]
    return Counter(tx.plans.count_steps(plan.id)) if is_parted else count_records(outcomes_of(tx, plan.id))


def final_state(tx: "Transaction", plan: Plan) -> PlanState:
    states = tx.plans.count_steps(plan.id).keys()
    if states <= _SUCCESSES:
        return PlanState.APPLIED
    if states & _SUCCESSES or any(outcome.journal.stored for part in parts_of(tx, plan) for outcome in part):
        return PlanState.PARTIAL
    counts = counts_of(tx, plan)
    if counts[StepState.UNKNOWN]:
        return PlanState.UNKNOWN
    return PlanState.FAILED if counts[StepState.FAILED] else PlanState.STALE


def update_working_sets(tx: "Transaction", plan: Plan) -> None:
    """Only what is known not to be stored stays staged, so that no later commit can write anything twice."""
    for ws_id in tx.working_sets.of_plan(plan.id):
        rows = tx.working_sets.rows(ws_id)
        tx.working_sets.clear_staged(ws_id)
        for part in parts_of(tx, plan, None if rows else _NOT_STORED):
            remainders = (_remainder(outcome) for outcome in part if outcome.state in _NOT_STORED)
            tx.working_sets.append_staged(ws_id, [step.as_json() for step in remainders if not step.is_empty])
            tx.working_sets.save_rows(ws_id, _refreshed(rows, part))


def _remainder(outcome: Outcome) -> Step:
    step = outcome.step.narrowed_to(outcome.journal.missing or outcome.step)
    step.ref = outcome.journal.ref or step.ref
    return step


def _refreshed(rows: list[LoadedRow], outcomes: Sequence[Outcome]) -> list[LoadedRow]:
    by_ref = {row.ref: row for row in rows}
    changed = {}
    for outcome in outcomes:
        stored, row = outcome.journal.stored, by_ref.get(outcome.step.ref)
        if stored and row and stored.op != "delete":
            values = {name: displayed(field.kind, field.after) for name, field in stored.fields.items()}
            shown = row.record["values"]
            shown |= stored.keys | values if stored.op == "create" else {n: values[n] for n in values if n in shown}
            row.ref = row.record["ref"] = stored.ref
            changed[row.number] = row
    return list(changed.values())
