"""Fetches and caches metadata, one structure at a time, as it is needed."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any
from urllib.parse import unquote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.metadata import MetadataCache
from permitwork.core.policy import Policy
from permitwork.core.records.shapes import ChildPath, Shape
from permitwork.store.rows import PERSONAL, Json
from permitwork.systems.maximo.api.client import Client
from permitwork.systems.maximo.api.links import id_in
from permitwork.systems.maximo.api.replies import MaximoError, unexpected
from permitwork.systems.maximo.metadata.names import is_name
from permitwork.systems.maximo.metadata.objects import Objects, is_refusal
from permitwork.systems.maximo.metadata.outlines import Place, outline_schema
from permitwork.systems.maximo.metadata.schemas import fill, shape_of
from permitwork.systems.maximo.metadata.stock import usual_structures

_SAME_EVERYWHERE = ("worktype",)
_LONGEST_LIST = 200
_HOUR = 3600


@dataclass(frozen=True, slots=True)
class Structure:
    name: str
    description: str


class Dictionary:
    def __init__(self, client: Client, cache: MetadataCache, policy: Policy, user: str) -> None:
        """`user` tells apart what differs from one credential to the next."""
        self.client = client
        self._cache = cache
        self._policy = policy
        self._user = user
        self.is_personal = user.startswith(PERSONAL)
        self.objects = Objects(client, cache, self.own)

    def own(self, key: str) -> str:
        """For what Maximo answers by its user's rights. A caller's own credential shares that with no other."""
        return f"{key} {self._user}" if self.is_personal else key

    async def shape(self, structure: str, children: Iterable[ChildPath] = ()) -> Shape:
        self._policy.check_structure(structure)
        try:
            root = await self._cache.get(
                f"schema {structure}",
                lambda: self._schema(Place(structure)),
                lambda schema: shape_of(schema, self._policy),
            )
            await self.check_grant(structure)
        except MaximoError as error:
            if error.status == 500 and structure.startswith("DM"):
                remedy = "DM structures work only once the property mxe.oslc.validusewith includes MIGRATIONMGR"
                raise Failure("not_authorised", error.problem, remedy) from None
            if error.code != "unknown_structure":
                raise
            raise await self._unknown_structure(structure, error) from None
        await asyncio.gather(*(self._fill_in(structure, root, path) for path in children))
        return root

    async def check_grant(self, structure: str) -> None:
        """All callers share the schemas, so each credential must have been given one by Maximo within the day."""

        async def fetch() -> bool:
            return bool(await self.client.get(f"jsonschemas/{structure.lower()}"))

        await self._cache.get(self._grant(structure), fetch, bool)

    def _grant(self, structure: str) -> str:
        return f"grant {structure} {self._user}"

    async def fetch_schema(self, place: Place) -> Json:
        """Straight from Maximo, and not kept."""
        params = {} if place.path else {"oslc.select": "*"}
        schema = await self.client.get(f"jsonschemas/{place.address.lower()}", params)
        if not isinstance(schema, dict) or not schema.get("properties"):
            raise unexpected("a schema")
        return schema

    async def _schema(self, place: Place) -> Json:
        """Search learns of every schema that is fetched, and so of fields that are newer than the sync."""
        schema = await self.fetch_schema(place)
        documents, _ = outline_schema(place, schema)
        await self._cache.put(documents if place.path else documents | {self._grant(place.structure): True})
        return schema

    async def _fill_in(self, structure: str, parent: Shape, path: ChildPath) -> None:
        place = Place(structure, (), (parent.object,))
        for name in path:
            key, child = parent.child_named(name)
            place = place.child(key, child.object)
            if not child.fields:
                schema = await self._child_schema(place)
                if not child.fields:
                    fill(child, schema, self._policy, parent)
            parent = child

    async def _child_schema(self, place: Place) -> Json:
        return await self._cache.get(f"schema {place.address}", lambda: self._schema(place), dict)

    async def _unknown_structure(self, structure: str, error: MaximoError) -> Failure:
        known = []
        with suppress(Failure):
            known = [listed.name for listed in await self.structures()]
        known = [name for name in usual_structures(structure) if name in known] or known  # It may be an object's name.
        owner = f"{error.problem} This Maximo has no structure"
        return UnknownName("unknown_structure", owner, structure, known, "search with maximo://os/search/{words}")

    async def related(self, structure: str, relations: Sequence[str]) -> Shape | None:
        """The object at the end of a chain of relationships. Maximo describes it in the schema of a query."""

        async def fetch() -> Json:
            select = "".join(f"rel.{name}{{" for name in relations) + "*" + "}" * len(relations)
            params = {"oslc.select": select, "addschema": "1", "oslc.pageSize": "1"}
            try:
                found: Json = (await self.client.list(f"os/{structure.lower()}", params)).schema or {}
            except MaximoError as error:
                if error.reason != "BMXAA4187E":
                    raise
                return {}
            for name in relations:
                found = (found.get("items") or found).get("properties", {}).get(name) or {}
            return found

        def build(found: Json) -> Shape | None:
            if not (described := found.get("items") or {}).get("properties"):
                return None
            shape = shape_of(described, self._policy, found.get("objectName") or relations[-1].upper())
            shape.relation, shape.children = relations[-1], {}
            return shape

        shape = await self._cache.get(f"related {structure} {'.'.join(relations)}", fetch, build)
        if shape:
            self._policy.check_related_object(shape.object)
        return shape

    def hides_rows(self, owner: Shape, related: Shape) -> bool:
        """A child that policy hides is hidden whichever relationship leads to it."""
        return self._policy.hides(owner.object, related.object)

    async def structures(self) -> list[Structure]:
        def build(document: Any) -> list[Structure]:
            entries = document.get("member", []) if isinstance(document, dict) else document
            listed = (
                Structure((entry.get("osName") or id_in(entry["href"])).upper(), _description(entry))
                for entry in entries
            )
            return [structure for structure in listed if self._policy.allows_structure(structure.name)]

        return await self._cache.get(self.own("structures"), lambda: self.client.get("apimeta"), build)

    async def every_structure(self) -> list[str]:
        """With the custom ones that apimeta leaves out, where this user may read the structures' own table."""
        reading_table = self._cache.get(self.own("defined"), self._defined, list)
        listed, defined = await asyncio.gather(self.structures(), reading_table)
        names = {*(structure.name for structure in listed), *filter(self._policy.allows_structure, defined)}
        return sorted(filter(is_name, names))

    async def _defined(self) -> list[str]:
        params = {"oslc.select": "intobjectname,usewith", "internalvalues": "1"}
        try:
            members = (await self.client.list("os/mxapiintobject", params)).members
        except Failure as failure:
            if not is_refusal(failure):
                raise
            return []
        return [member["intobjectname"] for member in members if _may_serve_this_api(member)]

    async def saved_queries(self, structure: str) -> dict[str, list[str]]:
        """Each one's name, with the parameters that its link shows."""

        def build(detail: Json) -> dict[str, list[str]]:
            queries = (detail.get("queryCapability") or [])[1:]  # The first is the unfiltered collection.
            return {query["name"]: re.findall(r"sqp:(\w+)=", unquote(query.get("href", ""))) for query in queries}

        path = f"apimeta/{structure.lower()}"
        return await self._cache.get(f"{path} {self._user}", lambda: self.client.get(path), build, _HOUR)

    async def choices(self, structure: str, field: str) -> list[Json] | None:
        """The values of a field's domain, or of a small table such as work types. None if that is not all of them."""

        async def fetch() -> list[Json]:
            size = min(_LONGEST_LIST, self.client.largest_page)
            params = {"oslc.select": f"value,maxvalue,description,{field}", "oslc.pageSize": str(size)}
            found = await self.client.list(f"os/{structure.lower()}/zombie/getlist~{field}", params)
            # What other tables offer depends on the record's site, which a list without a record does not know.
            own_name = field if field in _SAME_EVERYWHERE else "value"
            members = [member | {"value": member.get("value", member.get(own_name))} for member in found.members]
            return members if all(member["value"] is not None for member in members) and not found.has_next else []

        return await self._cache.get(self.own(f"list {structure} {field}"), fetch, list, _HOUR) or None

    async def user(self) -> Json:
        async def fetch() -> Json:
            profile = await self.client.get("whoami")
            if not isinstance(profile, dict):
                raise unexpected("a user's profile")
            return {name.lower(): value for name, value in profile.items() if value and isinstance(value, str)}

        return await self._cache.get(f"whoami {self._user}", fetch, dict, _HOUR)

    async def zone(self) -> tzinfo:
        profile = await self.user()
        for name in filter(None, map(profile.get, ("timezone", "systimezone"))):
            with suppress(ZoneInfoNotFoundError, ValueError):
                return ZoneInfo(name)
        return UTC


def _may_serve_this_api(structure: Json) -> bool:
    """Migration Manager's structures are listed by apimeta where they work. Elsewhere their schemas fail slowly."""
    use = structure.get("usewith_maxvalue") or structure.get("usewith")  # The latter may be translated.
    return use != "MIGRATIONMGR" and not structure.get("intobjectname", "DM").startswith("DM")


def _description(entry: Json) -> str:
    return str(entry.get("description") or entry.get("title") or "")
