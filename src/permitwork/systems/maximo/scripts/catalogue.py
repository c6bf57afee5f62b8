"""A site's active scripts and their inputs, as cached."""

import math
import re
import time
from functools import partial
from typing import TYPE_CHECKING, TypedDict

from permitwork.core.errors import Failure, printable
from permitwork.core.metadata import MetadataCache
from permitwork.core.policy import Policy
from permitwork.store.rows import Json
from permitwork.systems.maximo.scripts.manifest import INPUT_NAME, RESERVED_INPUTS, SCRIPT_NAME, TOOL_MARK
from permitwork.systems.maximo.sql.offering import SCRIPT_TOOL, limits_data

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_KEY = "script tools"
_STRUCTURES = ("mxapiautoscript", "mxscript")
_QUERY = {
    "oslc.where": "active=1",
    "oslc.select": "autoscript,description,aitool,autoscriptvars{*}",
    "oslc.orderBy": "+autoscript",
}
_UTILITIES = "MCPUTILS."  # They have tools, and gates, of their own.
_LONGEST_DESCRIPTION = 300


class SiteInput(TypedDict):
    name: str
    type: str  # Maximo's.
    description: str


class SiteScript(TypedDict):
    description: str
    is_marked: bool
    inputs: list[SiteInput]


async def cached_scripts(cache: MetadataCache) -> dict[str, SiteScript]:
    scripts: dict[str, SiteScript] = (await cache.among([_KEY])).get(_KEY, {})
    return scripts


async def refresh(maximo: "Maximo", max_age: float) -> None:
    if (await maximo.cache.times(_KEY)).get(_KEY, -math.inf) < time.time() - max_age:
        named = ((member.get("autoscript", ""), member) for member in await _members(maximo))
        scripts = {name: _described(member) for name, member in named if re.fullmatch(SCRIPT_NAME, name)}
        await maximo.cache.put({_KEY: scripts})


def may_offer(policy: Policy, name: str, script: SiteScript) -> bool:
    """Policy's word is final. Where it names no script and limits no data, the site's own mark is enough."""
    if name.startswith(_UTILITIES) or (name == SCRIPT_TOOL and limits_data(policy)):
        return False
    if name in policy.scripts | policy.read_only_scripts:
        return True
    is_unlimited = "scripts" not in policy.model_fields_set and not limits_data(policy)
    return is_unlimited and (script["is_marked"] or name == SCRIPT_TOOL)


async def _members(maximo: "Maximo") -> list[Json]:
    try:
        return await _members_of(maximo, _STRUCTURES[0])
    except Failure as failure:
        if failure.code != "unknown_structure":
            raise
        return await _members_of(maximo, _STRUCTURES[1])


async def _members_of(maximo: "Maximo", structure: str) -> list[Json]:
    from permitwork.systems.maximo.query.paging import Pager

    read = partial(maximo.client.get, f"os/{structure}")
    pager, members = Pager(maximo.client, lambda paging: read(_QUERY | paging), None), []
    while not pager.exhausted:
        members += await pager.take_page()
    return members


def _described(member: Json) -> SiteScript:
    variables = member.get("autoscriptvars") or ()
    inputs = [
        SiteInput(name=row["varname"], type=row.get("literaldatatype") or "ALN", description=_description(row))
        for row in variables
        if _is_input(row)
    ]
    is_marked = bool(member.get("aitool")) or any(row.get("varname") == TOOL_MARK for row in variables)
    return SiteScript(description=_description(member), is_marked=is_marked, inputs=inputs)


def _is_input(variable: Json) -> bool:
    """A literal with a value that cannot be overridden is one of the script's constants."""
    name = variable.get("varname", "")
    is_literal = variable.get("varbindingtype") == "LITERAL" and variable.get("vartype") in ("IN", "INOUT")
    is_open = bool(variable.get("allowoverride")) or not variable.get("varbindingvalue")
    return is_literal and is_open and bool(re.fullmatch(INPUT_NAME, name)) and name.lower() not in RESERVED_INPUTS


def _description(row: Json) -> str:
    return printable(str(row.get("description") or "")[:_LONGEST_DESCRIPTION])
