"""A tool as hosts see it."""

from typing import TYPE_CHECKING, Any

from permitwork.core.connections.choosing import choices_for, connection_parameter
from permitwork.core.tools.arguments import as_strings, input_schema, output_schema
from permitwork.core.tools.definition import Effect, Tool

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

_OUTPUT_SCHEMA = {"type": "object", "description": "The facts of the result's first line, with its tables as lists"}


def listing_of(tool: Tool, runtime: "Runtime") -> dict[str, Any]:
    settings, schema = runtime.settings, input_schema(tool.arguments)
    if choices := choices_for(runtime, tool):
        schema = schema | {"properties": {"connection": connection_parameter(choices), **schema.get("properties", {})}}
    hints = {"readOnlyHint": tool.effect is Effect.READ, "destructiveHint": tool.effect is Effect.COMMIT}
    listing = {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": as_strings(schema) if settings.strict_schemas else schema,
        "annotations": hints | dict(tool.hints),
    }
    if tool.output:
        return listing | {"outputSchema": output_schema(tool.output)}
    return listing | ({"outputSchema": _OUTPUT_SCHEMA} if settings.structured_output else {})


def signature(schema: dict[str, Any]) -> str:
    def parameter(name: str, inner: dict[str, Any]) -> str:
        item = inner.get("items", {})
        shape = {"object": "{}", "array": f"[{{{signature(item)}}}]" if "properties" in item else "[]"}
        return name + ("" if name in schema.get("required", ()) else "?") + shape.get(inner["type"], "")

    return ", ".join(parameter(name, inner) for name, inner in schema.get("properties", {}).items())
