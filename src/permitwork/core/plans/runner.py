"""Carries out one claimed plan: check, journal, send, read back. Any process can resume from the journal."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans import guards, lifecycle
from permitwork.core.plans.comparing import child_refs, differences_since_preview
from permitwork.core.plans.outcomes import Outcome, outcomes_of
from permitwork.core.plans.readback import read_back, resembles
from permitwork.core.plans.review import summarised
from permitwork.core.plans.steps import DRAFT_PREFIX, Verdict
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Dispatch, Wanted
from permitwork.store.rows import Plan, StepState

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

_RECORDS_AT_ONCE = 200  # Bounds the time between the stale check and the write.
_SLOTS_KEPT_FOR_READS = 2


class LeaseLost(Exception):
    """Another process has taken the plan over."""


class Runner:
    def __init__(self, store: "Store", connector: Connector, plan: Plan) -> None:
        self._store = store
        self._connector = connector
        self._plan = plan
        self._settings = connector.settings
        self._senders = asyncio.Semaphore(max(1, self._settings.max_requests - _SLOTS_KEPT_FOR_READS))
        self._outcomes: list[Outcome] = []
        self._earlier: dict[int, Outcome] = {}  # By position: the step before it on the same record.

    async def run(self) -> None:
        self._outcomes = await self._store.read(lambda tx: outcomes_of(tx, self._plan.id))
        latest: dict[tuple[str, str], Outcome] = {}
        for outcome in self._outcomes:
            if outcome.step.record_key in latest:
                self._earlier[outcome.position] = latest[outcome.step.record_key]
            latest[outcome.step.record_key] = outcome

        for group in _groups(self._in_state(StepState.SENT)):
            await self._read_back(group)
        try:
            await self._check_guards()
            for group in _groups(self._in_state(StepState.PENDING)):
                await self._apply(group)
        except _CannotSend as cause:
            unsent = self._in_state(StepState.PENDING)
            for outcome in unsent:
                outcome.conclude(StepState.FAILED, f"not sent: {cause}")
            await self._journal(unsent)
        await self._store.write(lambda tx: lifecycle.finish(tx, self._plan, self._outcomes))

    def _in_state(self, state: StepState) -> list[Outcome]:
        return [outcome for outcome in self._outcomes if outcome.state is state]

    async def _check_guards(self) -> None:
        if not self._in_state(StepState.PENDING):
            return
        if self._connector.connection.fingerprint != self._plan.credential:
            raise _CannotSend("the credential that asked for it is no longer in use")
        try:
            review = await guards.recheck(self._connector, [outcome.step for outcome in self._outcomes])
        except Failure as failure:
            raise _CannotSend(failure) from None
        if review.violations:
            raise _CannotSend("; ".join(summarised(review.violations)))
        if lifecycle.digest_of(self._plan.connection, review.steps) != self._plan.digest:
            raise _CannotSend("the steps are no longer the ones that were approved")

    async def _apply(self, group: list[Outcome]) -> None:
        try:
            dispatches = await self._prepare([outcome for outcome in group if self._may_follow(outcome)])
        except Failure as failure:
            raise _CannotSend(failure) from None
        await self._journal([outcome for outcome in group if outcome.state is not StepState.PENDING])
        by_token = {self._token(outcome): outcome for outcome in group}
        # Requests that are under way finish, and are journalled, even if another one raises.
        sending = [self._send(batch, by_token) for batch in self._connector.batches(dispatches)]
        for error in await asyncio.gather(*sending, return_exceptions=True):
            if error is not None:
                raise error
        await self._read_back([outcome for outcome in group if outcome.state is StepState.SENT])

    def _may_follow(self, outcome: Outcome) -> bool:
        earlier = self._earlier.get(outcome.position)
        if earlier and not earlier.succeeded:
            outcome.conclude(StepState.FAILED, "not sent: an earlier step on this record did not succeed")
        elif outcome.step.op != "create":
            outcome.journal.ref = earlier.journal.ref if earlier else outcome.step.ref
        return outcome.state is StepState.PENDING

    async def _prepare(self, outcomes: list[Outcome]) -> list[Dispatch]:
        """Sets stale steps aside, and notes for the others what is there before we write."""
        if not outcomes:
            return []
        subject = outcomes[0].step.subject
        creates = [outcome.step for outcome in outcomes if outcome.step.op == "create"]
        lookalikes = await self._connector.lookalikes(subject, creates) if creates else None
        refs = [outcome.journal.ref for outcome in outcomes if outcome.journal.ref]
        records = await self._connector.read(subject, refs, Wanted.for_steps(outcome.step for outcome in outcomes))
        dispatches = []
        for outcome in outcomes:
            step, journal = outcome.step, outcome.journal
            record = records.get(journal.ref or "")
            if step.op == "create":
                similar = [other.ref for other in lookalikes or () if resembles(step, other)]
                journal.existing = None if lookalikes is None else similar
            elif differences := self._differences(outcome, record):
                outcome.conclude(StepState.STALE, "; ".join(differences))
                continue
            elif record:
                journal.existing = list(child_refs(record)) if step.children else None
                journal.watched = {name: record.values.get(name) for name in step.watched}
            dispatches.append(Dispatch(step, record, self._token(outcome)))
        return dispatches

    def _differences(self, outcome: Outcome, record: Record | None) -> list[str]:
        if record and outcome.step.ref.startswith(DRAFT_PREFIX):
            return []  # This plan has just made it, so the preview had no values to hold it to.
        return differences_since_preview(outcome.step, record)

    def _token(self, outcome: Outcome) -> str:
        return f"{self._plan.id}-{outcome.position}"

    async def _send(self, batch: Sequence[Dispatch], by_token: dict[str, Outcome]) -> None:
        outcomes = [by_token[dispatch.token] for dispatch in batch]
        async with self._senders:
            for outcome in outcomes:
                outcome.state = StepState.SENT
            await self._journal(outcomes)
            replies = await self._connector.send(batch)
        for outcome, reply in zip(outcomes, replies, strict=True):
            outcome.journal.reply = reply
        await self._journal(outcomes)

    async def _read_back(self, sent: list[Outcome]) -> None:
        """If the system cannot be read, this raises and the plan is resumed later, until its approval is well past."""
        created = {one.journal.ref for one in self._outcomes if one.step.op == "create" and one.journal.ref}
        try:
            await read_back(self._connector, sent, created)
        except Failure as failure:
            if time.time() < self._plan.expires_at:
                raise
            for outcome in (one for one in sent if one.state is StepState.SENT):
                accepted = outcome.journal.reply and outcome.journal.reply.verdict is Verdict.ACCEPTED
                outcome.conclude(StepState.ACCEPTED if accepted else StepState.UNKNOWN, f"not read back: {failure}")
        await self._journal(sent)

    async def _journal(self, outcomes: Sequence[Outcome]) -> None:
        """Only the lease holder can write to the journal, and nothing is sent that is not in it."""
        rows = [outcome.as_row() for outcome in outcomes]

        def write(tx: "Transaction") -> None:
            if not lifecycle.renew(tx, self._plan, self._settings.lease_seconds):
                raise LeaseLost
            tx.plans.journal(self._plan.id, rows)

        if rows:
            await self._store.write(write)


class _CannotSend(Exception):
    pass


def _groups(outcomes: Sequence[Outcome]) -> Iterator[list[Outcome]]:
    """Each group has one subject and no record twice; a record's steps keep their order."""
    seen: Counter[tuple[str, str]] = Counter()
    waves: dict[tuple[int, str], list[Outcome]] = {}
    for outcome in outcomes:
        waves.setdefault((seen[outcome.step.record_key], outcome.step.subject), []).append(outcome)
        seen[outcome.step.record_key] += 1
    for _, wave in sorted(waves.items(), key=lambda item: item[0][0]):
        for start in range(0, len(wave), _RECORDS_AT_ONCE):
            yield wave[start : start + _RECORDS_AT_ONCE]
