"""Calls an automation script that policy names. A script can do anything, even on GET, so a call is a write."""

from typing import Any
from urllib.parse import quote

from permitwork.core.errors import Failure
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.policy import forbidden
from permitwork.core.system import Dispatch
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.actions.output import answered
from permitwork.systems.maximo.sql.offering import SQL_SCRIPTS
from permitwork.systems.maximo.writes import sender


class CallScript(Action):
    name = "run script"
    irreversible = "what a script changes is not known"

    async def plan(self, script: str, method: str, params: dict[str, Any], body: dict[str, Any] | None) -> Step:
        name, allowed = script.strip().upper(), self.maximo.policy.scripts
        if name in SQL_SCRIPTS:  # This way would go around the guard, and around the need for a person.
            raise Failure("script_not_allowed", f"{name} runs SQL", "use maximo_sql_query or script_runsqlquery")
        if name not in allowed:
            raise forbidden("a script unless its `scripts` list names it", allowed)
        arguments = {"script": name, "method": method, "params": params or None, "body": body}
        return await self.step(NO_RECORD, None, arguments, name)

    async def check(self, step: Step, review: Review) -> None:
        if step.slot not in self.maximo.policy.scripts:
            review.block("policy does not allow that script", step)

    async def send(self, dispatch: Dispatch) -> Reply:
        arguments, path = dispatch.step.arguments, f"script/{quote(dispatch.step.slot, safe='')}"
        headers, params = sender.headers_for(dispatch), arguments.get("params", {}) | sender.PARAMS
        written = await self.maximo.client.act(
            arguments["method"], path, arguments.get("body"), headers, params, takes_text=True
        )
        verdict = Verdict.ERRORED if reports_failure(written.document) else Verdict.ACCEPTED
        return answered(written.document, self.maximo.policy, verdict)


def reports_failure(document: Any) -> bool:
    """Scripts often say so inside a success, each in its own way."""
    if not isinstance(document, dict):
        return False
    says_so = str(document.get("status")).lower() in ("error", "failed", "failure")
    return says_so or bool(document.get("error")) or document.get("success") is False
