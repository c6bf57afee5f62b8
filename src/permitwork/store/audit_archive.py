"""The monthly SQLite files that hold old audit entries. Each has the store's own `audit_entries` table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, inspect
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.exc import DBAPIError

from permitwork.store.audit import Audit
from permitwork.store.errors import StoreError
from permitwork.store.queries import as_values, select_as
from permitwork.store.rows import AuditEntry, AuditSearch
from permitwork.store.tables import audit_entries

_BUSY_SECONDS = 30


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def files(self) -> list[Path]:
        return sorted(self.folder.glob("audit-????-??.db"))

    def read(self, file: Path, search: AuditSearch, *, newest_first: bool) -> Iterator[AuditEntry]:
        with _opened(file) as connection:
            if inspect(connection).has_table(audit_entries.name):  # A crash may have left the file empty.
                yield from Audit(connection).in_order(search, newest_first=newest_first)

    def keep(self, month: str, entries: Sequence[AuditEntry]) -> None:
        """On disk when it returns. Keeping an entry again, as after a crash, changes nothing."""
        file = self.folder / f"audit-{month}.db"
        with _opened(file, create=True) as connection:
            connection.exec_driver_sql("PRAGMA synchronous=EXTRA")
            audit_entries.create(connection, checkfirst=True)
            connection.execute(insert(audit_entries).on_conflict_do_nothing(), [as_values(one) for one in entries])
            numbers = audit_entries.c.seq.in_([entry.seq for entry in entries])
            kept = connection.execute(select_as(AuditEntry, audit_entries).where(numbers).order_by("seq"))
            if [AuditEntry(*row) for row in kept] != list(entries):
                raise StoreError(f"{file} holds other entries under the same numbers: is it another store's?")
            connection.commit()


@contextmanager
def _opened(file: Path, *, create: bool = False) -> Iterator[Connection]:
    address = URL.create("sqlite", database=str(file))
    engine = create_engine(address, connect_args={"timeout": _BUSY_SECONDS}, poolclass=NullPool, hide_parameters=True)
    try:
        if create:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
        with engine.connect() as connection:
            yield connection
    except (OSError, DBAPIError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise StoreError(f"the audit archive {file} cannot be used ({cause})") from error
