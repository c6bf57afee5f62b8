"""Warns of a value that a field's table, such as the assets or the people, does not offer."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.tree import Condition, Op
from permitwork.core.plans.guards import site_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Step
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Value
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import Listing
from permitwork.systems.maximo.metadata.lookups import naming_columns
from permitwork.systems.maximo.metadata.schemas import shape_of
from permitwork.systems.maximo.metadata.visibility import allows_related
from permitwork.systems.maximo.query.where import Compiler, as_params, is_plain

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_HOUR = 3600
_MOST_VALUES = 1000  # Of one field in one review.


@dataclass
class _Table:
    column: Field
    is_by_site: bool
    sites: dict[str, set[Value]] = field(default_factory=dict)  # Of each value that Maximo has been seen to offer.

    def offers(self, value: str, site: Value) -> bool:
        sites = self.sites.get(value.upper(), set())
        return bool(sites) and (site is None or not sites.isdisjoint((site, None)))


async def check_lookups(maximo: "Maximo", review: Review) -> None:
    users: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
    new_keys = {value for step in review.steps if step.op == "create" for value in step.keys.values()}
    for step in (step for step in review.steps if step.op in ("create", "update")):
        shape = review.shapes[step.subject]
        for name, change in step.fields.items():
            value, known = change.after, shape.fields.get(name)
            if known and known.has_list and isinstance(value, str) and is_plain(value) and value not in new_keys:
                users[step.subject, name].append(step)
    checks = (_check(maximo, review, name, steps) for (_, name), steps in users.items())
    for warnings in await asyncio.gather(*checks):
        for text, step in warnings:
            review.warn(text, step)


async def _check(maximo: "Maximo", review: Review, name: str, steps: list[Step]) -> list[tuple[str, Step]]:
    """Says nothing where it cannot tell, since Maximo has the last word."""
    structure, shape = steps[0].subject, review.shapes[steps[0].subject]
    with suppress(Failure):
        if await maximo.dictionary.choices(structure, name):
            return []  # The core checks a list that is known whole.
        address = f"os/{structure.lower()}/zombie/getlist~{name}"
        if (table := await _table(maximo, address, shape.fields[name])) is None:
            return []
        uses = [(str(step.fields[name].after), site_of(shape, step), step) for step in steps]
        in_doubt = list(dict.fromkeys(value for value, site, _ in uses if not table.offers(value, site)))
        asked = await _look_up(maximo, address, table, in_doubt[:_MOST_VALUES])
        return [
            (f"{name} {quoted(value, 40)} is not in its list{_at(table, site)}: see maximo_lookup_values", step)
            for value, site, step in uses
            if value in asked and not table.offers(value, site)
        ]
    return []


def _at(table: _Table, site: Value) -> str:
    return f" at {quoted(site, 40)}" if site and table.is_by_site else ""


async def _table(maximo: "Maximo", address: str, own: Field) -> _Table | None:
    """None unless it is certain which of its columns holds the value."""

    async def fetch() -> Json:
        sample = await maximo.client.list(address, {"oslc.select": "*", "addschema": "1", "oslc.pageSize": "1"})
        return (sample.members and sample.schema) or {}  # A list that depends on other fields may be empty.

    def build(schema: Json) -> _Table | None:
        table = shape_of(schema, maximo.policy)
        names = naming_columns(table, own)
        name = own.name if own.name in names else names[0] if len(names) == 1 else ""
        column = table.fields.get(name)
        if column and column.kind.is_text and column.searchable and allows_related(maximo.policy, table.object):
            return _Table(column, is_by_site="siteid" in table.keys and name != "siteid")
        return None

    return await maximo.cache.get(maximo.dictionary.own(f"list table {address}"), fetch, build, _HOUR)


async def _look_up(maximo: "Maximo", address: str, table: _Table, values: list[str]) -> set[str]:
    """Notes which of the values Maximo offers. Gives those that it has answered for in full."""
    name = table.column.name
    compiler = Compiler({name: table.column}, remote_name=str, case_is_known=True)
    params = {"oslc.select": f"{name},siteid", "oslc.pageSize": str(maximo.client.largest_page)}
    clauses = compiler.compile(Condition(name, Op.IN, tuple(values))).clauses
    pages: list[Listing] = await asyncio.gather(*(maximo.client.list(address, params | as_params(c)) for c in clauses))
    for row in (row for page in pages for row in page.members if maximo.policy.allows_site(row.get("siteid"))):
        table.sites.setdefault(str(row.get(name)).upper(), set()).add(row.get("siteid") if table.is_by_site else None)
    return set() if any(page.has_next for page in pages) else set(values)
