"""A site's scripts as the tools `script_<name>`."""

import math
import re
from typing import TYPE_CHECKING, Any, cast

from pydantic import Field, create_model

from permitwork.core.call import Call
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Tool
from permitwork.core.tools.site import SiteToolSource
from permitwork.systems.maximo.sql.offering import SCRIPT_TOOL
from permitwork.systems.maximo.tools.actions import SCRIPTS
from permitwork.systems.maximo.tools.common import maximo_of
from permitwork.systems.maximo.tools.sql import ONLY_READS, Reason

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.maximo.connector import Maximo
    from permitwork.systems.maximo.scripts.catalogue import SiteScript

_TYPES = {"INTEGER": int, "SMALLINT": int, "BIGINT": int, "DECIMAL": float, "FLOAT": float, "YORN": bool}


def _wants_every_marked(runtime: "Runtime") -> bool:
    """The core profile has a budget, so there a script is listed only when policy names it."""
    settings = runtime.settings
    return SCRIPTS.name in settings.toolsets if settings.toolsets else settings.profile == "full"


def _named(runtime: "Runtime") -> frozenset[str]:
    return frozenset() if runtime.settings.toolsets else runtime.policy.scripts | runtime.policy.read_only_scripts


async def _find(runtime: "Runtime", max_age: float) -> list[Tool]:
    from permitwork.systems.maximo.scripts import catalogue

    maximo, policy = cast("Maximo", runtime.connector("maximo")), runtime.policy
    if max_age < math.inf:
        await catalogue.refresh(maximo, max_age)
    return [
        _SQL_TOOL if name == SCRIPT_TOOL else _tool_for(name, script, only_reads=name in policy.read_only_scripts)
        for name, script in (await catalogue.cached_scripts(maximo.cache)).items()
        if catalogue.may_offer(policy, name, script) and (_wants_every_marked(runtime) or name in _named(runtime))
    ]


def _tool_for(name: str, script: "SiteScript", *, only_reads: bool) -> Tool:
    async def handler(call: Call, args: Arguments) -> Result:
        from permitwork.systems.maximo.scripts import calling

        maximo, inputs = maximo_of(call), args.model_dump(by_alias=True, exclude_none=True)
        await calling.check_offered(maximo, name)
        return await (calling.call_reading if only_reads else calling.call_writing)(call, maximo, name, inputs)

    fields: dict[str, Any] = {
        f"input{number}": (
            _TYPES.get(one["type"], str) | None,
            Field(None, alias=one["name"], description=one["description"]),
        )
        for number, one in enumerate(script["inputs"])
    }
    description = script["description"] or f"Run the script {name}."
    return Tool(
        "script_" + re.sub(r"\W", "_", name.lower()),
        description if only_reads else f"{description} (Runs once approved.)",
        create_model("Inputs", __base__=Arguments, **fields),
        SCRIPTS,
        Effect.READ if only_reads else Effect.COMMIT,
        handler,
    )


class Query(Arguments):
    query: str
    reason: Reason | None = None


async def _run_query(call: Call, args: Query) -> Result:
    from permitwork.systems.maximo.scripts.calling import check_offered
    from permitwork.systems.maximo.sql.running import run_sql

    await check_offered(maximo_of(call), SCRIPT_TOOL)
    return await run_sql(call, maximo_of(call), SCRIPT_TOOL, args.query, args.reason)


_SQL_TOOL = Tool(
    "script_runsqlquery",
    "Run one read-only SQL SELECT (200 rows at most). A person approves every call, and reads the reason.",
    Query,
    SCRIPTS,
    Effect.STAGE,
    _run_query,
    hints=ONLY_READS,
)

SCRIPT_TOOLS = SiteToolSource(lambda runtime: _wants_every_marked(runtime) or bool(_named(runtime)), _find)
