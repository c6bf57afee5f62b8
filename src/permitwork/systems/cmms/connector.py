"""The embedded CMMS as the core sees it."""

import copy
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from typing import Self, TypeVar

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.system import Connector, Dispatch, Page, Services, Wanted
from permitwork.core.working_sets.staging import too_many_records
from permitwork.store.cmms.database import PlantDatabase, Plants
from permitwork.store.cmms.plant import Plant, PlantName
from permitwork.store.cmms.where import Test
from permitwork.store.rows import WorkingSet
from permitwork.systems.cmms.reading import Reader, record_of
from permitwork.systems.cmms.sample import seed_sample
from permitwork.systems.cmms.settings import CmmsSettings, database_location
from permitwork.systems.cmms.shapes import TRAITS, shape_of, table_name
from permitwork.systems.cmms.similar import PastWork
from permitwork.systems.cmms.vocabulary import stage_of
from permitwork.systems.cmms.writes import rules, storing

T = TypeVar("T")

BUILT_IN_RULE = "cmms-single-record"
_IMPORTED_BY = "importedBy"


async def right_plant(cmms: "Cmms", review: Review) -> None:
    """Ties each step to one plant, so that what was meant for the sample never reaches real rows."""
    is_sample = await cmms.in_plant(lambda plant: plant.is_sample)
    for step in review.steps:
        # The approver needs no line on each row for who imports it.
        importer = step.content = step.arguments.pop(_IMPORTED_BY, step.content)
        if is_sample and importer:
            first = f"this first import replaces the sample plant with your own, with {quoted(importer)} as supervisor"
            review.findings.warnings.setdefault(first, [step.label])
        elif is_sample:
            step.arguments["plant"] = "sample"
        elif "plant" in step.arguments:
            review.block(storing.sample_retired().problem, step)


async def known_statuses(cmms: "Cmms", review: Review) -> None:
    for step in review.steps:
        status = step.fields["status"].after if step.subject == "work_orders" and "status" in step.fields else None
        if status and not stage_of(str(status)):
            meaning = "it is kept, and counts as closed with a completed_at and as open without"
            review.warn(f"the status {quoted(status, 40)} is not known: {meaning}", step)


class Cmms(Connector):
    guards = (right_plant, known_statuses)

    def __init__(self, cmms: CmmsSettings, services: Services) -> None:
        super().__init__(services)
        if services.sources.comes_from_dotenv("CMMS_ACTOR"):
            remedy = "use --actor or the environment, since an agent may be able to write .env"
            raise Failure("untrusted_setting", ".env cannot set CMMS_ACTOR", remedy)
        self.database = PlantDatabase(database_location(cmms, self.settings))
        self.past_work = PastWork()
        self.time_zone: tzinfo = cmms.time_zone or UTC
        self._cmms = cmms
        self._plant_name: PlantName | None = None
        self._is_ready = False

    @property
    def now(self) -> datetime:
        return (self._cmms.fixed_now or datetime.now(UTC)).astimezone(self.time_zone)

    def own_plant(self) -> Self:
        """Reads the user's own plant even while that is empty and the sample is served."""
        pinned = copy.copy(self)
        pinned._plant_name = "own"
        return pinned

    async def in_plant(self, work: Callable[[Plant], T]) -> T:
        return await self.in_plants(lambda plants: work(plants.named(self._plant_name)))

    async def in_plants(self, work: Callable[[Plants], T]) -> T:
        """A read transaction. The sample plant is written the first time that it is needed."""
        if not self._is_ready and self._plant_name is None:
            if not await self.database.read(lambda plants: plants.served.exists):
                await self.database.write(lambda plants: seed_sample(plants.sample))
            self._is_ready = True
        return await self.database.read(work)

    def identity(self, call: Call) -> str:
        """The CMMS user that the transport vouches for: the token's on HTTP, `--actor` or the login name on stdio."""
        if call.grants.is_remote:
            return (call.grants.acts_for or call.caller).split(":", 1)[-1]
        return self._cmms.actor or call.caller

    async def import_arguments(self, call: Call) -> dict[str, str]:
        """The `arguments` of every step of an import. Whoever makes the first one becomes the plant's supervisor."""
        importer = self.identity(call)

        def check(plant: Plant) -> None:
            if plant.exists:
                rules.require_role(rules.user_named(plant, importer), "supervisor", "import")

        await self.own_plant().in_plant(check)
        return {_IMPORTED_BY: importer}

    def reader(self, table: str) -> Reader:
        return Reader(table_name(table), self.policy, self.settings, self.now)

    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> Shape:
        return shape_of(table_name(subject), self.policy)

    async def zone(self) -> tzinfo:
        return self.time_zone

    async def allowed_values(self, subject: str, field: Field) -> Collection[Value] | None:
        return TRAITS[subject].choices[field.name] if field.has_list else None

    def ref_of(self, text: str) -> str:
        return text

    async def page(self, working_set: WorkingSet, seen: Mapping[str, str | None]) -> Page:
        """A query is `{"where": filter, "select": names}`, both optional."""
        query = working_set.query or {}
        reader = self.reader(working_set.subject)
        names = [reader.resolve(name)[0] for name in query.get("select") or reader.shape.fields]
        where = reader.where(query.get("where"))
        rest, wanted = [where, Test("id", ">", [max(seen, default="")])], {"id", "revision", *names}
        rows, total = await self.in_plant(
            lambda plant: (plant.rows(reader.table, rest, ["id"], 100, names=wanted), plant.count(reader.table, where))
        )
        return Page([record_of(row, names) for row in rows], total, len(seen) + len(rows) < total)

    async def matching(self, working_set: WorkingSet, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        reader = self.reader(working_set.subject)
        both = [reader.where((working_set.query or {}).get("where")), reader.where(where)]
        rows = await self.in_plant(lambda plant: plant.rows(reader.table, both, ["id"], limit + 1))
        if len(rows) > limit:
            raise too_many_records(limit)
        return [record_of(row, reader.shape.fields) for row in rows]

    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        shape = await self.shape(subject)
        rows = await self.in_plant(lambda plant: plant.get_many(shape.object, refs))
        return {ref: record_of(row, shape.fields) for ref, row in rows.items()}

    async def lookalikes(self, subject: str, creates: Sequence[Step]) -> list[Record] | None:
        return None  # `recall` knows what each step made.

    def batches(self, dispatches: Sequence[Dispatch]) -> list[list[Dispatch]]:
        return [list(dispatches)] if dispatches else []

    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        return await self.database.write(lambda plants: storing.store_batch(plants, batch, self.now))

    async def recall(self, tokens: Collection[str]) -> dict[str, Reply]:
        return await self.database.write(lambda plants: storing.recall(plants, list(tokens)))

    def built_in_rule(self, review: Review) -> str | None:
        """Imports and undos name no actor, so they always go to a person."""
        return BUILT_IN_RULE if len(review.steps) == 1 and "actor" in review.steps[0].arguments else None

    async def close(self) -> None:
        self.database.close()
