"""Maximo as the core sees it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.system import Connector, Dispatch, Page, Services, Wanted
from permitwork.store.rows import WorkingSet
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.actions.registry import ACTIONS, action_rules
from permitwork.systems.maximo.api.client import Client
from permitwork.systems.maximo.api.links import ref_for
from permitwork.systems.maximo.copilot.objects import after_writing, read_undeleted
from permitwork.systems.maximo.metadata.dictionary import Dictionary
from permitwork.systems.maximo.metadata.search.finder import Finder
from permitwork.systems.maximo.metadata.visibility import with_views
from permitwork.systems.maximo.query.lookalikes import lookalikes, made_after, newest_number
from permitwork.systems.maximo.query.reader import Reader
from permitwork.systems.maximo.query.running import QueryRun
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.settings import MaximoSettings
from permitwork.systems.maximo.writes import sender
from permitwork.systems.maximo.writes.guards import GUARDS
from permitwork.systems.maximo.writes.lookups import check_lookups


class Maximo(Connector):
    guards = (*GUARDS, action_rules)
    validators = (check_lookups,)

    def __init__(self, maximo: MaximoSettings, services: Services) -> None:
        services = replace(services, policy=with_views(services.policy))
        super().__init__(services)
        self.client = Client(maximo, self.settings, services.pool)
        self.dictionary = Dictionary(self.client, services.cache, self.policy, self.connection.fingerprint)
        self.finder = Finder(self.dictionary, services)
        self.reader = Reader(self.client, self.policy, self.settings.max_scan_rows)

    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> Shape:
        return Shape(NO_RECORD) if subject == NO_RECORD else await self.dictionary.shape(subject, children)

    async def zone(self) -> tzinfo:
        return await self.dictionary.zone()

    async def allowed_values(self, subject: str, field: Field) -> Collection[Value] | None:
        choices = await self.dictionary.choices(subject, field.name)
        return None if choices is None else [choice["value"] for choice in choices]

    def ref_of(self, text: str) -> str:
        return ref_for(text.strip())

    async def page(self, working_set: WorkingSet, seen: Mapping[str, str | None]) -> Page:
        return await self._run(working_set).page(seen)

    async def matching(self, working_set: WorkingSet, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        return await self._run(working_set).matching(where, wanted, limit)

    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        return await read_undeleted(self.reader, await Selection.of(self.dictionary, subject, wanted), refs)

    async def lookalikes(self, subject: str, creates: Sequence[Step]) -> list[Record] | None:
        wanted = Wanted({name for step in creates for name in step.fields})
        return await lookalikes(self.reader, await Selection.of(self.dictionary, subject, wanted), self.policy, creates)

    async def newest_number(self, subject: str) -> int | None:
        return await newest_number(self.reader, await Selection.of(self.dictionary, subject))

    async def made_after(self, subject: str, number: int) -> list[Record] | None:
        return await made_after(self.reader, await Selection.of(self.dictionary, subject), self.policy, number)

    def batches(self, dispatches: Sequence[Dispatch]) -> list[list[Dispatch]]:
        return sender.batches(dispatches)

    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        if batch[0].step.op != "action":
            replies = await sender.send(self.client, batch)
            await after_writing(self, batch[0].step.subject)
            return replies
        try:
            return [await self.action_for(batch[0].step).send(batch[0])]
        except Failure as failure:
            return [sender.reply_to(failure, batch[0])]

    async def survey(self, step: Step, current: Record | None) -> Any:
        return await self.action_for(step).survey(step, current)

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        return await self.action_for(step).confirm(step, journal)

    async def reverse(self, done: Step, current: Record) -> Step | None:
        return await self.action_for(done).reverse(done, current)

    def action_for(self, step: Step) -> Action:
        return next(action for action in ACTIONS if action.name == step.action)(self)

    async def close(self) -> None:
        await self.finder.close()

    def _run(self, working_set: WorkingSet) -> QueryRun:
        return QueryRun(working_set, self.dictionary, self.reader, self.policy, self.settings)
