import time
from contextlib import ExitStack
from typing import TYPE_CHECKING, cast

import click

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime
from permitwork.systems.maximo.metadata.progress import Progress
from permitwork.systems.maximo.metadata.settings import SyncSettings

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

    from permitwork.systems.maximo.connector import Maximo


@click.command("sync")
@click.option("--since", type=float, hidden=True, help="Start afresh only if the last sync began before this time.")
@with_settings
def command(invocation: Invocation, since: float | None) -> None:
    """Read Maximo's metadata for search. An unfinished sync is resumed, unless --force-reconcile is given."""
    began = time.monotonic()
    with invocation.runtime() as runtime, _Bars() as bars:
        if "maximo" not in runtime.systems:
            raise Failure("not_configured", "there is no Maximo to sync", "set MAXIMO_URL and MAXIMO_API_KEY")
        progress = run_and_close(runtime, _sync(runtime, since, bars))
    counts = ", ".join(f"{count:,} {name}" for name, count in sorted(progress.counts.items()))
    click.echo(f"Synced {len(progress.indexed):,} structures in {time.monotonic() - began:.1f} s: {counts}.")
    for structure, reason in sorted(progress.refused.items()):
        click.echo(f"Refused {structure}: {reason}")
    if not progress.source:
        click.echo("Domain names, same-as links and relationships need read access to MXOBJECTCFG.")


async def _sync(runtime: Runtime, since: float | None, bars: "_Bars") -> Progress:
    from permitwork.systems.maximo.metadata.sync import sync

    maximo = cast("Maximo", runtime.connector("maximo"))
    if since is None:
        afresh = runtime.load(SyncSettings).force or (await Progress.read(maximo.cache)).state == "complete"
        since = time.time() if afresh else 0
    return await sync(maximo, since, bars.show)


class _Bars(ExitStack):
    """A bar for each stage, one after another."""

    _stage: str | None = None
    _bar: "ProgressBar[int]"

    def show(self, progress: Progress) -> None:
        if not progress.total:
            return
        if progress.stage != self._stage:
            if self._stage:
                self._bar.update(100 - self._bar.pos)
            self.close()
            self._stage = progress.stage
            self._bar = self.enter_context(click.progressbar(length=100, label=f"{progress.stage:<21}"))
        self._bar.update(max(0, 100 * progress.done // progress.total - self._bar.pos))
