"""What schemas leave out: domains, same-as links and relationships, from Maximo's own data dictionary."""

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypedDict

from permitwork.core.errors import Failure
from permitwork.core.metadata import MetadataCache
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.client import Client, NotMaximo
from permitwork.systems.maximo.api.replies import MaximoError, unexpected
from permitwork.systems.maximo.metadata.names import is_name

OBJECT = "object "
SCRIPT = "MAXMCPMETADATA"

_STRUCTURES = ("mxobjectcfg", "mxapiobjectcfg")
_SELECT = (
    "objectname,description,extendsobject,maxattributecfg{attributename,domainid,sameasobject,sameasattribute},"
    "rel.maxrelationship{name,child,whereclause,cardinality}"
)
_DOMAIN_TABLES = ("synonymdomain", "alndomain", "numericdomain")
_HOUR = 3600


class Relationship(TypedDict):
    target: str
    where: str


class ObjectFacts(TypedDict):
    source: str
    description: str
    extends: str | None
    domains: dict[str, str]  # By attribute.
    same_as: dict[str, str]  # By attribute: OBJECT.attribute.
    relationships: dict[str, Relationship]


class _NoFacts(Exception):
    pass


def is_refusal(failure: Failure) -> bool:
    """Whether asking again would get the same answer. A bad key or a dead network says nothing of one structure."""
    if isinstance(failure, MaximoError):
        return failure.code != "auth_failed" and failure.status not in (429, 502, 503, 504)
    is_sign_in_page = isinstance(failure, NotMaximo) and failure.status == 200
    return failure.code == "unexpected_reply" and not is_sign_in_page


class Objects:
    def __init__(self, client: Client, cache: MetadataCache, own: Callable[[str], str]) -> None:
        """`own` makes a cache key this credential's own."""
        self._own = own
        self._client = client
        self._cache = cache
        self._refused_at: dict[str, float] = {}

    async def facts(self, name: str) -> ObjectFacts | None:
        """With the relationships that it inherits. None where this user can read no dictionary."""
        own = await self._own_facts(name)
        if own and own["extends"] and (base := await self._own_facts(own["extends"])):
            return own | {"relationships": base["relationships"] | own["relationships"]}
        return own

    async def _own_facts(self, name: str) -> ObjectFacts | None:
        async def fetch() -> ObjectFacts:
            if facts := (await self.fetch([name])).get(name):
                return facts
            raise _NoFacts  # Not to be cached: the rights may be granted at any time.

        with suppress(_NoFacts):
            known: ObjectFacts = await self._cache.get(self._own(OBJECT + name), fetch, lambda facts: facts)
            return known
        return None

    async def fetch(self, names: Sequence[str]) -> dict[str, ObjectFacts]:
        """Stock structures come first: they respect the user's rights, and the script has no same-as links."""
        names = list(filter(is_name, names))
        for source in (*_STRUCTURES, SCRIPT) if names else ():
            read = self._from_script if source == SCRIPT else self._from_structure
            if found := await self._unless_refused(source, read, names):
                return found
        return {}

    async def _unless_refused(
        self,
        source: str,
        read: Callable[[str, Sequence[str]], Awaitable[dict[str, ObjectFacts]]],
        names: Sequence[str],
    ) -> dict[str, ObjectFacts]:
        if self._refused_at.get(source, 0) < time.time() - _HOUR:
            try:
                return await read(source, names)
            except Failure as failure:
                if not is_refusal(failure):
                    raise
                self._refused_at[source] = time.time()
        return {}

    async def _from_structure(self, structure: str, names: Sequence[str]) -> dict[str, ObjectFacts]:
        where = "objectname in [" + ",".join(f'"{name}"' for name in names) + "]"
        params = {"oslc.where": where, "oslc.select": _SELECT, "oslc.pageSize": str(len(names))}
        members = (await self._client.list(f"os/{structure}", params)).members
        return {member["objectname"]: _facts_of_member(member) for member in members}

    async def _from_script(self, script: str, names: Sequence[str]) -> dict[str, ObjectFacts]:
        """The script's first version ignores the parameters, and answers with every object."""
        reply = await self._client.get(f"script/{script}", {"mode": "object", "objects": ",".join(names)})
        if not isinstance(reply, dict) or not isinstance(reply.get("objects"), dict):
            raise unexpected("a dictionary of objects")
        return {name: _facts_of_entry(entry) for name, entry in reply["objects"].items()}

    async def domain_values(self, domain: str) -> list[Json]:
        """Empty for a domain that is no list of values, such as a table's."""

        async def fetch() -> list[Json]:
            select = ",".join(f"{table}{{value,maxvalue,description,siteid}}" for table in _DOMAIN_TABLES)
            params = {"oslc.where": f'domainid="{domain}"', "oslc.select": select}
            members = (await self._client.list("os/mxapidomain", params)).members
            return [row for member in members for table in _DOMAIN_TABLES for row in member.get(table) or ()]

        return await self._cache.get(self._own(f"domain {domain}"), fetch, list, _HOUR) if is_name(domain) else []


def _facts_of_member(member: Json) -> ObjectFacts:
    attributes = {row["attributename"].lower(): row for row in member.get("maxattributecfg") or ()}
    return ObjectFacts(
        source="structures",
        description=member.get("description") or "",
        extends=member.get("extendsobject"),
        domains={name: row["domainid"] for name, row in attributes.items() if row.get("domainid")},
        same_as={
            name: f"{row['sameasobject']}.{row['sameasattribute'].lower()}"
            for name, row in attributes.items()
            if row.get("sameasobject") and row.get("sameasattribute")
        },
        relationships={
            row["name"]: Relationship(target=row["child"], where=row.get("whereclause") or "")
            for row in member.get("maxrelationship") or ()
        },
    )


def _facts_of_entry(entry: Json) -> ObjectFacts:
    return ObjectFacts(
        source=SCRIPT,
        description=entry.get("description") or "",
        extends=entry.get("extendsObject"),
        domains={row["name"].lower(): row["domainId"] for row in entry.get("attributes") or () if row.get("domainId")},
        same_as={},
        relationships={
            row["name"]: Relationship(target=row["target"], where=row.get("where") or "")
            for row in entry.get("relationships") or ()
        },
    )
