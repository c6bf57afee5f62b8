"""A table of the user's own plant as a spreadsheet sees it."""

from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import replace
from functools import partial

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.plans.steps import ROW_WITHOUT_ID, FieldChange, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Kind, Value
from permitwork.core.sheets.cells import squeezed
from permitwork.core.sheets.table import Extract, Table, Values, Wish
from permitwork.core.system import Page, Wanted
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import Test
from permitwork.systems.cmms.connector import Cmms
from permitwork.systems.cmms.reading import record_of
from permitwork.systems.cmms.shapes import TRAITS
from permitwork.systems.cmms.sheets.assets import AssetIndex
from permitwork.systems.cmms.sheets.headings import ASSET_NAME, aliases_of
from permitwork.systems.cmms.values import alarm_state, stored
from permitwork.systems.cmms.vocabulary import ACTIVE, STATUSES
from permitwork.systems.cmms.writes.requests import check_row

_FINGERPRINT = "fingerprint"
_UNITS = {"hours": 3600, "days": 86_400}
_RECORDS_AT_ONCE = 1000


class PlantTable(Table):
    connector: Cmms
    may_load_unattended = True

    def __init__(self, own: Cmms, shape: Shape, assets: AssetIndex, arguments: dict[str, str]) -> None:
        fields = {name: field for name, field in shape.fields.items() if name != _FINGERPRINT}
        if "asset_id" in fields:
            fields[ASSET_NAME] = Field(ASSET_NAME, Kind.TEXT)
        super().__init__(own, shape.object, replace(shape, fields=fields))
        self.aliases = aliases_of(self.subject)
        self.durations = {name: seconds for name in fields for unit, seconds in _UNITS.items() if name.endswith(unit)}
        choices = TRAITS[self.subject].choices | ({"status": STATUSES} if self.subject == "work_orders" else {})
        self._words = {name: {squeezed(word): word for word in words} for name, words in choices.items()}
        self._assets = assets
        self._arguments = arguments
        self._file_has_states = False

    @classmethod
    async def named(cls, call: Call, cmms: Cmms, name: str) -> "PlantTable":
        own = cmms.own_plant()
        shape, arguments = await own.shape(name), await cmms.import_arguments(call)
        names_assets = "asset_id" in shape.fields
        assets = (
            await own.in_plant(lambda plant: plant.rows("assets", [], names=["id", "name"])) if names_assets else []
        )
        return cls(own, shape, AssetIndex(assets), arguments)

    def identifies(self, name: str) -> bool:
        return name == "id" or name in TRAITS[self.subject].references

    def understand(self, values: Values) -> Values:
        """Our own words in our own spelling, so that `Corrective` and `corrective` are counted together."""
        for field, words in self._words.items():
            if isinstance(word := values.get(field), str) and not word.endswith(("+", "-")):
                values[field] = words.get(squeezed(word), word)
        self._file_has_states |= not values.keys().isdisjoint(("status", "state"))
        given, name = (str(text) if text else None for text in (values.get("asset_id"), values.pop(ASSET_NAME, None)))
        if asset_id := self._assets.id_for(given, name):
            values["asset_id"] = asset_id
        return values

    async def find(self, names: Sequence[str], keys: Collection[tuple[Value, ...]], wanted: Wanted) -> list[Record]:
        return list((await self.connector.read(self.subject, [str(row_id) for (row_id,) in keys], wanted)).values())

    async def made_from(self, drafts: Collection[str]) -> dict[str, str]:
        marked = Test(_FINGERPRINT, "in", [draft.removeprefix(ROW_WITHOUT_ID) for draft in drafts])
        rows = await self.connector.in_plant(lambda plant: plant.rows(self.subject, marked, names=["id", _FINGERPRINT]))
        return {ROW_WITHOUT_ID + row[_FINGERPRINT]: row["id"] for row in rows}

    async def lookalikes(self, creates: Sequence[Step]) -> list[Record] | None:
        return []  # Every row that came without an id has its fingerprint.

    async def vet(self, steps: Sequence[Step]) -> dict[str, str]:
        for step in steps:
            step.arguments = dict(self._arguments)
            if step.ref.startswith(ROW_WITHOUT_ID):
                step.fields[_FINGERPRINT] = FieldChange(kind=Kind.TEXT, after=step.ref.removeprefix(ROW_WITHOUT_ID))
        return await self.connector.in_plant(lambda plant: self._refusals(plant, steps))

    def groundwork(self, steps: Sequence[Step]) -> list[Step]:
        named = (str(step.fields["asset_id"].after) for step in steps if "asset_id" in step.fields)
        return [step.model_copy(update={"arguments": dict(self._arguments)}) for step in self._assets.creates(named)]

    def _refusals(self, plant: Plant, steps: Sequence[Step]) -> dict[str, str]:
        """By the rules that the commit will apply."""
        before = plant.get_many(self.subject, (step.ref for step in steps if step.op == "update"))
        for name, target in (TRAITS[self.subject].references | {"id": self.subject}).items():
            plant.get_many(target, (str(step.fields[name].after) for step in steps if name in step.fields))
        refusals = {}
        for step in steps:
            try:
                changed: Row = {name: stored(name, new.kind, new.after) for name, new in step.fields.items()}
                row = before.get(step.ref, {}) | changed
                if changed.get("asset_id") in self._assets.new:
                    del changed["asset_id"]
                check_row(plant, self.subject, row, changed)
                if step.op == "update" and not self._file_has_states:
                    step.fields |= _implied_state(self.subject, row, changed)
            except Failure as failure:
                refusals[step.ref] = f"{failure.problem}: {failure.remedy}"
            else:
                if (row.get("completed_at") or "9") < (row.get("started_at") or ""):
                    step.notes.append("the work ends before it starts")
        return refusals


def _implied_state(table: str, row: Row, changed: Row) -> dict[str, FieldChange]:
    """A later copy of a file with no column for the state may show that work has ended, or an alarm has moved on."""
    if table == "work_orders" and changed.get("completed_at") and row.get("stage") in ACTIVE:
        return {"status": FieldChange(kind=Kind.TEXT, before=row["status"], after="closed")}
    if table == "alarms" and row.get("state") != "cleared" and alarm_state(row) not in ("active", row.get("state")):
        return {"state": FieldChange(kind=Kind.TEXT, before=row.get("state"), after=alarm_state(row))}
    return {}


async def extract(cmms: Cmms, table: str, wish: Wish) -> Extract:
    reader = cmms.reader(table)
    names = ["id", *(wish.select or (name for name in reader.shape.fields if name != _FINGERPRINT))]
    columns = {name: field.kind for name, field in map(reader.resolve, names)}
    where, order = reader.where(wish.where), reader.ordering(wish.order_by)

    def rows_with(ids: list[str], plant: Plant) -> dict[str, Row]:
        found = plant.rows(reader.table, Test("id", "in", ids), names=["revision", *columns])
        return {row["id"]: row for row in found}

    async def pages() -> AsyncIterator[Page]:
        """The ids come first, so that no row shifts between pages."""
        ids = await cmms.in_plant(
            lambda plant: [row["id"] for row in plant.rows(reader.table, where, order, names=["id"])]
        )
        for start in range(0, len(ids), _RECORDS_AT_ONCE):
            some = ids[start : start + _RECORDS_AT_ONCE]
            rows = await cmms.in_plant(partial(rows_with, some))
            records = [record_of(rows[row_id], columns) for row_id in some if row_id in rows]
            yield Page(records, len(ids), start + len(some) < len(ids))

    return Extract(columns, [name for name in columns if name in reader.shape.fields], cmms.time_zone, pages())
