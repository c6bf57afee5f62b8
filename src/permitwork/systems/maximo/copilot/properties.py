"""System properties. Maximo's own routes get and set them; the script lists them, and says which are secret."""

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from permitwork.core.errors import Failure, UnknownName
from permitwork.core.plans.steps import Evidence, FieldChange, Journal, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind
from permitwork.core.system import Dispatch, Stale
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.api.replies import unexpected
from permitwork.systems.maximo.copilot.calling import SYSPROP, Refused, ask
from permitwork.systems.maximo.copilot.objects import forget_metadata
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

VALID_USE_WITH = "mxe.oslc.validusewith"
_SQL_ACCOUNT = "permitwork.sql."

# A site can keep a secret in a property that it forgot to mark as one.
_SECRET_NAME = re.compile(r"passw|pwd|secret|credential|(token|api_?key|accesskey|privatekey|\.key)$", re.IGNORECASE)
_SECRET_VALUE = re.compile(r"(password|pwd|secret|token|api_?key)\s*=|://[^/@\s]*:[^/@\s]*@|:thin:\w+/", re.IGNORECASE)


class Property(NamedTuple):
    name: str
    value: str | None
    secret: bool
    live_refresh: bool
    description: str


async def list_properties(maximo: "Maximo", containing: str) -> list[Property]:
    listed = []
    for row in (await ask(maximo, SYSPROP, containing=containing)).get("properties", ()):
        secret = bool(row["secret"] or _SECRET_NAME.search(row["name"]) or _SECRET_VALUE.search(row["value"]))
        value = None if secret else row["value"] or None
        listed.append(Property(row["name"], value, secret, row["liveRefresh"], row["description"]))
    return listed


async def value_in_force(maximo: "Maximo", name: str) -> str | None:
    reply = await maximo.client.get("service/system", {"action": "wsmethod:getProperty", "propName": name})
    if not isinstance(reply, dict):
        raise unexpected("a property's value")
    return str(reply["return"]) if reply.get("return") not in (None, "") else None


async def open_property(maximo: "Maximo", name: str) -> Property:
    """As stored. Without the script nothing tells which are secret, so only the one that set-up needs is open."""
    try:
        similar = await list_properties(maximo, name)
    except Refused:
        if name != VALID_USE_WITH:
            raise
        return Property(name, await value_in_force(maximo, name), False, True, "")
    found = next((one for one in similar if one.name.lower() == name.lower()), None)
    if found is None:
        known = [one.name for one in await list_properties(maximo, "*")]
        raise UnknownName("unknown_property", "this Maximo has no property", name, known, "search with action=list")
    if found.secret:
        raise _secret(found.name)
    return found


async def shown_value(maximo: "Maximo", known: Property) -> str | None:
    """The value in force may come from a file or from one server's own row, and so differ from the stored one."""
    value = await value_in_force(maximo, known.name)
    if _SECRET_VALUE.search(value or ""):
        raise _secret(known.name)
    return value


def _secret(name: str) -> Failure:
    remedy = "an administrator reads and sets it in Maximo's System Properties"
    return Failure("secret_property", f"{name} holds a secret, which must not reach an agent or a plan", remedy)


class SetProperty(Action):
    name = "set property"
    irreversible = "undo does not reach it: set the earlier value again"

    async def plan(self, known: Property, value: str) -> Step:
        if _SECRET_VALUE.search(value):
            raise _secret(known.name)
        if known.name.lower().startswith(_SQL_ACCOUNT):
            problem = f"{known.name} confines an agent's SQL, so no agent can set it"
            raise Failure("protected_property", problem, "an administrator sets it in Maximo's System Properties")
        step = await self.step(NO_RECORD, None, {}, known.name)
        step.fields["value"] = FieldChange(kind=Kind.TEXT, before=known.value, after=value or None)
        step.skipped = "it has that value already" if (known.value or "") == value else None
        step.notes = [] if known.live_refresh else ["it takes effect only when Maximo is restarted"]
        return step

    async def survey(self, step: Step, current: Record | None) -> Any:
        if (await open_property(self.maximo, step.slot)).value != step.fields["value"].before:
            raise Stale(f"{step.slot} has changed since the preview")

    async def send(self, dispatch: Dispatch) -> Reply:
        step = dispatch.step
        body = {"propName": step.slot, "serverName": "COMMON", "propValue": step.fields["value"].after or ""}
        params = {"action": "wsmethod:setProperty"}
        await self.maximo.client.post("service/system", body, sender.headers_for(dispatch), params)
        return Reply(verdict=Verdict.ACCEPTED)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        await forget_metadata(self.maximo)
        is_stored = (await open_property(self.maximo, step.slot)).value == step.fields["value"].after
        return Evidence(seen=is_stored, detail="" if is_stored else "Maximo holds another value")
