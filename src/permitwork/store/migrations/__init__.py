"""Moves a store to the current schema. Alembic is slow to import, so it loads only when there is work for it."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from permitwork.store.errors import StoreError

_FOLDER = Path(__file__).parent
REVISIONS = sorted(script.name.partition("_")[0] for script in (_FOLDER / "versions").glob("[0-9]*.py"))


def bring_up_to_date(reads: Engine, writes: Engine) -> None:
    with reads.begin() as connection:
        stored = _stored_revision(connection)
    if stored == REVISIONS[-1]:
        return
    if stored is not None and stored not in REVISIONS:
        raise StoreError(f"the store has format {stored}, written by a newer Permitwork than this one")

    from alembic import command
    from alembic.config import Config

    with writes.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, "head")


def _stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
