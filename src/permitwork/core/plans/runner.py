"""Carries out one claimed plan: check, journal, send, read back. Any process can resume from the journal."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import groupby, islice
from typing import TYPE_CHECKING

from permitwork.core.audit import trail
from permitwork.core.errors import Failure
from permitwork.core.plans import lifecycle
from permitwork.core.plans.comparing import child_refs, differences_since_preview, holds
from permitwork.core.plans.finding import CreateFinder
from permitwork.core.plans.imported import EarlierImports, remember_imported
from permitwork.core.plans.outcomes import Outcome, outcomes_of
from permitwork.core.plans.parts import plan_spans
from permitwork.core.plans.readback import read_back
from permitwork.core.plans.steps import DRAFT_PREFIX, Reply, Verdict
from permitwork.core.plans.surveying import Recheck
from permitwork.core.records.record import Record
from permitwork.core.system import Connector, Dispatch, Stale, Wanted
from permitwork.store.rows import Plan, StepState

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

_RECORDS_AT_ONCE = 200  # Bounds the time between the stale check and the write.


class LeaseLost(Exception):
    """Another process has taken the plan over."""


class Runner:
    def __init__(self, store: "Store", connector: Connector, plan: Plan, secrets: dict[str, str]) -> None:
        """`secrets` holds answers that the journal must not."""
        self._secrets = secrets
        self._one_at_a_time = asyncio.Lock()
        self._store = store
        self._connector = connector
        self._plan = plan
        self._settings = connector.settings
        self._senders = asyncio.Semaphore(self._settings.max_writes)
        self._outcomes: list[Outcome] = []  # Of the part at hand.
        self._lines: dict[object, list[Outcome]] = {}
        self._finder = CreateFinder(store, connector, plan)
        self._imports = EarlierImports(store, connector)
        self._obstacle: str | None = None  # Why nothing more is sent.

    async def run(self) -> None:
        """Sends nothing until every part has been checked."""
        recheck = Recheck(self._connector, self._plan)
        has_unsent = StepState.PENDING in await self._store.read(lambda tx: tx.plans.count_steps(self._plan.id))
        for span in plan_spans(self._plan):
            await self._take_up(span)
            for group in _groups(self._in_state(StepState.SENT)):
                await self._read_back(group)
            if has_unsent:
                await recheck.see([outcome.step for outcome in self._outcomes])
        self._obstacle = recheck.obstacle() if has_unsent else None
        is_paused = False
        for span in plan_spans(self._plan):
            if span:
                await self._take_up(span)
            await self._run_part()
            if self._in_state(StepState.PENDING):
                is_paused = True
            elif span:
                await self._audit_part()
        await self._store.write(lambda tx: (lifecycle.pause if is_paused else lifecycle.finish)(tx, self._plan))

    async def _take_up(self, span: range | None) -> None:
        self._outcomes, self._lines = await self._store.read(lambda tx: outcomes_of(tx, self._plan.id, span)), {}
        for outcome in self._outcomes:
            self._lines.setdefault(outcome.step.line, []).append(outcome)
            for question_id in outcome.journal.answers:
                self._secrets.pop(question_id, None)  # No secret, and meant only for the steps that asked.
            if outcome.step.op == "create" and outcome.journal.ref:
                self._finder.taken.add(outcome.journal.ref)

    async def _run_part(self) -> None:
        unsent = self._in_state(StepState.PENDING)
        try:
            for group in _groups(unsent) if self._obstacle is None else ():
                await self._apply(group)
        except _CannotSend as cause:
            self._obstacle = str(cause)
        if self._obstacle is not None:
            for outcome in self._in_state(StepState.PENDING):
                outcome.conclude(StepState.FAILED, f"not sent: {self._obstacle}")
            await self._journal(unsent)

    async def _audit_part(self) -> None:
        """As each part ends, so that the plan's end does not hold the store for long."""
        first = self._outcomes[0]
        if not first.journal.part_is_audited:
            first.journal.part_is_audited = True
            await self._journal([first], audited=self._outcomes)

    def _earlier(self, outcome: Outcome) -> list[Outcome]:
        return [other for other in self._lines[outcome.step.line] if other.position < outcome.position]

    def _in_state(self, state: StepState) -> list[Outcome]:
        return [outcome for outcome in self._outcomes if outcome.state is state]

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
        step, earlier = outcome.step, self._earlier(outcome)
        if any(other.state is not StepState.PENDING and not other.succeeded for other in earlier):
            outcome.conclude(StepState.FAILED, "not sent: an earlier step did not succeed")
        elif step.op != "create":
            made = (other.journal.ref for other in earlier if other.step.record_key == step.record_key)
            outcome.journal.ref = next(made, step.ref) or None
        return all(other.succeeded for other in earlier)  # One that is still pending waits for an answer.

    async def _prepare(self, outcomes: list[Outcome]) -> list[Dispatch]:
        """Sets stale steps aside, and notes for the others what is there before we write."""
        if not outcomes:
            return []
        subject = outcomes[0].step.subject
        creates = [outcome for outcome in outcomes if outcome.step.op == "create"]
        imported = await self._imports.made_from(subject, [outcome.step for outcome in creates])
        for outcome in creates:
            if (twin := imported.get(outcome.step.ref)) and holds(outcome.step, twin.values):
                outcome.conclude(StepState.STALE, "another plan has imported this row since the preview")
        await self._finder.note_what_exists(creates)
        refs = [outcome.journal.ref for outcome in outcomes if outcome.journal.ref]
        wanted = Wanted.for_steps(outcome.step for outcome in outcomes)
        records = await self._connector.read(subject, refs, wanted) if refs else {}
        dispatches = []
        for outcome in outcomes:
            step, journal = outcome.step, outcome.journal
            record = records.get(journal.ref or "")
            if record:
                journal.existing = list(child_refs(record)) if step.children else None
                journal.watched = {name: record.values.get(name) for name in step.watched}
            earlier = [other.journal.reply for other in self._earlier(outcome) if other.journal.reply]
            dispatches.append(Dispatch(step, record, self._token(outcome), journal.answers, earlier))
        await asyncio.gather(*map(self._check_freshness, outcomes, (dispatch.current for dispatch in dispatches)))
        return [dispatch for dispatch, one in zip(dispatches, outcomes, strict=True) if one.state is StepState.PENDING]

    async def _check_freshness(self, outcome: Outcome, record: Record | None) -> None:
        step = outcome.step
        # A record that this plan has just made, or just acted on, cannot be held to the preview's values.
        is_ours = step.ref.startswith(DRAFT_PREFIX) or any(
            other.step.op == "action" and other.step.record_key == step.record_key for other in self._earlier(outcome)
        )
        try:
            if (
                outcome.journal.ref
                and not (record and is_ours)
                and (changed := differences_since_preview(step, record))
            ):
                raise Stale("; ".join(changed))
            if step.op == "action":
                outcome.journal.survey = await self._connector.survey(step, record)
        except Stale as stale:
            outcome.conclude(StepState.STALE, str(stale))

    def _token(self, outcome: Outcome) -> str:
        return f"{self._plan.id}-{outcome.position}"

    async def _send(self, batch: Sequence[Dispatch], by_token: dict[str, Outcome]) -> None:
        outcomes = [by_token[dispatch.token] for dispatch in batch]
        # A wrong password is tried once, not on every record until the account is locked.
        async with self._senders, self._one_at_a_time if self._secrets else nullcontext():
            for outcome in outcomes:
                outcome.state, outcome.journal.reply = StepState.SENT, None
            await self._journal(outcomes)
            answered = [dispatch._replace(answers={**self._secrets, **dispatch.answers}) for dispatch in batch]
            for outcome, reply in zip(outcomes, await self._connector.send(answered), strict=True):
                self._note_reply(outcome, reply)
        await self._journal(outcomes)

    def _note_reply(self, outcome: Outcome, reply: Reply) -> None:
        if reply.verdict is not Verdict.QUESTION:
            outcome.journal.reply = reply
            return
        outcome.state, outcome.journal.questions = StepState.PENDING, reply.questions
        for question in reply.questions:
            self._secrets.pop(question.id, None)

    async def _read_back(self, sent: list[Outcome]) -> None:
        """If the system cannot be read, this raises and the plan is resumed later, until its approval is well past."""
        try:
            await self._recall([outcome for outcome in sent if outcome.journal.reply is None])
            await read_back(self._connector, sent, self._finder)
        except Failure as failure:
            if time.time() < self._plan.expires_at:
                raise
            for outcome in (one for one in sent if one.state is StepState.SENT):
                accepted = outcome.journal.reply and outcome.journal.reply.verdict is Verdict.ACCEPTED
                outcome.conclude(StepState.ACCEPTED if accepted else StepState.UNKNOWN, f"not read back: {failure}")
        await self._journal(sent)

    async def _recall(self, unanswered: list[Outcome]) -> None:
        by_token = {self._token(outcome): outcome for outcome in unanswered}
        for token, reply in (await self._connector.recall(by_token) if by_token else {}).items():
            by_token[token].journal.reply = reply

    async def _journal(self, outcomes: Sequence[Outcome], audited: Sequence[Outcome] = ()) -> None:
        """Only the lease holder can write to the journal, and nothing is sent that is not in it."""
        rows = [outcome.as_row() for outcome in outcomes]

        def write(tx: "Transaction") -> None:
            if not lifecycle.renew(tx, self._plan, self._settings.lease_seconds):
                raise LeaseLost
            tx.plans.journal(self._plan.id, rows)
            remember_imported(tx, self._plan, outcomes)
            if audited:
                trail.record_steps(tx, self._plan, audited)

        if rows:
            await self._store.write(write)


class _CannotSend(Exception):
    pass


def _groups(outcomes: Sequence[Outcome]) -> Iterator[list[Outcome]]:
    """Each group has one subject and one step of a line. Lines keep their order, and so do subjects."""
    seen: Counter[object] = Counter()
    waves: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        waves.setdefault(seen[outcome.step.line], []).append(outcome)
        seen[outcome.step.line] += 1
    for wave in waves.values():
        for _, run in groupby(wave, lambda outcome: outcome.step.subject):
            while group := list(islice(run, _RECORDS_AT_ONCE)):
                yield group
