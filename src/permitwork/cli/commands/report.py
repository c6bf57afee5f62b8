from datetime import datetime
from pathlib import Path

import click

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.kpis.figures import Figures, figures_for
from permitwork.core.kpis.request import KpiArguments
from permitwork.core.local import local_user
from permitwork.core.runtime import Runtime, safe_failures

_DATE = click.DateTime(["%Y-%m-%d"])


@click.command("report")
@click.argument("system", required=False)
@click.option("--where", metavar="FILTER", help="Only the work orders that meet it.")
@click.option("--since", type=_DATE, help="The period's first day. Default: that of the history.")
@click.option("--until", type=_DATE, help="Its last day.")
@click.option("--top", type=click.IntRange(1, 50), default=10, show_default=True, help="Assets in each ranking.")
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), default="report.html", show_default=True
)
@with_settings
def command(
    invocation: Invocation,
    system: str | None,
    where: str | None,
    since: datetime | None,
    until: datetime | None,
    top: int,
    output: Path,
) -> None:
    """Write the maintenance KPIs of maximo or cmms as one HTML page."""
    from permitwork.core.kpis.report import is_report, report_page

    if output.is_file() and output.stat().st_size and not is_report(output):
        raise Failure("file_exists", f"{output} is not an earlier report", "remove it, or choose another --output")
    args = KpiArguments(where=where, since=since and since.date(), until=until and until.date(), top=top)
    with invocation.runtime() as runtime:
        figures = run_and_close(runtime, _figures(runtime, system, args))
    try:
        output.write_text(report_page(figures, where), encoding="utf-8")
    except OSError as error:
        raise Failure("cannot_write", f"{output}: {error.strerror}", "choose another --output") from None
    click.echo(f"Wrote {output}: {figures.counts.kinds.total():,} jobs from {figures.history.source}.")


async def _figures(runtime: Runtime, system: str | None, args: KpiArguments) -> Figures:
    served = [name for name, one in runtime.systems.items() if one.work_history]
    if system not in served and (system or len(served) != 1):
        remedy = f"name one of: {', '.join(served)}" if served else "set MAXIMO_URL, or CMMS_DB"
        raise Failure("unknown_system", "which system's work orders are meant is not clear", remedy)
    with safe_failures("the report"):
        return await figures_for(Call(runtime, local_user()), system or served[0], args)
