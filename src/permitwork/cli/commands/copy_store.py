import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.errors import Failure
from permitwork.core.local import sqlite_file
from permitwork.systems.cmms.settings import default_file


@click.command("copy-store")
@with_settings
def command(invocation: Invocation) -> None:
    """Copy the data folder's SQLite store into the empty PostgreSQL database in MCP_DATABASE_URL."""
    from permitwork.store.cmms.database import PlantDatabase
    from permitwork.store.database import Store

    settings = invocation.settings()
    if settings.database_url is None:
        raise Failure("bad_setting", "MCP_DATABASE_URL is not set", "set it to the database to copy into")
    if not (source := sqlite_file(settings)).exists():
        raise Failure("no_store", f"there is no store at {source}", "name its data folder with --data-dir")
    target = invocation.store()
    copied = Store(source).copy_into(target)
    if (plant := default_file(settings)).exists():
        copied |= PlantDatabase(plant).copy_into(PlantDatabase(settings.database_url.get_secret_value()))
    click.echo("\n".join(f"{count:>10,}  {table}" for table, count in copied.items() if count))
    click.echo(f"Copied into {target.place}. The SQLite file is unchanged.")
