import asyncio
import json

import click

from permitwork.cli.options import Invocation, with_settings
from permitwork.core.runtime import Runtime
from permitwork.core.tools.listing import listing_of, signature
from permitwork.core.tools.site import LOOK_SECONDS


async def _find_site_tools(runtime: Runtime) -> None:
    try:
        await runtime.site_tools.load(LOOK_SECONDS)
    finally:
        await runtime.close()


@click.command("tools")
@click.option("--json", "as_json", is_flag=True, help="Print the definitions as a host receives them.")
@with_settings
def command(invocation: Invocation, as_json: bool) -> None:
    """List the tools that these settings offer."""
    with invocation.runtime() as runtime:
        if runtime.site_tools.may_change:
            asyncio.run(_find_site_tools(runtime))
        listings = [listing_of(tool, runtime) for tool in runtime.tools.values()]
    if as_json:
        click.echo(json.dumps(listings, indent=1))
        return
    for listing in listings:
        parameters = listing["inputSchema"].get("properties", {})
        click.echo(f"{click.style(listing['name'], bold=True)}({signature(listing['inputSchema'])})")
        click.echo(f"    {listing['description']}")
        for name, schema in parameters.items():
            if "description" in schema:
                click.echo(f"    {name}: {schema['description']}")
