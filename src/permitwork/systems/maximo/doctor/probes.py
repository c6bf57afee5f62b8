"""Finds out how this Maximo behaves where IBM's documentation is silent. Permitwork works either way."""

import re
from collections.abc import AsyncIterator
from typing import Any

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure
from permitwork.core.records.values import Kind
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import MaximoError, listing
from permitwork.systems.maximo.connector import Maximo

_SIMPLE_TEXT = re.compile(r"[A-Za-z][A-Za-z0-9 -]*[A-Za-z0-9]")
_SAMPLE = 10
_FIELDS_TRIED = 8


class CannotTell(Exception):
    """The structure has no data that would show the difference."""


class Probes:
    def __init__(self, maximo: Maximo, structure: str) -> None:
        self._maximo = maximo
        self._structure = structure
        self._path = f"os/{structure.lower()}"
        self._sparse: str | None = None

    async def run(self) -> AsyncIterator[Finding]:
        probes = {
            "apimeta is a bare array": self._apimeta_is_array,
            "schemas inline their children": self._inlines_children,
            "a page past the end is an error": self._past_end_fails,
            "dates take an offset": self._takes_offsets,
            "= ignores case": self._equals_ignores_case,
            "_ in a value is a wildcard": self._underscore_is_wild,
            "a backslash escapes a quote": self._backslash_escapes,
            "!= keeps empty values": self._not_equal_keeps_nulls,
            "empty values sort last": self._nulls_sort_last,
            "an empty group has its key": self._null_group_has_key,
        }
        for question, probe in probes.items():
            try:
                answer = "yes" if await probe() else "no"
            except CannotTell:
                answer = f"cannot tell from {self._structure}"
            except Failure as failure:
                answer = f"cannot tell ({failure.problem})"
            yield Finding(Verdict.NOTE, "behaviour", f"{question}: {answer}")

    async def _get(self, params: dict[str, str]) -> Any:
        return await self._maximo.client.get(self._path, params)

    async def _count(self, where: str | None = None) -> int:
        reply = await self._get({"count": "1"} | ({"oslc.where": where} if where else {}))
        return int(reply["totalCount"])

    async def _first(self, name: str, params: dict[str, str], size: int = 1) -> list[Json]:
        return listing(await self._get({"oslc.select": name, "oslc.pageSize": str(size)} | params)).members

    async def _is_refused(self, params: dict[str, str]) -> bool:
        try:
            await self._get({"oslc.pageSize": "1"} | params)
        except MaximoError as error:
            if error.status >= 500:
                raise
            return True
        return False

    async def _names(self, kind: Kind) -> list[str]:
        """Searchable fields that may be empty, those with a list of values first."""
        fields = (await self._maximo.shape(self._structure)).fields.values()
        usable = [field for field in fields if field.kind is kind and field.searchable and not field.required]
        if not usable:
            raise CannotTell
        return [field.name for field in sorted(usable, key=lambda field: not field.has_list)][:_FIELDS_TRIED]

    async def _sparse_field(self) -> str:
        """One that is empty in some records and filled in others."""
        if self._sparse is None:
            total = await self._count()
            for name in await self._names(Kind.UPPER):
                if 0 < await self._count(f'{name}="*"') < total:
                    self._sparse = name
                    return name
            raise CannotTell
        return self._sparse

    async def _stored_text(self) -> tuple[str, str]:
        """A mixed-case field, and a value of it that holds nothing like syntax."""
        for name in await self._names(Kind.TEXT):
            for member in await self._first(name, {"oslc.where": f'{name}="*"'}, _SAMPLE):
                if _SIMPLE_TEXT.fullmatch(text := str(member.get(name, ""))):
                    return name, text
        raise CannotTell

    async def _apimeta_is_array(self) -> bool:
        return isinstance(await self._maximo.client.get("apimeta"), list)

    async def _inlines_children(self) -> bool:
        schema = await self._maximo.client.get(f"jsonschemas/{self._structure.lower()}", {"oslc.select": "*"})
        children = [one for one in schema["properties"].values() if one.get("type") == "array"]
        if not children:
            raise CannotTell
        return any("properties" in child.get("items", {}) for child in children)

    async def _past_end_fails(self) -> bool:
        return await self._is_refused({"pageno": str(await self._count() + 1000)})

    async def _takes_offsets(self) -> bool:
        name, *_ = await self._names(Kind.DATETIME)
        return not await self._is_refused({"oslc.where": f'{name}>="2000-01-01T00:00:00+01:00"'})

    async def _equals_ignores_case(self) -> bool:
        name, text = await self._stored_text()
        return await self._count(f'{name}="{text.swapcase()}"') > 0

    async def _underscore_is_wild(self) -> bool:
        name, text = await self._stored_text()
        return await self._count(f'{name}="{text[:-1]}_"') > 0

    async def _backslash_escapes(self) -> bool:
        name, *_ = await self._names(Kind.TEXT)
        return not await self._is_refused({"oslc.where": f'{name}="a\\"b"'})

    async def _not_equal_keeps_nulls(self) -> bool:
        name = await self._sparse_field()
        return await self._count(f'{name}!="Q0Q"') > await self._count(f'{name}="*"')

    async def _nulls_sort_last(self) -> bool:
        name = await self._sparse_field()
        return any(member.get(name) for member in await self._first(name, {"oslc.orderBy": f"+{name}"}))

    async def _null_group_has_key(self) -> bool:
        name = await self._sparse_field()
        groups = await self._get({"gbcols": f"{name},count.*", "oslc.where": f'{name}!="*"'})
        if not isinstance(groups, list) or not groups:
            raise CannotTell
        return name in groups[0]
