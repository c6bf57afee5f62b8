import asyncio
import signal
import sys
from contextlib import AsyncExitStack, ExitStack, suppress

import click

from permitwork.cli.installed import SYSTEMS
from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime


@click.command("ui")
@click.option("--browser/--no-browser", default=True, help="Open the console in a browser, signed in.")
@with_settings
def command(invocation: Invocation, browser: bool) -> None:
    """Serve the console, where plans are decided. At a terminal, this also signs you in."""
    with ExitStack() as running, suppress(KeyboardInterrupt):
        try:
            runtime = running.enter_context(invocation.runtime())
        except Failure as failure:
            if failure.code != "not_configured":
                raise
            runtime = None
        asyncio.run(_serve(invocation, runtime, browser))


async def _serve(invocation: Invocation, runtime: Runtime | None, browser: bool) -> None:
    from permitwork.console.local.hosting import Hosting
    from permitwork.console.local.sign_in import LINK_SECONDS

    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stopped.set))
    async with AsyncExitStack() as serving:
        store = runtime.store if runtime else invocation.store()
        if runtime:
            runtime.worker.watch()
            serving.push_async_callback(runtime.close)
        hosting = Hosting(store, invocation.sources(), SYSTEMS, runtime.worker if runtime else None)
        serving.push_async_callback(hosting.close)
        address = await hosting.address()
        if address is None:
            raise Failure("no_port", "no loopback port could be opened", "decide with `permitwork approve PLAN_ID`")
        click.echo(f"The console is at {address}\n{_what_runs(runtime)}")
        if sys.stdin.isatty() and sys.stdout.isatty():
            link = await hosting.access.one_time_link(address)
            click.echo(f"\nThis link signs one browser in, within {LINK_SECONDS // 60} minutes:\n{link}\n")
            if browser:
                await hosting.open_browser()
        else:
            click.echo("This is not a terminal, so no sign-in link is given. Run `permitwork ui` at one to get it.")
        click.echo("Ctrl-C stops it.")
        await stopped.wait()


def _what_runs(runtime: Runtime | None) -> str:
    if runtime is None or runtime.settings.read_only:
        return "This process writes to no system, so an approved plan is carried out by the agent's own server."
    return f"Approved plans for {', '.join(runtime.systems)} are carried out here too."
