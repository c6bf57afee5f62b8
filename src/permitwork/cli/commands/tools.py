import json

import click

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.tools.listing import listing_of, signature
from permitwork.core.tools.site import LOOK_SECONDS


@click.command("tools")
@click.option("--json", "as_json", is_flag=True, help="Print the definitions as a host receives them.")
@with_settings
def command(invocation: Invocation, as_json: bool) -> None:
    """List the tools that these settings offer."""
    with invocation.runtime() as runtime:
        if runtime.site_tools.may_change:
            run_and_close(runtime, runtime.site_tools.load(LOOK_SECONDS))
        listings = [listing_of(tool, runtime) for tool in runtime.tools.values()]
    if as_json:
        click.echo(json.dumps(listings, indent=1))
        return
    for listing in listings:
        parameters = listing["inputSchema"].get("properties", {})
        click.echo(f"{click.style(listing['name'], bold=True)}({signature(listing['inputSchema'])})")
        click.echo(f"    {listing['description']}")
        for name, schema in parameters.items():
            if notes := [*filter(None, ["|".join(map(str, schema.get("enum", ()))), schema.get("description")])]:
                click.echo(f"    {name}: {'. '.join(notes)}")
