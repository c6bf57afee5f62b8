"""Commands that offer the tools: to an agent's host, or to a person at a terminal."""

import asyncio
import json
import sys
from typing import Any

import click
from pydantic_core import from_json

from permitwork.cli.options import Invocation, with_settings
from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.results import Result
from permitwork.core.runtime import Runtime, local_user
from permitwork.core.tools.listing import listing_of


def serve(invocation: Invocation) -> None:
    with invocation.runtime() as runtime:
        from permitwork.server.stdio import serve_stdio

        asyncio.run(serve_stdio(runtime))


@click.command()
@with_settings
def mcp(invocation: Invocation) -> None:
    """Serve MCP on standard input and output."""
    serve(invocation)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the definitions as a host receives them.")
@with_settings
def tools(invocation: Invocation, as_json: bool) -> None:
    """List the tools that these settings offer."""
    with invocation.runtime() as runtime:
        listings = [listing_of(tool, runtime.settings) for tool in runtime.tools.values()]
    if as_json:
        click.echo(json.dumps(listings, indent=1))
        return
    for listing in listings:
        parameters = listing["inputSchema"].get("properties", {})
        click.echo(f"{click.style(listing['name'], bold=True)}({_signature(listing['inputSchema'])})")
        click.echo(f"    {listing['description']}")
        for name, schema in parameters.items():
            if "description" in schema:
                click.echo(f"    {name}: {schema['description']}")


def _signature(schema: dict[str, Any]) -> str:
    def parameter(name: str, inner: dict[str, Any]) -> str:
        item = inner.get("items", {})
        shape = {"object": "{}", "array": f"[{{{_signature(item)}}}]" if "properties" in item else "[]"}
        return name + ("" if name in schema.get("required", ()) else "?") + shape.get(inner["type"], "")

    return ", ".join(parameter(name, inner) for name, inner in schema.get("properties", {}).items())


@click.command()
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@with_settings
def call(invocation: Invocation, tool: str, arguments: str) -> None:
    """Call one tool. Working sets and plans carry over between calls. JSON may be - for standard input."""
    try:
        parsed = from_json(sys.stdin.read() if arguments == "-" else arguments)
    except ValueError as error:
        raise Failure("bad_arguments", f"the arguments are not JSON ({error})", "put them in single quotes") from None
    # Whoever would approve may be waiting for this same terminal.
    invocation.flags.setdefault("MCP_APPROVAL_WAIT", str(_wait_if_set(invocation)))
    with invocation.runtime() as runtime:
        result = asyncio.run(_call_once(runtime, tool, parsed))
    click.echo(result.as_text())
    sys.exit(result.is_error)


def _wait_if_set(invocation: Invocation) -> float:
    settings = invocation.settings()
    return settings.approval_wait if "approval_wait" in settings.model_fields_set else 0


async def _call_once(runtime: Runtime, tool: str, arguments: Any) -> Result:
    try:
        return await runtime.call(Call(runtime, local_user()), tool, arguments)
    finally:
        await runtime.close()
