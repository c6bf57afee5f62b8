"""The types that one account can see, in one language. Each part is fetched on first use and cached."""

from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from permitwork.core.errors import Failure, UnknownName, printable
from permitwork.core.policy import forbidden
from permitwork.core.system import Services
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import BadReply, Client, path_of
from permitwork.systems.openpages.schema.fields import currency_in
from permitwork.systems.openpages.schema.types import (
    LOOK_IT_UP,
    ObjectType,
    TypeEntry,
    ambiguous,
    best_matches,
    type_from,
)
from permitwork.systems.openpages.schema.users import read_logins
from permitwork.systems.openpages.settings import OpenPagesSettings

T = TypeVar("T")

_ENGLISH_STOCK_LABELS = frozenset(("Business Entity", "Process", "Risk", "Control", "Issue", "Action Item"))


class Relatives(NamedTuple):
    """The names of the types that may be directly above and below one."""

    parents: list[str]
    children: list[str]


class Catalogue:
    def __init__(
        self, client: Client, site: OpenPagesSettings, services: Services, language: str | None = None
    ) -> None:
        self._client = client
        self._site = site
        self._services = services
        self._policy = services.policy
        self._language = language or site.language

    def in_language(self, language: str | None) -> "Catalogue":
        """Labels in the default language are still understood."""
        return Catalogue(self._client, self._site, self._services, language)

    async def language_used(self) -> str:
        """OpenPages does not say, and may follow the account's language whatever it is asked for."""
        entries = await self._all()
        if any(len(entry.labels) > 1 for entry in entries):
            return self._language
        return "en" if any(entry.label in _ENGLISH_STOCK_LABELS for entry in entries) else "the account's"

    async def entries(self) -> list[TypeEntry]:
        return [entry for entry in await self._all() if self._policy.allows_structure(entry.name)]

    async def entry_with_id(self, type_id: object) -> TypeEntry | None:
        """None for a type that policy keeps from us."""
        return next((entry for entry in await self.entries() if str(type_id) in (entry.id, entry.name)), None)

    async def like(self, name: str) -> list[TypeEntry]:
        spellings = (lambda one: [one.name], lambda one: one.labels, lambda one: one.plurals)
        return best_matches(name.strip().removeprefix("[").removesuffix("]"), await self._all(), *spellings)

    async def named(self, name: str) -> ObjectType:
        found = await self.like(name)
        if len(found) > 1:
            raise ambiguous(name, (f"[{entry.name}]" for entry in found))
        if not found:
            known = [printable(text) for entry in await self.entries() for text in (entry.name, entry.label)]
            raise UnknownName("unknown_type", "OpenPages has no type", name, known, LOOK_IT_UP)
        return await self.type(found[0].name)

    async def type(self, name: str) -> ObjectType:
        self._policy.check_structure(name)
        return await self._cached(
            path_of("types", name),
            "field_definitions",
            lambda asked, default: type_from(asked, default, self._policy, self._site.time_zone),
            {"include_field_definitions": "true"},
        )

    async def type_with_id(self, type_id: object) -> ObjectType:
        if entry := await self.entry_with_id(type_id):
            return await self.type(entry.name)
        raise forbidden("objects of that type", self._policy.structures)

    async def relatives(self, name: str) -> Relatives:
        def build(document: Json, _: Json) -> Relatives:
            relatives = Relatives([], [])
            for one in document["associations"]:
                if one["is_enabled"] and self._policy.allows_structure(one["name"]):
                    side = relatives.parents if one["relationship"] == "Parent" else relatives.children
                    side.append(one["name"])
            return relatives

        return await self.in_language(None)._cached(path_of("types", name, "associations"), "associations", build)

    async def workflows(self, name: str) -> list[Json]:
        def build(document: Json, _: Json) -> list[Json]:
            return [one for one in document["definitions"] if one.get("type_definition_name", name) == name]

        params = {"object_type": name, "include_activities": "true"}
        return await self._cached("workflows/definitions", "definitions", build, params)

    async def logins(self) -> dict[str, str]:
        """By user id. An answer can do without them."""
        try:
            return await self._remembered("logins", lambda: read_logins(self._client), dict)
        except Failure:
            return {}

    async def currency(self, kind: ObjectType) -> str | None:
        """The base currency. No part of the schema names it, but a stored amount may."""

        async def fetch() -> list[str | None]:
            for name in (one.name for one in kind.columns.values() if one.is_amount and not one.computed):
                statement = f"SELECT [{name}] FROM [{kind.object}] WHERE [{name}] IS NOT NULL"
                try:
                    rows, _ = await self._client.query(statement, 0, 1, ignore_case=False)
                except BadReply as refusal:
                    if refusal.status != 400:
                        raise
                    break
                if rows:
                    return [currency_in(rows[0][0], "base")]
            return [None]

        return await self._remembered(f"currency {kind.object}", fetch, lambda found: found[0]) or self._site.currency

    async def _all(self) -> list[TypeEntry]:
        def build(asked: Json, default: Json) -> list[TypeEntry]:
            others = {one["name"]: one for one in default["types"]}
            return [TypeEntry.of(one, others.get(one["name"], {})) for one in asked["types"]]

        self._policy.check_reading()
        return await self._cached("types", "types", build)

    async def _cached(self, path: str, key: str, build: Callable[[Json, Json], T], params: Json | None = None) -> T:
        """`build` takes the reply in our language and in the default one."""
        languages = list(dict.fromkeys((self._language, self._site.language)))

        async def fetch() -> list[Any]:
            return [await self._client.get(path, key, params, language) for language in languages]

        name = " ".join([*languages, path, *(params or {}).values()])
        return await self._remembered(name, fetch, lambda replies: build(replies[0], replies[-1]))

    async def _remembered(self, name: str, fetch: Callable[[], Awaitable[Any]], build: Callable[[Any], T]) -> T:
        """For each account apart, since labels and rights depend on it."""
        return await self._services.cache.get(f"{self._services.connection.fingerprint} {name}", fetch, build)
