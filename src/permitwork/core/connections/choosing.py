"""Where a system has several connections, its tools take `connection`."""

from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.system import Connection, System
from permitwork.core.tools.definition import Tool

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.database import Transaction


def choices_for(runtime: "Runtime", tool: Tool) -> list[Connection]:
    """None unless there is a choice. A working set's tools need none, since it knows its own."""
    needs_working_set = (field := tool.arguments.model_fields.get("ws_id")) and field.is_required()
    if needs_working_set or _is_shared(tool):
        return []
    owners = (system for system in runtime.systems if _is_of(runtime.systems[system], tool))
    own = runtime.connections.of(next(owners, ""))
    return own if len(own) > 1 else []


def _is_of(system: System, tool: Tool) -> bool:
    """By the package of its handler, which also covers tools that are found while serving."""
    package = system.settings.__module__.removesuffix(".settings")
    return f"{tool.handler.__module__}.".startswith(f"{package}.")


def _is_shared(tool: Tool) -> bool:
    return tool.handler.__module__.startswith("permitwork.core.")


def connection_parameter(choices: list[Connection]) -> dict[str, Any]:
    production = [choice.name for choice in choices if choice.is_production]
    described = {"description": f"Production: {', '.join(production)}"} if production else {}
    return {"type": "string", "enum": [choice.name for choice in choices], **described}


async def chosen_connection(call: Call, tool: Tool, arguments: dict[str, Any]) -> str | None:
    """Takes `connection` out of the arguments. Work that exists already stays with the connection that it has."""
    runtime = call.runtime
    if len(list(runtime.connections)) == len(runtime.systems):
        return None
    choices = choices_for(runtime, tool)
    asked = arguments.pop("connection", None) if choices else None
    if asked:
        runtime.connections.named(choices[0].system, str(asked))
    ws_id, plan_id = (str(arguments.get(name) or "").strip() for name in ("wsId", "planId"))

    def key_of_work(tx: "Transaction") -> str:
        work = tx.working_sets.get(ws_id, call.caller) or tx.plans.get(plan_id)
        return work.connection if work and work.caller == call.caller else ""

    existing = runtime.connections.holding(await call.store.read(key_of_work)) if ws_id or plan_id else None
    if existing and asked and asked != existing.name:
        raise Failure("wrong_connection", f"that work belongs to {existing.title}", "leave connection out")
    return existing.name if existing else asked
