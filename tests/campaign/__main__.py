"""Runs the fault campaign and prints its figures. Exits with 1 if the judge found anything wrong."""

import asyncio
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click

from permitwork.sandbox.maximo import MaximoSandbox
from tests.campaign.campaign import Campaign
from tests.campaign.replicas import Replicas
from tests.campaign.servers import Servers
from tests.support.postgresql import find_binaries, postgresql


async def run(campaign, commits):
    await campaign.run(commits - 1)
    started = time.monotonic()
    await campaign.take_over_with_the_real_lease()
    click.echo(f"A commit whose server was killed under the default lease took {time.monotonic() - started:.0f} s.")


def show(title, counts):
    click.echo(f"\n{title}: {sum(counts.values())}")
    for name, count in sorted(counts.items()):
        click.echo(f"{count:7}  {name}")


@click.command(help=__doc__)
@click.option("--commits", type=click.IntRange(1, 99_999), default=1000, show_default=True)
@click.option("--seed", default=1, show_default=True)
@click.option("--replicas", is_flag=True, help="Use HTTP replicas on PostgreSQL, in place of stdio servers on SQLite.")
def main(commits, seed, replicas):
    started = time.monotonic()
    with MaximoSandbox() as maximo, tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        servers = partial(Replicas, running.enter_context(postgresql(find_binaries()))) if replicas else Servers
        campaign = Campaign(maximo, Path(folder), seed, servers)
        asyncio.run(run(campaign, commits))
    trials, wrongs = campaign.trials.values(), campaign.judge.wrongs
    show("Commits", Counter(trial.report["state"] for trial in trials))
    show("Records by kind of change", Counter(target.kind for trial in trials for target in trial.targets))
    show("Troubles that struck", campaign.struck)
    show("Records by reported state", campaign.judge.states)
    show("Wrongs", {wrong: len(cases) for wrong, cases in wrongs.items()})
    click.echo(
        f"\n{campaign.commits_again} working sets were committed again. {time.monotonic() - started:.0f} s in all."
    )
    for wrong, cases in wrongs.items():
        for case in cases:
            click.echo(f"\n{wrong}: {case}")
    sys.exit(any(wrongs.values()))


main()
