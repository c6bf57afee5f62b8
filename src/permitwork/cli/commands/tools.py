import json
from typing import Any

import click

from permitwork.cli.options import Invocation, with_settings
from permitwork.core.tools.listing import listing_of


@click.command("tools")
@click.option("--json", "as_json", is_flag=True, help="Print the definitions as a host receives them.")
@with_settings
def command(invocation: Invocation, as_json: bool) -> None:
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
