"""Moves a store to the current schema. Alembic is slow to import, so it loads only when there is work for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Engine, inspect, text

from permitwork.store.errors import StoreError

_FOLDER = Path(__file__).parent


class Migrations(NamedTuple):
    scripts: Path = _FOLDER / "versions"
    version_table: str = "alembic_version"


def bring_up_to_date(reads: Engine, writes: Engine, migrations: Migrations) -> None:
    revisions = sorted(script.name.partition("_")[0] for script in migrations.scripts.glob("[0-9]*.py"))
    with reads.begin() as connection:
        stored = _stored_revision(connection, migrations.version_table)
    if stored == revisions[-1]:
        return
    if stored is not None and stored not in revisions:
        raise StoreError(f"the store has format {stored}, written by a newer Permitwork than this one")

    from alembic import command
    from alembic.config import Config

    with writes.connect() as connection, _without_cascades(connection), connection.begin():
        config = Config(attributes={"connection": connection, "version_table": migrations.version_table})
        config.set_main_option("path_separator", "newline")
        config.set_main_option("version_locations", str(migrations.scripts).replace("%", "%%"))
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


@contextmanager
def _without_cascades(connection: Connection) -> Iterator[None]:
    """SQLite alters a table by copying and dropping it, and the drop would delete the rows that refer to it."""
    if connection.dialect.name == "sqlite":
        connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
    try:
        yield
    finally:
        connection.invalidate()  # So that it is never used again.


def _stored_revision(connection: Connection, version_table: str) -> str | None:
    if not inspect(connection).has_table(version_table):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {version_table}"))
    return revision
