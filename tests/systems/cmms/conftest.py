import shutil

import pytest

from permitwork.store.cmms.database import PlantDatabase
from permitwork.store.database import Store
from tests.systems.cmms.plants import NOW, start_own_plant


@pytest.fixture(scope="session")
def empty_databases(tmp_path_factory):
    """Copying them is quicker than migrating for each test."""
    folder = tmp_path_factory.mktemp("empty")
    PlantDatabase(folder / "cmms.db").close()
    Store(folder / "permitwork.db").close()
    return folder


@pytest.fixture
def environment(tmp_path, free_tcp_port, store_settings, empty_databases):
    """No system is configured, so the CMMS is served."""
    shutil.copytree(empty_databases, tmp_path / "data")
    return store_settings | {
        "MCP_DATA_BASE_DIR": str(tmp_path),
        "MCP_APPROVAL_WAIT": "0",
        "MCP_UI_PORT": str(free_tcp_port),
        "CMMS_FIXED_NOW": NOW,
    }


@pytest.fixture
async def boss(connect):
    """The supervisor of an empty plant of their own."""
    agent = await connect(CMMS_ACTOR="boss")
    await start_own_plant(agent)
    return agent
