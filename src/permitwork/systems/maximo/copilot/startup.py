"""What copilot mode does when a server starts. Imported to list the tools, so the rest is imported lazily."""

import logging
from typing import TYPE_CHECKING

from permitwork.core.call import Call
from permitwork.core.diagnostics.findings import Verdict
from permitwork.core.errors import Failure
from permitwork.core.plans.commit import plan_for
from permitwork.core.working_sets.staging import stage_steps
from permitwork.systems.maximo.copilot.settings import CopilotSettings
from permitwork.systems.maximo.tools.common import maximo_of

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

log = logging.getLogger(__name__)

_CALLER = "auto-provision"


async def verify_copilot(runtime: "Runtime") -> None:
    """Writes nothing to Maximo. At most it puts a plan up for approval."""
    settings, call = runtime.load(CopilotSettings), Call(runtime, _CALLER)
    if not settings.enabled:
        return
    from permitwork.systems.maximo.copilot import installing, readiness

    maximo = maximo_of(call)
    async for finding in readiness.findings(maximo):
        if finding.verdict is not Verdict.OK:
            log.warning("copilot: %s; %s", finding.detail, finding.remedy)
    if not settings.auto_provision or runtime.settings.read_only:
        return
    try:
        if steps := await installing.steps_for(maximo, "provision", await installing.inspect(maximo)):
            plan = await plan_for(call, await stage_steps(call, maximo, steps))
            log.warning("copilot: %s installs the utilities once approved: `permitwork approve %s`", plan.id, plan.id)
    except Failure as failure:
        log.error("copilot: the utilities could not be staged: %s", failure)
