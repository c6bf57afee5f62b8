from pathlib import Path

import click

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.cli.progress import ProgressLine
from permitwork.core.call import Call
from permitwork.core.local import local_user
from permitwork.core.plans.wording import counted
from permitwork.core.runtime import Runtime, safe_failures
from permitwork.core.sheets.settings import SheetSettings
from permitwork.core.sheets.table import Wish, sheets_of


@click.command("export")
@click.argument("system")
@click.argument("table")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--where", metavar="FILTER", help="Such as \"status = 'APPR' and wopriority <= 2\".")
@click.option("--select", metavar="FIELDS", help="Separated by commas. The keys are always there.")
@click.option("--order-by", metavar="FIELDS", help="Separated by commas; -field descends.")
@click.option("--replace", is_flag=True, help="Write over FILE if it exists.")
@with_settings
def command(invocation: Invocation, system: str, table: str, file: Path, replace: bool, **wish: str | None) -> None:
    """Save the records of a table or object structure as FILE, which ends in .xlsx or .csv."""
    asked = Wish.model_validate(wish, by_name=True)
    with invocation.runtime() as runtime, safe_failures("the export"):
        records = run_and_close(runtime, _export(runtime, system, table, asked, file, replace))
    click.echo(f"Saved {counted(records, 'record')} in {click.format_filename(file)}.")


async def _export(runtime: Runtime, system: str, table: str, wish: Wish, path: Path, replace: bool) -> int:
    from permitwork.core.sheets.exporting import export, new_file, writer_for

    call, writer = Call(runtime, local_user()), writer_for(path.name)
    extract = await sheets_of(call, system).extract(call, table, wish)
    with new_file(path, replace=replace) as file, ProgressLine() as progress:
        return await export(extract, writer(file), runtime.load(SheetSettings).max_rows, progress.show)
