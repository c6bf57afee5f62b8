"""What an approver can see and do. The console and the command line both work through this."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from permitwork.core.call import Decision
from permitwork.core.errors import Failure
from permitwork.core.plans import lifecycle
from permitwork.core.plans.outcomes import Outcome, count_records, counts_of, outcomes_of, questions_of
from permitwork.core.plans.parts import STEPS_IN_A_PART, plan_spans
from permitwork.core.plans.review import Findings
from permitwork.core.plans.steps import Question, Step
from permitwork.store.rows import Plan, PlanState, StepState

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

PRESENCE_SECONDS = 15  # A worker that has been silent for longer is taken to be gone.
_TROUBLES = (StepState.FAILED, StepState.STALE, StepState.UNKNOWN)


@dataclass
class PlanView:
    plan: Plan
    outcomes: list[Outcome]  # Of one part, which for all but a large import is the whole plan.
    counts: Counter[StepState]  # Of all its records.
    questions: list[Question]
    noteworthy: list[Outcome]  # All, or for a plan in parts the first that went wrong.
    part: int = 1
    parts: int = 1

    @property
    def steps(self) -> list[Step]:
        return [outcome.step for outcome in self.outcomes]

    @property
    def unlisted(self) -> int:
        """How many records went wrong besides the noteworthy ones."""
        return max(sum(self.counts[state] for state in _TROUBLES) - len(self.noteworthy), 0)

    @property
    def findings(self) -> Findings:
        return Findings.model_validate(self.plan.review)


class Desk:
    def __init__(self, store: "Store") -> None:
        self._store = store

    async def plans(
        self, states: Collection[PlanState], limit: int | None = None, caller: str | None = None
    ) -> list[Plan]:
        """Newest first."""
        plans = await self._store.read(lambda tx: tx.plans.newest(states, limit, caller))
        plans = [await self._expired_if_due(plan) for plan in plans]
        return [plan for plan in plans if plan.state in states]

    async def plan(self, plan_id: str, caller: str | None = None) -> Plan:
        return await self._expired_if_due(await self._store.read(lambda tx: lifecycle.find(tx, plan_id, caller)))

    async def view(self, plan_id: str, caller: str | None = None, part: int = 1) -> PlanView:
        plan = await self.plan(plan_id, caller)
        spans = plan_spans(plan)
        if not 1 <= part <= len(spans):
            raise Failure("bad_part", f"{plan.id} has no part {part}", f"give 1 to {len(spans)}")

        def read(tx: "Transaction") -> PlanView:
            outcomes = outcomes_of(tx, plan.id, spans[part - 1])
            questions = questions_of(tx, plan) if plan.state is PlanState.NEEDS_INPUT else []
            if len(spans) == 1:
                return PlanView(plan, outcomes, count_records(outcomes), questions, outcomes)
            troubles = outcomes_of(tx, plan.id, states=_TROUBLES, limit=STEPS_IN_A_PART)
            return PlanView(plan, outcomes, counts_of(tx, plan), questions, troubles, part, len(spans))

        return await self._store.read(read)

    async def progress(self, plan_id: str) -> tuple[int, int]:
        """Steps concluded, and steps in all."""
        counts = await self._store.read(lambda tx: tx.plans.count_steps(plan_id))
        total = sum(counts.values())
        return total - counts.get(StepState.PENDING, 0) - counts.get(StepState.SENT, 0), total

    async def decide(self, plan_id: str, digest: str, decision: Decision, *, by: str, how: str) -> Plan:
        """Approves or rejects a waiting plan; answers or stops a paused one. For secrets, see `Worker.resume`."""
        plan, taken = await self._store.write(
            lambda tx: lifecycle.decide(tx, plan_id, digest, decision, by=by, how=how)
        )
        if not taken:
            raise not_waiting(plan)
        return plan

    async def has_worker(self, plan: Plan) -> bool:
        """Whether a process is running that would carry the plan out."""
        return await self._store.read(lambda tx: tx.workers.any_for(plan, time.time() - PRESENCE_SECONDS))

    async def _expired_if_due(self, plan: Plan) -> Plan:
        if lifecycle.is_overdue(plan):
            return await self._store.write(lambda tx: lifecycle.current(tx, plan.id))
        return plan


def not_waiting(plan: Plan) -> Failure:
    if plan.state in (PlanState.AWAITING_APPROVAL, PlanState.NEEDS_INPUT):
        return Failure("plan_differs", f"{plan.id} is not the plan that was shown", "open it again")
    reason = f" ({plan.reason})" if plan.reason else ""
    return Failure("already_decided", f"{plan.id} is {plan.state}{reason}", "there is nothing to decide")
