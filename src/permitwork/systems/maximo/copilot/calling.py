"""Calls the copilot's utility scripts, and turns their refusals into failures that name the remedy."""

from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure, printable
from permitwork.core.plans.steps import Reply, Verdict
from permitwork.core.system import Dispatch
from permitwork.store.rows import Json
from permitwork.systems.maximo.api.replies import MaximoError, unexpected
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

DBCONFIG, CACHE, SYSPROP, SQLQUERY = (f"MCPUTILS.{name}" for name in ("DBCONFIG", "CACHE", "SYSPROP", "SQLQUERY"))
NOT_INSTALLED, NOT_GRANTED = "not_installed", "not_granted"

_GRANT_REMEDY = "maximo_copilot_setup lists the options, which an administrator grants in Security Groups"


class Refused(Failure):
    """The script did not run, or declined before it changed anything."""


async def ask(maximo: "Maximo", script: str, **inputs: str) -> Json:
    """For what only reads."""
    maximo.policy.check_reading()
    return await _answer(script, maximo.client.get(f"script/{script}", inputs))


async def tell(maximo: "Maximo", dispatch: Dispatch, script: str, **inputs: str) -> Reply:
    async def post() -> Any:
        return (await maximo.client.post(f"script/{script}", inputs, sender.headers_for(dispatch), {})).document

    try:
        await _answer(script, post())
    except Refused as refusal:
        verdict = Verdict.ERRORED if refusal.code == "maximo_error" else Verdict.REFUSED
        return Reply(verdict=verdict, message=str(refusal))
    return Reply(verdict=Verdict.ACCEPTED)


def not_granted(option: str) -> Failure:
    return Failure(NOT_GRANTED, f"the API user does not hold {option}", "an administrator grants it in Security Groups")


async def _answer(script: str, request: Awaitable[Any]) -> Json:
    try:
        answer = await request
    except MaximoError as error:
        if error.reason == "BMXAA4216E":
            remedy = "install it with maximo_copilot_setup or `permitwork --setup-copilot`"
            raise Refused(NOT_INSTALLED, f"this Maximo has no active script {script}", remedy) from None
        if error.reason == "BMXAA0028E":
            raise Refused(NOT_GRANTED, f"{script} was refused: {error.problem}", _GRANT_REMEDY) from None
        raise
    if not isinstance(answer, dict):
        raise unexpected(f"an answer of {script}")
    if "error" in answer:
        code = str(answer.get("code"))
        remedy = _GRANT_REMEDY if code == NOT_GRANTED else "maximo_dbconfig_status shows how things stand"
        raise Refused(code if code.isidentifier() else "maximo_error", printable(str(answer["error"])[:1000]), remedy)
    return answer
