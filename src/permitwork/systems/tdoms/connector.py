"""TD/OMS as the core sees it. Every step is an action, so the methods for staged records have little to do."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, tzinfo
from typing import Any

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.system import Connector, Dispatch, Page, Services, Wanted
from permitwork.store.rows import WorkingSet
from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.actions.action import Action, Order, reply_to
from permitwork.systems.tdoms.actions.registry import action_class
from permitwork.systems.tdoms.api.client import Client
from permitwork.systems.tdoms.api.database import Database, Row
from permitwork.systems.tdoms.reads.choices import recheck_choices
from permitwork.systems.tdoms.records import Records
from permitwork.systems.tdoms.settings import TdomsSettings


async def policy_for_calls(tdoms: "Tdoms", review: Review) -> None:
    for step in review.steps:
        order = Order.of(step)
        try:
            limits.check_call(tdoms.policy, order.name, order.values)
            limits.check_writing(tdoms.policy, order.values)
        except Failure as breach:
            review.block(breach.problem, step)


class Tdoms(Connector):
    guards = (policy_for_calls,)

    def __init__(self, tdoms: TdomsSettings, services: Services) -> None:
        super().__init__(services)
        self.options = tdoms
        self.user = tdoms.user.strip().upper()
        self.plan_lifetime = tdoms.plan_seconds
        self.client = Client(tdoms, self.settings, services.pool)
        self.database = Database(self.client, self.settings.max_scan_rows)
        self.records = Records(self.database)

    async def applications(self) -> dict[str, Row]:
        """Those that the user has a role in and policy allows, each with its environments."""
        self.policy.check_reading()
        found = (await self.client.read("info.system", {})).get("applications", ())
        return {one["applicationCode"]: one for one in found if self.policy.allows_site(one["applicationCode"])}

    async def application(self, code: str) -> Row:
        self.policy.check_site(code)
        known = await self.applications()
        if code not in known:
            remedy = f"use one of: {', '.join(known)}"
            raise UnknownName("invalid_choice", f"{self.user} has no application", code, known, remedy)
        return known[code]

    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> Shape:
        return Shape(subject, site_field="applicationCode")

    async def zone(self) -> tzinfo:
        return UTC  # No input is a moment in time.

    async def allowed_values(self, subject: str, field: Field) -> Collection[Value] | None:
        return None

    def ref_of(self, text: str) -> str:
        return text

    async def page(self, working_set: WorkingSet, seen: Mapping[str, str | None]) -> Page:
        raise _no_query()

    async def matching(self, working_set: WorkingSet, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        raise _no_query()

    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        return {record.ref: record for record in await asyncio.gather(*map(self.records.find, refs)) if record}

    async def lookalikes(self, subject: str, creates: Sequence[Step]) -> list[Record] | None:
        return None

    def batches(self, dispatches: Sequence[Dispatch]) -> list[list[Dispatch]]:
        return [[dispatch] for dispatch in dispatches]

    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        try:
            return [await self.action_for(batch[0].step).send(batch[0].answers)]
        except Failure as failure:
            return [reply_to(failure)]

    async def survey(self, step: Step, current: Record | None) -> Any:
        await recheck_choices(self, Order.of(step).choices)
        return await self.action_for(step).survey(current)

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        return await self.action_for(step).confirm(journal)

    def action_for(self, step: Step) -> Action:
        order = Order.of(step)
        return action_class(order.name)(self, order)


def _no_query() -> Failure:
    return Failure("no_query", "a TD/OMS working set holds only a plan", "read with tdoms_discover_options")
