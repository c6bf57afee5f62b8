"""Asks Maximo which status can follow which. Sites add and rename statuses, so none is named here."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING

from permitwork.core.filters.tree import Condition, Op
from permitwork.core.records.record import Record
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import NEXT_STATUSES, Selection
from permitwork.systems.maximo.query.where import as_params

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

Statuses = list[Json]  # Each has `value` and `maxvalue`, the internal status that it is a synonym of.

_SAMPLES = 5
_REMEMBERED_SECONDS = 60


class Transitions:
    def __init__(self, maximo: "Maximo", structure: str) -> None:
        self._maximo = maximo
        self._structure = structure
        self._path = f"os/{structure.lower()}"

    async def of(self, record: Record) -> Statuses:
        """The valid next statuses. They cost no request where they were read with the record."""
        if NEXT_STATUSES in record.values:
            return _listed(json.loads(str(record.values[NEXT_STATUSES])))
        return await self._like(record)

    async def _like(self, record: Record) -> Statuses:
        """The next statuses of this record, or of one lately seen with its status and site."""

        async def fetch() -> Statuses:
            path = f"{self._path}/{record.ref}/getlist~status"
            return (await self._maximo.client.list(path, {"oslc.select": "*"})).members

        key = self._key("next statuses", record.values.get("status"), record.values.get("siteid"))
        return await self._maximo.cache.get(key, fetch, list, _REMEMBERED_SECONDS)

    async def after(self, status: str) -> Statuses | None:
        """Where records that have this status now can go. None if there are none to ask about."""

        async def fetch() -> list[Json]:
            selection = await Selection.of(self._maximo.dictionary, self._structure)
            has_it = Condition("status", Op.IN, (status,))
            criteria = Criteria(selection, self._maximo.policy, has_it, fields=selection.shape.fields)
            params = as_params(criteria.remote(case_is_known=True).clauses[0])
            params |= {"oslc.select": f"status,{NEXT_STATUSES}", "oslc.pageSize": str(_SAMPLES)}
            with suppress(MaximoError):  # Some objects cannot be filtered by status.
                members = (await self._maximo.client.list(self._path, params)).members
                return [member for member in members if member.get("status") == status]
            return []

        samples = await self._maximo.cache.get(self._key("statuses after", status), fetch, list, _REMEMBERED_SECONDS)
        return [choice for sample in samples for choice in _listed(sample.get(NEXT_STATUSES))] if samples else None

    def _key(self, *parts: object) -> str:
        return " ".join(map(str, (*parts, self._structure, self._maximo.connection.fingerprint)))


def _listed(by_internal_status: Json | None) -> Statuses:
    return [choice for synonyms in (by_internal_status or {}).values() for choice in synonyms]


def meant(asked: str, statuses: Statuses) -> str | None:
    """The status with that name, else the site's default synonym of that internal status, else one so described."""
    synonyms = _having(statuses, "maxvalue", asked)
    defaults = [status for status in synonyms if status.get("defaults", len(synonyms) == 1)]
    for found in (_having(statuses, "value", asked), defaults, _having(statuses, "description", asked)):
        if len(values := {str(status["value"]) for status in found}) == 1:
            return values.pop()
    return None


def names_of(value: object, domain: Statuses) -> set[str]:
    """All that a status may be called, in lower case."""
    own = _having(domain, "value", str(value))
    return {str(value).lower()} | _names(own)


def is_known(asked: str, domain: Statuses) -> bool:
    return asked.lower() in _names(domain)


def _names(statuses: Statuses) -> set[str]:
    return {str(one[key]).lower() for one in statuses for key in ("value", "maxvalue", "description") if one.get(key)}


def _having(statuses: Statuses, key: str, text: str) -> Statuses:
    return [status for status in statuses if str(status.get(key, "")).lower() == text.lower()]
