import asyncio
import shutil

import pytest

from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.systems.maximo.metadata.sync import sync


@pytest.fixture(scope="session")
def synced_store(running_maximo, tmp_path_factory):
    async def fill(runtime):
        await sync(runtime.connector("maximo"))
        await runtime.close()

    running_maximo.reset()
    folder = tmp_path_factory.mktemp("synced")
    settings = {"MAXIMO_URL": running_maximo.url, "MAXIMO_API_KEY": running_maximo.api_key}
    asyncio.run(fill(Runtime(Sources(settings | {"MCP_DATA_BASE_DIR": str(folder)}), installed_systems())))
    return folder


@pytest.fixture
def synced(synced_store, tmp_path, sqlite_files):
    """The test's store starts as a copy of one that was fully synced."""
    shutil.copytree(synced_store, tmp_path, dirs_exist_ok=True)
