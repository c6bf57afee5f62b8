"""Calls any action that Maximo lists as allowed on a record. Some act on GET, so all need approval."""

from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure, UnknownName, quoted
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Reply, Step
from permitwork.core.records.record import Record
from permitwork.core.results import Table
from permitwork.core.system import Dispatch, Stale
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.actions.output import answered, entries, field_names
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

# These have checks and read-back of their own, or would take data past the policy's limits.
_DONE_ELSEWHERE = {
    "wsmethod:changestatus": "use maximo_change_status",
    "wsmethod:changewostatus": "use maximo_change_status",
    "wsmethod:completeassignment": "use maximo_send_workflow_response",
    "genreport": "use maximo_run_report, in the full profile",
    "importfile": "stage the records instead",
    "treegridexport": "query the records instead",
    "evalcondition": "query the records instead",
    "verifyesig": "a person signs in the console, when Maximo asks",
    "logesig": "a person signs in the console, when Maximo asks",
}


async def allowed_actions(maximo: "Maximo", structure: str, ref: str) -> dict[str, Json]:
    member = await maximo.client.get(f"os/{structure.lower()}/{ref}", {"oslc.select": "allowedactions"})
    return member.get("allowedactions") or {}


def table_of(actions: dict[str, Json]) -> Table:
    rows = [
        (name, about.get("type"), " ".join(_parameters(about)), about.get("description"))
        for name, about in actions.items()
        if name.lower() not in _DONE_ELSEWHERE
    ]
    return Table(("action", "type", "params", "description"), rows, "actions")


def _parameters(about: Json) -> Json:
    return {**(about.get("requestqueryparams") or {}), **((about.get("requestschema") or {}).get("properties") or {})}


class InvokeAction(Action):
    name = "invoke"
    order = 10
    irreversible = "Maximo does not say what this action changes"

    async def plan(self, structure: str, record: Record, asked: str, params: dict[str, Any]) -> Step:
        actions = await allowed_actions(self.maximo, structure, record.ref)
        spellings = (asked.lower(), f"wsmethod:{asked.lower()}")
        if instead := next(filter(None, map(_DONE_ELSEWHERE.get, spellings)), None):
            raise Failure("action_not_allowed", f"{quoted(asked, 60)} cannot be invoked by name", instead)
        name = next((name for name in actions if name.lower() in spellings), None)
        if name is None:
            owner, remedy = f"{quoted(record.label)} does not allow the action", "leave actionName out to list them"
            raise UnknownName("action_not_allowed", owner, asked, actions, remedy)
        about = actions[name]
        method = "GET" if about.get("httpmethod") == "GET" else "POST"
        if method == "GET" and (unknown := params.keys() - _parameters(about)):
            # Anything else in a query string would be taken as a parameter of the API itself.
            problem = f"{name} does not take {quoted(min(unknown), 40)}"
            raise Failure("bad_arguments", problem, f"it takes {', '.join(_parameters(about)) or 'nothing'}")
        step = await self.step(structure, record, {"action": name, "method": method, "params": params or None}, name)
        step.skipped = None  # Maximo lists what a closed record still allows.
        return step

    async def check(self, step: Step, review: Review) -> None:
        policy = self.maximo.policy
        protected = field_names(policy.hidden_fields | policy.read_only_fields)
        for name, value in entries(step.arguments.get("params")):
            if name in protected or name.removeprefix("new") in protected:
                review.block(f"policy does not allow writing {quoted(name, 40)}", step)
            if name.endswith(("site", "siteid")) and not policy.allows_site(value):
                review.block(f"policy does not allow the site {quoted(value, 40)} in {quoted(name, 40)}", step)

    async def survey(self, step: Step, current: Record | None) -> None:
        if step.slot not in await allowed_actions(self.maximo, step.subject, step.ref):
            raise Stale("Maximo no longer allows that action")

    async def send(self, dispatch: Dispatch) -> Reply:
        step, params = dispatch.step, dispatch.step.arguments.get("params", {})
        if step.arguments["method"] == "POST":
            written = await self.post(dispatch, step.slot, params)
        else:
            query = params | sender.PARAMS | {"action": step.slot}
            path, headers = sender.path_of(dispatch), sender.headers_for(dispatch)
            written = await self.maximo.client.act("GET", path, None, headers, query)
        return answered(written.document, self.maximo.policy)
