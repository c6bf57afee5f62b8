"""Whether this Maximo serves Migration Manager's structures."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import TYPE_CHECKING

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure
from permitwork.core.metadata import fetched_since
from permitwork.store.rows import Json
from permitwork.systems.maximo.copilot import installing
from permitwork.systems.maximo.copilot.properties import VALID_USE_WITH, value_in_force

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_MIGRATION = "MIGRATIONMGR"


async def readiness(maximo: "Maximo") -> Json:
    uses = None
    with suppress(Failure):  # Not every user may read properties, and the structures settle it anyway.
        uses = await value_in_force(maximo, VALID_USE_WITH)
    with fetched_since(time.time()):
        served = [one.name for one in await maximo.dictionary.structures() if one.name.startswith("DM")]
    is_allowed = uses is None or _MIGRATION in uses.upper()
    facts: Json = {"ready": is_allowed and bool(served), "dmStructures": len(served)}
    if not facts["ready"]:
        wanted = f"{uses or 'INTEGRATION,OSLC,REPORTING'},{_MIGRATION}"
        is_set = uses is not None and is_allowed
        advice = "policy or the API user's rights hide every DM structure"
        facts["notReady"] = advice if is_set else f"set the system property {VALID_USE_WITH} to {wanted}"
    return facts


async def findings(maximo: "Maximo") -> AsyncIterator[Finding]:
    try:
        facts = await readiness(maximo)
        served = f"{facts['dmStructures']} DM structures are served"
        yield Finding(Verdict.OK if facts["ready"] else Verdict.WARN, "copilot", served, facts.get("notReady", ""))
        for utility in await installing.inspect(maximo):
            if utility.state == "ready":
                yield Finding(Verdict.OK, "copilot", f"{utility.name} is ready")
            else:
                remedy = f"run `permitwork --setup-copilot`, and have {utility.option_name} granted"
                yield Finding(Verdict.WARN, "copilot", f"{utility.name} is {utility.state.replace('_', ' ')}", remedy)
    except Failure as failure:
        yield Finding.of("copilot", failure, Verdict.WARN)
