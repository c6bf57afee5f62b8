"""The values that Maximo offers for a field: a domain's, or the rows of another table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.results import Table, compact_json, given
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import Listing, MaximoError
from permitwork.systems.maximo.metadata.schemas import shape_of
from permitwork.systems.maximo.metadata.visibility import is_secret

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_MOST_ROWS = 1000
_PAGE = 200
_DOMAIN_OBJECTS = ("SYNONYMDOMAIN", "ALNDOMAIN", "NUMERICDOMAIN")
_DOMAIN_COLUMNS = ("value", "description", "maxvalue", "siteid")
_DESCRIBING = ("description", "displayname", "name", "wtypedesc", "status", "siteid")
_SCOPES = ("orgid", "itemsetid", "companysetid", "siteid")


@dataclass
class Lookup:
    maximo: "Maximo"
    structure: str
    attribute: str  # A child's is written `child.attribute`.
    ref: str | None  # Of a record that has been read, and so lies within policy's sites.
    search: str
    setup: Mapping[str, Value]

    async def answer(self) -> tuple[dict[str, Any], Table]:
        *path, name = self.attribute.split(".")
        _, shape = (await self.maximo.shape(self.structure, [tuple(path)])).descend(path)
        field = shape.field_named(name)
        if path:
            return self._answer(await self._of_child(shape, field), _DOMAIN_COLUMNS, is_whole=True)
        context = self.ref or ("newmbo" if self.setup else "zombie")
        address = f"os/{self.structure.lower()}/{context}/getlist~{field.name}"
        params = given(setupdata=self.setup and compact_json(self._setup_data(shape)))
        sample = await self._sample(address, params, field)
        if not sample.members:
            return {"total": 0, "hint": "Maximo offers no values here; the field may be free text"}, Table((), [])
        columns, searched = self._columns(sample, field)
        params |= {"oslc.select": ",".join(dict.fromkeys((*columns, "siteid")))} | self._narrowing(searched)
        rows, is_whole = await self._rows(address, params)
        return self._answer(rows, columns, is_whole)

    def _setup_data(self, shape: Shape) -> dict[str, Value]:
        fields = [(shape.field_named(name), value) for name, value in self.setup.items()]
        for field, value in fields:
            if field.names_site:
                self.maximo.policy.check_site(value)
        return {field.name: value for field, value in fields}

    async def _sample(self, address: str, params: Json, field: Field) -> Listing:
        """One whole row, for the schema that says which table the values come from."""
        try:
            return await self.maximo.client.list(
                address, params | {"oslc.select": "*", "addschema": "1", "oslc.pageSize": "1"}
            )
        except MaximoError as error:
            if field.has_list or error.code != "maximo_error":
                raise
            problem = f"{field.name} has no list of values ({error.problem})"
            raise Failure("no_lookup", problem, "give it any value of its type") from None

    def _columns(self, sample: Listing, field: Field) -> tuple[tuple[str, ...], list[str]]:
        """Those to show, and those that Maximo is to search. A domain is short, so it is searched here."""
        policy = self.maximo.policy
        table = shape_of(sample.schema or {}, policy)
        if table.object in _DOMAIN_OBJECTS or (not table.object and "value" in sample.members[0]):
            return _DOMAIN_COLUMNS, []
        policy.check_related_object(table.object or field.name)
        held = table.fields or sample.members[0]
        keys = naming_columns(table, field)
        wanted = dict.fromkeys((*keys, *(name for name in table.keys if name in _SCOPES), *_DESCRIBING))
        columns = tuple(name for name in wanted if name in held and not is_secret(policy, table.object, name))
        text = (one for name in columns if (one := table.fields.get(name)) and one.kind.is_text and one.searchable)
        return columns, [one.name for one in text if one.name in keys or one.name not in (*_SCOPES, "status")]

    def _narrowing(self, columns: list[str]) -> dict[str, str]:
        """Maximo is asked for a superset, by the longest plain word: how it reads other characters is unverified."""
        word = max(re.findall(r"[^\W_]+", self.search), key=len, default="")
        if not word or not columns:
            return {}
        return {"oslc.where": " and ".join(f'{name}="%{word}%"' for name in columns), "opmodeor": "1"}

    async def _rows(self, address: str, params: Json) -> tuple[list[Json], bool]:
        rows: list[Json] = []
        size = min(_PAGE, self.maximo.client.largest_page)
        for number in range(1, _MOST_ROWS // size + 1):
            page = await self.maximo.client.list(address, params | {"oslc.pageSize": str(size), "pageno": str(number)})
            rows += page.members
            if not page.has_next:
                return rows, True
        return rows, False

    async def _of_child(self, shape: Shape, field: Field) -> list[Json]:
        """Maximo gives a child's lookup only for a row that is saved, so its domain is read instead."""
        objects = self.maximo.dictionary.objects
        facts = await objects.facts(shape.object)
        if facts and (values := await objects.domain_values(facts["domains"].get(field.name, ""))):
            return values
        remedy = f"use a structure whose main object is {shape.object}, or query the table that the values come from"
        raise Failure("no_lookup", f"no value list can be read for {shape.object}.{field.name}", remedy)

    def _answer(self, members: list[Json], columns: tuple[str, ...], is_whole: bool) -> tuple[dict[str, Any], Table]:
        policy = self.maximo.policy
        allowed = [member for member in members if policy.allows_site(member.get("siteid"))]
        shown = [name for name in columns if not policy.hides("", name) and _says_something(name, allowed)]
        rows = list(dict.fromkeys(tuple(member.get(name) for name in shown) for member in allowed))
        words = self.search.casefold().split()
        rows = [row for row in rows if all(word in " ".join(map(str, filter(None, row))).casefold() for word in words)]
        cut = f"only Maximo's first {_MOST_ROWS:,} values were read; narrow them with search"
        return {"total": len(rows)} if is_whole else {"partial": cut}, Table(shown, rows)


def naming_columns(table: Shape, field: Field) -> list[str]:
    """Its keys but the scope. A table keyed by a serial id holds the value under its own name or the field's."""
    natural = [name for name in table.keys if name != table.unique_id or not field.kind.is_text]
    keys = [name for name in natural if name not in _SCOPES or name == field.name] or natural
    return keys or [table.object.lower() if table.object.lower() in table.fields else field.name]


def _says_something(column: str, members: list[Json]) -> bool:
    if column == "maxvalue":
        return any(member.get("maxvalue", member.get("value")) != member.get("value") for member in members)
    return any(member.get(column) is not None for member in members)
