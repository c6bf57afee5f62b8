"""Admin Mode: by Maximo's own routes from 7.6.1.3 on, and by the utility script before that."""

from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Evidence, FieldChange, Journal, Reply, Step, Verdict
from permitwork.core.records.values import Kind
from permitwork.core.system import Dispatch
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.api.client import NotMaximo
from permitwork.systems.maximo.api.replies import MaximoError, unexpected
from permitwork.systems.maximo.copilot.calling import DBCONFIG, tell
from permitwork.systems.maximo.copilot.database import read_status
from permitwork.systems.maximo.copilot.waiting import settled
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_STATES = {"0": "OFF", "1": "ON", "2": "PENDING"}
_STARTS_FROM = {"on": ("OFF",), "off": ("ON", "PENDING"), "cancel": ("PENDING",)}
_TURNING_ON = {"numsessions": 5, "logoutmin": 1}


async def state_by_route(maximo: "Maximo") -> str | None:
    """None where this Maximo lacks the route. IBM documents the reply's value, but not its key."""
    try:
        reply = await maximo.client.get("adminmode/state")
    except (MaximoError, NotMaximo) as failure:
        if failure.status != 404:
            raise
        return None
    values = list(reply.values()) if isinstance(reply, dict) else [reply]
    if len(states := [_STATES[str(value)] for value in values if str(value) in _STATES]) != 1:
        raise unexpected("one state of Admin Mode")
    return states[0]


class SwitchAdminMode(Action):
    name = "switch Admin Mode"
    irreversible = None

    async def plan(self, action: str) -> Step:
        status = await read_status(self.maximo)
        status.require("ADMINMODE")  # Whether the routes check it is not known.
        if status.admin_mode not in _STARTS_FROM[action]:
            raise Failure("nothing_to_do", f"Admin Mode is {status.admin_mode}", "nothing was staged or sent")
        step = await self.step(NO_RECORD, None, {})
        wanted = "ON" if action == "on" else "OFF"
        step.fields["state"] = FieldChange(kind=Kind.UPPER, before=status.admin_mode, after=wanted)
        step.needs_person = True
        if action == "on":
            step.irreversible = "Maximo signs its users out after a minute, and pauses cron tasks and integrations"
        return step

    async def send(self, dispatch: Dispatch) -> Reply:
        is_on = dispatch.step.fields["state"].after == "ON"
        if await state_by_route(self.maximo) is None:
            return await tell(self.maximo, dispatch, DBCONFIG, action="adminModeOn" if is_on else "adminModeOff")
        path, body = ("adminmode/on", _TURNING_ON) if is_on else ("adminmode/off", {})
        await self.maximo.client.post(path, body, sender.headers_for(dispatch), {})
        return Reply(verdict=Verdict.ACCEPTED)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        wanted = step.fields["state"].after
        state = await settled(self._state, lambda now: now == wanted, lambda now: now == "PENDING")
        return Evidence(seen=state == wanted, detail=f"Admin Mode is {state}")

    async def _state(self) -> str:
        return await state_by_route(self.maximo) or (await read_status(self.maximo)).admin_mode
