"""OpenPages as the core sees it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Any

from permitwork.core.plans.steps import Evidence, Journal, Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath
from permitwork.core.system import Connector, Dispatch, Page, Services, Wanted
from permitwork.core.working_sets.staging import too_many_records
from permitwork.store.rows import Json, WorkingSet
from permitwork.systems.openpages.api.client import Client
from permitwork.systems.openpages.objects.reader import Reader, id_in
from permitwork.systems.openpages.objects.workflows import Workflows
from permitwork.systems.openpages.query.fetching import Fetcher
from permitwork.systems.openpages.query.grammar import parse_condition, parse_statement
from permitwork.systems.openpages.query.presenting import records_of
from permitwork.systems.openpages.query.running import Answer, Run
from permitwork.systems.openpages.schema.catalogue import Catalogue
from permitwork.systems.openpages.schema.fields import NAME
from permitwork.systems.openpages.schema.types import ObjectType
from permitwork.systems.openpages.settings import OpenPagesSettings
from permitwork.systems.openpages.writes import sender
from permitwork.systems.openpages.writes.actions import ACTIONS, Action
from permitwork.systems.openpages.writes.guards import GUARDS

_ROWS_LOADED = 100


class OpenPages(Connector):
    guards = GUARDS

    def __init__(self, site: OpenPagesSettings, services: Services) -> None:
        super().__init__(services)
        self.site = site
        self.client = Client(site, services)
        self.catalogue = Catalogue(self.client, site, services)
        self.reader = Reader(self.client, self.catalogue, self.settings.max_scan_rows)
        self.workflows = Workflows(self.client, self.catalogue, self.settings.max_scan_rows)

    def run(self, asked: Json) -> Run:
        now = datetime.fromtimestamp(asked["at"], UTC).astimezone(self.site.time_zone)
        fetcher = Fetcher(self.client, self.settings.max_scan_rows)
        return Run(asked["text"], self.catalogue.in_language(asked["language"]), fetcher, asked["parameters"], now)

    async def answer(self, asked: Json | None, where: str | None = None) -> Answer:
        """Every row of a query."""
        assert asked
        also = parse_condition(where, self.settings) if where else None
        return await self.run(asked).answer(parse_statement(asked["text"], self.settings), also=also)

    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> ObjectType:
        return await self.catalogue.named(subject)

    async def zone(self) -> tzinfo:
        return self.site.time_zone or UTC

    def ref_of(self, text: str) -> str:
        """Anything but an id or a link is a name."""
        is_id = text.isdecimal() or "/task-view/" in text
        return (is_id and id_in(text)) or text

    async def page(self, working_set: WorkingSet, seen: Mapping[str, str | None]) -> Page:
        records = records_of(await self.answer(working_set.query))
        unseen = [record for record in records if record.ref not in seen]
        return Page(unseen[:_ROWS_LOADED], len(records), len(unseen) > _ROWS_LOADED)

    async def matching(self, working_set: WorkingSet, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        refs = [record.ref for record in records_of(await self.answer(working_set.query, where))]
        if len(refs) > limit:
            raise too_many_records(limit)
        return list((await self.read(working_set.subject, refs, wanted)).values())

    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        return await self.reader.by_refs(await self.shape(subject), refs, wanted.fields)

    async def lookalikes(self, subject: str, creates: Sequence[Step]) -> list[Record] | None:
        if any(NAME not in step.fields for step in creates):
            return None
        names = [step.fields[NAME].after for step in creates]
        return await self.reader.where(await self.shape(subject), NAME, names, Wanted.for_steps(creates).fields)

    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        """One at a time: the bulk route overwrites an object that exists."""
        return [await sender.send(self, dispatch) for dispatch in batch]

    async def survey(self, step: Step, current: Record | None) -> Any:
        return await self.action_for(step).survey(step)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        return await self.action_for(step).confirm(step, journal)

    async def reverse(self, done: Step, current: Record) -> Step | None:
        return self.action_for(done).reverse(done)

    def action_for(self, step: Step) -> Action:
        return ACTIONS[str(step.action)](self)
