import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from permitwork.store.database import Store
from permitwork.store.engines import postgresql_engines, sqlite_engines
from permitwork.store.errors import StoreError
from permitwork.store.tables import metadata


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_migrations_build_the_tables_that_the_code_uses(engine, tmp_path, request):
    location = tmp_path / "store.db" if engine == "sqlite" else request.getfixturevalue("new_postgresql")()
    Store(location).close()
    engines = sqlite_engines(location) if engine == "sqlite" else postgresql_engines(location)
    with engines.reads.begin() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    engines.dispose()


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    Store(tmp_path / "store.db").close()
    with closing(sqlite3.connect(tmp_path / "store.db", isolation_level=None)) as connection:
        connection.execute("update alembic_version set version_num = '9999'")
    with pytest.raises(StoreError, match="newer Permitwork"):
        Store(tmp_path / "store.db")


def test_a_store_that_cannot_be_used_is_named_without_its_password(tmp_path):
    (tmp_path / "store.db").write_text("This is no database. " * 100)
    for location in (tmp_path / "store.db", f"postgresql://me:s3cret@/none?host={tmp_path}", "mysql://me:s3cret@host"):
        with pytest.raises(StoreError) as raised:
            Store(location)
        assert "s3cret" not in str(raised.value)
