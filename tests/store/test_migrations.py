import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from permitwork.store.database import Store
from permitwork.store.engines import postgresql_engines, sqlite_engines
from permitwork.store.errors import StoreError
from permitwork.store.migrations import Migrations, bring_up_to_date
from permitwork.store.plans import ImportedRows, Plans
from permitwork.store.rows import Plan, PlanStep
from permitwork.store.tables import metadata

PLAN = Plan("plan", "me", "maximo", "key", "name", "url", "print", "ws", "digest", {}, "applied", 1, 1, finished_at=2)


@pytest.fixture
def engines(location):
    opened = sqlite_engines(location) if isinstance(location, Path) else postgresql_engines(location)
    yield opened
    opened.dispose()


def test_the_migrations_build_the_tables_that_the_code_uses(location, engines):
    Store(location).close()
    with engines.reads.begin() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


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


def test_a_migration_that_rebuilds_a_table_keeps_the_rows_that_refer_to_it(tmp_path):
    scripts = shutil.copytree(Migrations().scripts, tmp_path / "versions", ignore=shutil.ignore_patterns("__*"))
    newest = max(scripts.iterdir()).name[:4]
    (scripts / "9000_rebuild.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{newest}'\ndef upgrade():\n"
        "    with op.batch_alter_table('plans') as plans:\n        plans.alter_column('ws_id', nullable=True)\n"
    )
    Store(tmp_path / "store.db").close()
    engines = sqlite_engines(tmp_path / "store.db")
    with engines.writes.begin() as connection:
        Plans(connection).add(PLAN, [[{"op": "update"}]])
    bring_up_to_date(engines.reads, engines.writes, Migrations(scripts))
    with engines.writes.begin() as connection:
        assert Plans(connection).count_steps(PLAN.id) == {"pending": 1}
        Plans(connection).remove_finished([PLAN.connection], before=3, limit=1)
        assert Plans(connection).count_steps(PLAN.id) == {}
    engines.dispose()


def test_rows_that_the_first_release_imported_are_still_known(engines, tmp_path):
    scripts = shutil.copytree(Migrations().scripts, tmp_path / "first", ignore=lambda _, names: sorted(names)[2:])
    bring_up_to_date(engines.reads, engines.writes, Migrations(scripts))
    drafts = ["new:row-made", "new:row-refused", "new:1"]
    with engines.writes.begin() as connection:
        Plans(connection).add(PLAN, [[{"subject": "ASSET", "ref": draft} for draft in drafts]])
        Plans(connection).journal(PLAN.id, [PlanStep(at, {}, "applied", {"ref": f"_{at}"}) for at in (0, 2)])
    bring_up_to_date(engines.reads, engines.writes, Migrations())
    with engines.reads.begin() as connection:
        assert ImportedRows(connection).records_of(PLAN.connection, "ASSET", drafts) == {"new:row-made": "_0"}
