"""Reloads Maximo's caches."""

from permitwork.core.plans.steps import Reply, Step
from permitwork.core.system import Dispatch
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.copilot.calling import CACHE, tell
from permitwork.systems.maximo.copilot.installing import check_usable
from permitwork.systems.maximo.copilot.objects import forget_metadata


class ReloadCache(Action):
    name = "reload cache"
    irreversible = None

    async def plan(self, kind: str) -> Step:
        await check_usable(self.maximo, CACHE)
        # The name of the domains' own cache is not documented.
        return await self.step(NO_RECORD, None, {"cache": "ALL" if kind == "domain" else kind.upper()})

    async def send(self, dispatch: Dispatch) -> Reply:
        reply = await tell(self.maximo, dispatch, CACHE, cache=dispatch.step.arguments["cache"])
        await forget_metadata(self.maximo)
        return reply
