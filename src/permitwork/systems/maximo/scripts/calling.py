"""Calls a site's script as a tool: at once if policy says that it only reads, and otherwise through a plan."""

from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Reply, Step, Verdict
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, compact_json
from permitwork.core.system import Dispatch
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import NO_RECORD, Action
from permitwork.systems.maximo.actions.output import answered, shown_of
from permitwork.systems.maximo.actions.scripts import reports_failure
from permitwork.systems.maximo.actions.staging import commit_alone, with_output
from permitwork.systems.maximo.api.client import Headers
from permitwork.systems.maximo.scripts.catalogue import cached_scripts, may_offer
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_LONGEST_QUERY = 1000


class RunScriptTool(Action):
    name = "run script tool"
    irreversible = "what a script changes is not known"

    async def check(self, step: Step, review: Review) -> None:
        await check_offered(self.maximo, step.slot)

    async def send(self, dispatch: Dispatch) -> Reply:
        step = dispatch.step
        document = await _post(self.maximo, step.slot, step.arguments["inputs"], sender.headers_for(dispatch))
        verdict = Verdict.ERRORED if reports_failure(document) else Verdict.ACCEPTED
        return answered(document, self.maximo.policy, verdict)


async def check_offered(maximo: "Maximo", name: str) -> None:
    """The tool may have been listed for another connection, or before the script was withdrawn."""
    script = (await cached_scripts(maximo.cache)).get(name)
    if script is None or not may_offer(maximo.policy, name, script):
        raise Failure("script_not_allowed", f"{name} is not a tool on this connection", "list the tools again")


async def _post(maximo: "Maximo", name: str, inputs: Json, headers: Headers) -> Any:
    """Maximo 9.2 binds the body to variables. Scripts for earlier versions mostly read the query string."""
    params = (inputs if len(compact_json(inputs)) <= _LONGEST_QUERY else {}) | sender.PARAMS
    return (await maximo.client.act("POST", f"script/{name}", inputs, headers, params, takes_text=True)).document


async def call_writing(call: Call, maximo: "Maximo", name: str, inputs: Json) -> Result:
    async def plan() -> list[Step]:
        return [await RunScriptTool(maximo).step(NO_RECORD, None, {"script": name, "inputs": inputs}, name)]

    return with_output(call, *await commit_alone(call, maximo, plan))


async def call_reading(call: Call, maximo: "Maximo", name: str, inputs: Json) -> Result:
    maximo.policy.check_reading()
    document = await _post(maximo, name, inputs, {})
    answer = shown_of(document, maximo.policy)
    text = answer if isinstance(answer, str) else compact_json(answer)
    if reports_failure(document):
        raise Failure("script_failed", f"{name} answered {printable(shortened(text, 1000))}", "check the inputs")
    if len(compact_json(answer)) < call.settings.max_result_chars - 100:
        return Result({"answer": answer})
    more = "the answer was cut: give narrower inputs, or have the operator raise MCP_MAX_RESULT_CHARS"
    return Result({"answer": shortened(text, call.settings.max_result_chars // 3), "more": more})
