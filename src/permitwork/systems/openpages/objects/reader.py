"""Reads objects by id or name. Values come by query, so that a page of objects costs one request."""

import asyncio
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.tree import Op
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value, comparable
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import BadReply, Client, path_of
from permitwork.systems.openpages.query.fetching import Fetcher, Reading
from permitwork.systems.openpages.query.statement import LONGEST_LIST
from permitwork.systems.openpages.query.terms import Table, Test
from permitwork.systems.openpages.schema.catalogue import Catalogue
from permitwork.systems.openpages.schema.fields import ID, MODIFIED, NAME
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT, ObjectType

_ID = re.compile(r"(?:https?://\S+/task-view/)?([0-9]{1,18})|.*\(([0-9]{1,18})\)", re.S)


class Found(NamedTuple):
    type: ObjectType
    record: Record

    @property
    def title(self) -> str:
        """As an approver reads it. `id_in` reads it back."""
        return f"{self.type.object}/{self.record.label}"


class Link(NamedTuple):
    role: str  # Of the other object: parent or child.
    id: str
    type_id: str | None


def id_in(text: str) -> str | None:
    """From an id, a link to the object's page, or a label of ours."""
    found = _ID.fullmatch(text.strip())
    return found and str(int(found[1] or found[2]))


def stamp_of(modified: Value) -> str | None:
    """The same whichever zone the time was given in."""
    return None if modified is None else str(comparable(Kind.DATETIME, modified))


def not_found(text: str) -> Failure:
    remedy = "give a Resource ID, Type/Name, or wsId and a row number such as #1"
    return Failure("record_not_found", f"OpenPages has no object {quoted(text, 80)}", remedy)


class Reader:
    def __init__(self, client: Client, catalogue: Catalogue, most_rows: int) -> None:
        self._client = client
        self._catalogue = catalogue
        self._most_rows = most_rows

    async def by_refs(self, kind: ObjectType, refs: Collection[str], fields: Collection[str] = ()) -> dict[str, Record]:
        """A ref that is no id is taken for a name."""
        ids = [int(ref) for ref in refs if ref == id_in(ref)]
        found = {record.ref: record for record in await self.where(kind, ID, ids, fields)}
        names = [ref for ref in refs if ref != id_in(ref)]
        by_name: dict[str, list[Record]] = {}
        for record in await self.where(kind, NAME, names, fields):
            by_name.setdefault(str(record.values[NAME]).lower(), []).append(record)
        for name in (name for name in names if name.lower() in by_name):
            first, *others = by_name[name.lower()]
            if others:
                problem = f"{len(others) + 1} {kind.object} objects are named {quoted(name, 60)}"
                raise Failure(
                    "ambiguous_name", problem, f"give one's id: {', '.join(r.ref for r in (first, *others[:9]))}"
                )
            found[name] = first
        return found

    async def where(
        self, kind: ObjectType, name: str, values: Sequence[Value], fields: Collection[str]
    ) -> list[Record]:
        if name not in kind.columns:
            return []
        table = Table(0, kind)
        columns = {one: table.column(one) for one in sorted({NAME, MODIFIED, *fields}) if one in kind.columns}
        fetcher, records = Fetcher(self._client, self._most_rows), []
        for start in range(0, len(values), LONGEST_LIST - 1):
            among = Test.that(table.column(name), Op.IN, *values[start : start + LONGEST_LIST - 1])
            for row in await fetcher.all(Reading([table], list(columns.values()), among)):
                own, ref = {one: term.of(row) for one, term in columns.items()}, str(table.id.of(row))
                label = f"{own[NAME]} ({ref})" if NAME in own else f"({ref})"
                records.append(Record(ref, label, stamp_of(own.get(MODIFIED)), values=own))
        if PRIMARY_PARENT in fields:
            await self._add_parents(records)
        return records

    async def cells(self, type_name: str, name: str, ids: Sequence[str]) -> dict[str, Json]:
        """One field as OpenPages spells it, by the object's id."""
        cells: dict[str, Json] = {}
        for start in range(0, len(ids), LONGEST_LIST):
            listed = ", ".join(str(int(one)) for one in ids[start : start + LONGEST_LIST])
            statement = f"SELECT [{ID}], [{name}] FROM [{type_name}] WHERE [{ID}] IN ({listed})"
            rows, _ = await self._client.query(statement, 0, LONGEST_LIST, ignore_case=False)
            cells |= {str(own_id["value"]): cell for own_id, cell in rows}
        return cells

    async def _add_parents(self, records: list[Record]) -> None:
        contents = await asyncio.gather(*(self.content(record.ref) for record in records))
        parents = [str((content or {}).get("primary_parent_id") or "") for content in contents]
        titles: dict[str, str] = {}
        for parent in set(filter(None, parents)):
            content = await self.content(parent)
            is_visible = content and await self._catalogue.entry_with_id(content["type_definition_id"])
            titles[parent] = (await self.find(parent)).title if is_visible else f"({parent})"
        for record, parent in zip(records, parents, strict=True):
            record.values[PRIMARY_PARENT] = titles.get(parent)

    async def content(self, object_id: str) -> Json | None:
        """Policy has not seen it yet."""
        try:
            return await self._client.get(path_of("contents", object_id), "type_definition_id")
        except BadReply as reply:
            if reply.status == 404 and reply.is_own:
                return None
            raise

    async def find(self, text: str, kind: ObjectType | None = None) -> Found:
        """By id, link, title or `Type/Name`. Where the type is known, a name is enough."""
        text = text.strip()
        found = await self._with_id(text) if id_in(text) else None
        type_name, slash, name = text.partition("/")
        if not found and slash and await self._catalogue.like(type_name):
            found = await self._named(await self._catalogue.named(type_name), name)
        if not found and kind:
            found = await self._named(kind, text)
        if not found:
            raise not_found(text)
        return found

    async def _with_id(self, text: str) -> Found | None:
        """A name may end in a number in brackets too, so a title counts only if all of it fits."""
        object_id, is_title = str(id_in(text)), text.endswith(")")
        content = await self.content(object_id)
        if content is None or (is_title and not await self._catalogue.entry_with_id(content["type_definition_id"])):
            return None
        found = await self._named(await self._catalogue.type_with_id(content["type_definition_id"]), object_id)
        return found if found and (not is_title or text in (found.title, found.record.label)) else None

    async def _named(self, kind: ObjectType, ref: str) -> Found | None:
        record = (await self.by_refs(kind, [ref])).get(ref)
        return Found(kind, record) if record else None

    async def links(self, object_id: str) -> list[Link]:
        reply = await self._client.get(path_of("contents", object_id, "associations"), "associations")
        return [
            Link(one["type"].lower(), str(one["id"]), one.get("type_definition_id")) for one in reply["associations"]
        ]
