import itertools
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event

from permitwork.store.cmms.database import PlantDatabase
from permitwork.store.cmms.tables import metadata
from permitwork.store.engines import postgresql_engines, sqlite_engines
from tests.support.agent import connected
from tests.support.terminal import run

FILTERS = {
    "list_work_orders": {"status": "open", "priority": "low", "asset_id": "A", "assignee": "a", "overdue_only": True},
    "list_alarms": {"state": "active", "severity": "info", "asset_id": "A", "since": "2026-01-01"},
    "list_assets": {"status": "running", "type": "pump", "location": "Line 1", "criticality": "A"},
}


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_the_migrations_build_the_tables_that_the_code_uses(engine, tmp_path, request):
    location = tmp_path / "cmms.db" if engine == "sqlite" else request.getfixturevalue("new_postgresql")()
    PlantDatabase(location).close()
    engines = sqlite_engines(location) if engine == "sqlite" else postgresql_engines(location)
    with engines.reads.begin() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "cmms_version"})
        assert compare_metadata(context, metadata) == []
    engines.dispose()


async def test_every_list_filter_and_every_get_searches_an_index(tmp_path):
    queries = []

    def note(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT") and "FROM cmms_sample" in statement:
            queries.append((statement, parameters))

    async with connected({"MCP_DATA_BASE_DIR": str(tmp_path)}) as agent:
        await agent.call("get_plant_overview")
        event.listen(Engine, "before_cursor_execute", note)
        try:
            for tool, filters in FILTERS.items():
                for chosen in (
                    *itertools.combinations(filters.items(), 1),
                    *itertools.combinations(filters.items(), 2),
                ):
                    await agent.call(tool, **dict(chosen))
            await agent.call("get_asset", asset_id="AST-0001")
            await agent.call("get_work_order", work_order_id="WO-2026-0001")
        finally:
            event.remove(Engine, "before_cursor_execute", note)
    assert len(queries) > 40
    with closing(sqlite3.connect(tmp_path / "data" / "cmms.db")) as database:
        for statement, parameters in queries:
            plan = database.execute(f"EXPLAIN QUERY PLAN {statement}", parameters).fetchone()[-1]
            assert plan.startswith("SEARCH"), (plan, statement)


async def test_copy_store_takes_the_plant_to_postgresql(tmp_path, new_postgresql):
    local = {"MCP_DATA_BASE_DIR": str(tmp_path)}
    shared = local | {"MCP_DATABASE_URL": new_postgresql()}
    async with connected(local) as agent:
        await agent.call("cmms_save", table="assets", actor="sup.c", fields={"name": "Ölpumpe"})
    assert run(shared, "copy-store").returncode == 0
    async with connected(shared) as agent:
        assert (await agent.call("list_assets", query="ÖLP")).column("id") == ["AST-0017"]
