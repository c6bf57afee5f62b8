"""Runs approved plans in the background, whether or not the call that made them is still waiting."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import TYPE_CHECKING

from permitwork.core.call import Decision
from permitwork.core.errors import Failure
from permitwork.core.plans import lifecycle
from permitwork.core.plans.desk import PRESENCE_SECONDS
from permitwork.core.plans.runner import LeaseLost, Runner
from permitwork.store.errors import StoreError
from permitwork.store.rows import OPEN_STATES, PERSONAL, Plan, PlanState

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.database import Transaction

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5
_PLANS_REMOVED_AT_ONCE = 200
_ORPHAN_SECONDS = 600  # After this, a process with another credential may report on a commit that was cut short.


class Worker:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._id = secrets.token_hex(8)
        self._watching: asyncio.Task[None] | None = None
        self._announced_at = 0.0
        self._is_stopping = False
        self.commits: dict[str, asyncio.Task[None]] = {}
        self.dialogs: dict[str, asyncio.Task[None]] = {}  # Questions open in the agent's host, by plan.

    def watch(self) -> None:
        """Starts looking for plans that were approved elsewhere, or left by a process that died."""
        if not self._runtime.settings.read_only:
            self._watching = asyncio.create_task(self._watch())

    async def stop(self) -> None:
        """Takes no more plans, and waits for the commits that are running."""
        self._is_stopping = True
        waiting = [*self.dialogs.values(), *filter(None, [self._watching])]
        for task in waiting:
            task.cancel()
        await asyncio.gather(*waiting, *self.commits.values(), return_exceptions=True)
        if self._announced_at:
            with suppress(StoreError):
                await self._runtime.store.note(lambda tx: tx.workers.retire(self._id))

    def start_if_due(self, plan: Plan) -> None:
        if plan.id not in self.commits and not self._is_stopping and self._is_ours_to_run(plan):
            self._start(plan.id, self._claim(plan), {})

    def can_run(self, plan: Plan) -> bool:
        connection = self._runtime.connections.holding(plan.connection)
        if connection is None or self._runtime.settings.read_only:
            return False
        return plan.credential == connection.fingerprint or plan.credential.startswith(PERSONAL)

    async def resume(self, plan: Plan, decision: Decision, *, by: str, how: str) -> bool:
        """Answers a paused plan that this process can run, and claims it at once, so that secrets stay in memory."""

        def answer_and_claim(tx: "Transaction") -> Plan | None:
            _, taken = lifecycle.decide(tx, plan.id, plan.digest, decision, by=by, how=how)
            return self._claim_in(tx, plan.id) if taken else None

        claiming = asyncio.ensure_future(self._runtime.store.write(answer_and_claim))
        if await claiming is None:
            return False
        self._start(plan.id, claiming, dict(decision.answers))
        return True

    def _start(self, plan_id: str, claiming: Awaitable[Plan | None], answers: dict[str, str]) -> None:
        self.commits[plan_id] = task = asyncio.create_task(self._commit(plan_id, claiming, answers))
        task.add_done_callback(lambda _: self.commits.pop(plan_id) if self.commits.get(plan_id) is task else None)

    async def _claim(self, plan: Plan) -> Plan | None:
        # A process that cannot open the credential leaves the plan to others.
        await self._runtime.connections.connector_for(plan)
        return await self._runtime.store.write(lambda tx: self._claim_in(tx, plan.id))

    def _claim_in(self, tx: "Transaction", plan_id: str) -> Plan | None:
        # Each claim has its own name, so a stalled attempt cannot write under a later one's lease.
        return lifecycle.claim(tx, plan_id, secrets.token_hex(8), self._runtime.settings.lease_seconds)

    def _is_ours_to_run(self, plan: Plan) -> bool:
        if plan.state is PlanState.APPROVED:
            return self.can_run(plan)
        may_report = self._runtime.connections.holding(plan.connection) and not self._runtime.settings.read_only
        silent_for = time.time() - (plan.lease_until or 0)
        return (
            plan.state is PlanState.RUNNING
            and bool(may_report)
            and silent_for > (0 if self.can_run(plan) else _ORPHAN_SECONDS)
        )

    async def _commit(self, plan_id: str, claiming: Awaitable[Plan | None], answers: dict[str, str]) -> None:
        store, lease = self._runtime.store, self._runtime.settings.lease_seconds
        renewing = None
        try:
            if plan := await claiming:
                renewing = asyncio.create_task(self._keep_lease(plan, lease))
                await Runner(store, await self._runtime.connections.connector_for(plan), plan, answers).run()
        except (LeaseLost, Failure, StoreError) as cause:
            log.warning("%s is left to be resumed: %r", plan_id, cause)
            await asyncio.sleep(_POLL_SECONDS)
        except Exception:
            log.exception("%s is left to be resumed", plan_id)
        finally:
            if renewing:
                renewing.cancel()

    async def _keep_lease(self, plan: Plan, lease: float) -> None:
        while True:
            await asyncio.sleep(lease / 3)
            with suppress(StoreError):
                await self._runtime.store.write(lambda tx: lifecycle.renew(tx, plan, lease))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                store = self._runtime.store
                if time.time() - self._announced_at > PRESENCE_SECONDS / 3:
                    self._announced_at = time.time()
                    await store.write(self._keep_house)
                for plan in await store.read(lambda tx: tx.plans.newest((PlanState.APPROVED, PlanState.RUNNING))):
                    self.start_if_due(plan)
            except StoreError as error:
                log.warning("%s", error)
                await asyncio.sleep(PRESENCE_SECONDS)

    def _keep_house(self, tx: "Transaction") -> None:
        now = time.time()
        for connection in self._runtime.connections:
            tx.workers.announce(self._id, connection.key, connection.fingerprint, now)
        tx.workers.forget_silent(now - PRESENCE_SECONDS)
        settings = self._runtime.settings
        # Another server that shares the store may keep its own connections' work for longer.
        ours, long_ago = [one.key for one in self._runtime.connections], now - settings.plan_days * 24 * 3600
        tx.plans.remove_finished(ours, long_ago, _PLANS_REMOVED_AT_ONCE)
        tx.working_sets.remove_abandoned(ours, long_ago)
        tx.working_sets.remove_idle(now - settings.working_set_hours * 3600)
        for plan in filter(lifecycle.is_overdue, tx.plans.newest(OPEN_STATES)):
            lifecycle.current(tx, plan.id)
