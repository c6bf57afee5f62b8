"""The full profile: a tool for each operation and option set. One that writes plans and executes in a single call."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal
from urllib.parse import unquote

from pydantic import Field, create_model
from pydantic.alias_generators import to_snake

from permitwork.core.call import Call
from permitwork.core.errors import UnknownName
from permitwork.core.plans.tools import PLAN_TOOLS
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments, Scalar
from permitwork.core.tools.definition import Effect, Tool, Toolset
from permitwork.core.working_sets.tools import ws_discard, ws_remove
from permitwork.systems.tdoms.catalogue.inputs import Input
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads.option_sets import OPTION_SETS
from permitwork.systems.tdoms.tools.seven import Paging, discover, tdoms_of
from permitwork.systems.tdoms.workflows import running
from permitwork.systems.tdoms.workflows.planning import understood
from permitwork.systems.tdoms.workflows.registry import workflows

_TYPES = {"boolean": bool, "texts": list[str], "numbers": list[float], "entries": list[dict[str, Any]]}
_SEVERAL_CALLS = {"checkout": "transfers", "promote": "transfers", "transfer": "transfers", "compile": "builds"}
_READS = Toolset("tdoms_reads", "full")
_API = Toolset("tdoms_api", "full")


class Offset(Arguments):
    offset: int = Field(0, ge=0)


def _arguments(name: str, inputs: Mapping[str, Input], base: type[Arguments]) -> type[Arguments]:
    """The catalogue checks the values, so these types only guide a model."""
    fields: dict[str, Any] = {}
    for key, one in inputs.items():
        annotation = _TYPES.get(one.form, float if one.form == "number" and not one.is_date else Scalar)
        description = one.takes if one.form in ("text", "entries") or one.is_date else None
        fields[f"input_{key}"] = annotation, Field(... if one.required else None, alias=key, description=description)
    return create_model(name, __base__=base, **fields)


def _given(args: Arguments, inputs: Mapping[str, Input]) -> dict[str, Any]:
    values = {key: getattr(args, f"input_{key}") for key in inputs}
    return {key: value for key, value in values.items() if value is not None}


def _workflow_tool(name: str, toolset: str) -> Tool:
    workflow, tool_name = workflows()[name], "tdoms_" + re.sub(r"[.-]", "_", name)

    async def handle(call: Call, args: Arguments) -> Result:
        asked = understood(name, _given(args, workflow.inputs))
        return await running.run(call, tdoms_of(call), asked, getattr(args, "offset", 0))

    arguments = _arguments(tool_name, workflow.inputs, Arguments if workflow.writes else Offset)
    effect, ending = (Effect.COMMIT, ". A person approves it.") if workflow.writes else (Effect.READ, ".")
    return Tool(tool_name, workflow.about + ending, arguments, Toolset(f"tdoms_{toolset}", "full"), effect, handle)


def _option_set_tool(name: str) -> Tool:
    inputs, tool_name = OPTION_SETS[name].inputs, f"tdoms_read_{to_snake(name)}"

    async def handle(call: Call, args: Paging) -> Result:
        return await discover(tdoms_of(call), name, _given(args, inputs), args)

    return Tool(
        tool_name, f"{OPTION_SETS[name].about}.", _arguments(tool_name, inputs, Paging), _READS, Effect.READ, handle
    )


class ApiCall(Offset):
    path: str = Field(max_length=2000, description="Such as OMQRTA/add")
    method: Literal["GET", "POST", "PUT", "DELETE"] | None = None
    body: dict[str, Any] = Field(default_factory=dict, description="As the vendor documents it; for GET, the query")


@_API.tool(Effect.COMMIT)
async def tdoms_call_api(call: Call, args: ApiCall) -> Result:
    """Call a documented TD/OMS endpoint. A person approves any that changes something."""
    usable = [one for one in operations().values() if one.kind != "login"]
    for operation in sorted(usable, key=lambda one: one.kind != "read"):
        pattern = re.sub(r"\{(\w+)}", r"(?P<\1>[^/]+)", operation.path.lstrip("/"))
        if args.method in (None, operation.method) and (found := re.fullmatch(pattern, args.path.strip("/"))):
            in_path = {name: unquote(value) for name, value in found.groupdict().items()}
            asked = understood(operation.name, in_path | {"requestBody": args.body})
            return await running.run(call, tdoms_of(call), asked, args.offset)
    paths = [one.path for one in usable]
    raise UnknownName("unknown_endpoint", "no documented endpoint is", args.path, paths, "see tdoms_list_capabilities")


def full_tools() -> Iterator[Tool]:
    for name, operation in operations().items():
        if operation.kind != "login":
            yield _workflow_tool(name, operation.toolset)
    yield from (_workflow_tool(name, toolset) for name, toolset in _SEVERAL_CALLS.items())
    yield from map(_option_set_tool, OPTION_SETS)
    yield tdoms_call_api
    for tool in (*PLAN_TOOLS, ws_discard, ws_remove):
        # Beside another system, these are offered as that system has them.
        alone = replace(tool.toolset, profile="full", offered=lambda runtime: len(runtime.systems) == 1)
        yield replace(tool, toolset=alone)
