import asyncio
import os
import platform
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.publishing import DOCS, publish
from benchmarks.scale import growth, limits, soak
from benchmarks.scale.site import TRANSPORTS

_WHOLE_SOAK = 100_000


@click.group()
def main():
    """How the product behaves as jobs grow, over a long run, and past its limits.

    A whole run in which nothing went wrong writes its section of docs/scale.md.
    """


def _report(section, run, *arguments, is_whole):
    started = time.monotonic()
    with TemporaryDirectory() as scratch:
        text, problems = asyncio.run(run(Path(scratch), *arguments))
    machine = f"{os.cpu_count()} cores with Python {platform.python_version()} and SQLite"
    minutes, load = (time.monotonic() - started) / 60, os.getloadavg()[1]
    text += f"\n\nThe run took {minutes:.1f} minutes on {machine}, at a load of {load:.1f}."
    click.echo(f"\n{text}")
    if problems:
        raise click.ClickException("\n".join(problems))
    if is_whole:
        publish(DOCS / "scale.md", section, text)


@main.command(
    "growth",
    help=f"{growth.__doc__} NAMES keep the cases whose name holds one; `tools`, `commands` and `pages` keep a kind.",
)
@click.argument("names", nargs=-1)
@click.option("--transport", type=click.Choice(TRANSPORTS), help="Default: both.")
@click.option("--usual", default=1, type=click.IntRange(1), help="Multiply both sizes by this.")
def time_growth(names, transport, usual):
    transports = [transport] if transport else TRANSPORTS
    _report("growth", growth.run, names, transports, usual, is_whole=not (names or transport) and usual == 1)


@main.command("soak", help=soak.__doc__)
@click.option("--calls", default=_WHOLE_SOAK, type=click.IntRange(soak.SAMPLES), show_default=True)
@click.option("--transport", type=click.Choice(TRANSPORTS), default="stdio", show_default=True)
def run_soak(calls, transport):
    _report("soak", soak.run, calls, transport, is_whole=calls >= _WHOLE_SOAK)


@main.command("limits", help=f"{limits.__doc__} NAMES keep the limits whose name holds one.")
@click.argument("names", nargs=-1)
def exceed_limits(names):
    _report("limits", limits.run, names, is_whole=not names)


if __name__ == "__main__":
    main()
