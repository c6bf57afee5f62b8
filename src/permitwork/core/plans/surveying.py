"""Reviews all the steps of a working set or a plan, holding one part at a time."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans import guards
from permitwork.core.plans.parts import STEPS_IN_A_PART, Digest, staged_spans
from permitwork.core.plans.review import Review, summarised
from permitwork.core.plans.steps import Step
from permitwork.core.system import Connector
from permitwork.store.rows import Plan, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

Progress = Callable[[int, int], Awaitable[None]]  # The steps done, and the steps in all.


class StagedSurvey:
    def __init__(self, store: "Store", connector: Connector, working_set: WorkingSet) -> None:
        self._store = store
        self._connector = connector
        self._working_set = working_set
        self._seen = Digest(working_set.connection)

    async def review(self, progress: Progress | None, each: Callable[[Review], None] = lambda part: None) -> Review:
        """The review holds the steps only if they are one part."""
        spans = await self._store.read(lambda tx: staged_spans(tx, self._working_set))
        whole = Review([])
        whole.findings.part_size = STEPS_IN_A_PART
        for span in spans:
            part = await self._review_part(span)
            each(part)
            if len(spans) == 1:
                whole = part
                break
            whole.absorb(part)
            if progress:
                await progress(span.stop, spans[-1].stop)
        guards.limit_size(self._connector.policy, whole)
        return whole

    def still_holds(self, tx: "Transaction") -> bool:
        """Whether what was reviewed is what is staged now."""
        now = Digest(self._working_set.connection)
        for span in staged_spans(tx, self._working_set):
            now.add(tx.working_sets.staged(self._working_set.id, span))
        return str(now) == str(self._seen)

    async def _review_part(self, span: range) -> Review:
        documents = await self._store.read(lambda tx: tx.working_sets.staged(self._working_set.id, span))
        self._seen.add(documents)
        return await guards.review_part(self._connector, [Step.model_validate(step) for step in documents])


class Recheck:
    """Before a plan sends anything: are these the approved steps, and would the guards still pass them as they are?"""

    def __init__(self, connector: Connector, plan: Plan) -> None:
        self._connector = connector
        self._plan = plan
        self._stored = Digest(plan.connection)
        self._repaired = Digest(plan.connection)
        self._whole = Review([])
        self._failure: Failure | None = None
        self._has_credential = connector.connection.fingerprint == plan.credential

    async def see(self, steps: Sequence[Step]) -> None:
        self._stored.add([step.as_json() for step in steps])
        try:
            if self._has_credential and not self._failure:
                part = await guards.recheck_part(self._connector, steps)
                self._repaired.add([step.as_json() for step in part.steps])
                self._whole.absorb(part)
        except Failure as failure:
            self._failure = failure

    def obstacle(self) -> str | None:
        guards.limit_size(self._connector.policy, self._whole)
        if not self._has_credential:
            return "the credential that asked for it is no longer in use"
        if str(self._stored) != self._plan.digest:
            return "the steps are no longer the ones that were approved"
        if self._failure or self._whole.violations:
            return str(self._failure or "; ".join(summarised(self._whole.violations)))
        is_as_approved = str(self._repaired) == self._plan.digest
        return None if is_as_approved else "the guards would now change the steps that were approved"
