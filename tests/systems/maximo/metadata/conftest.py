import asyncio

import pytest

from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.systems.maximo.metadata.sync import sync


async def with_connector(settings, work):
    runtime = Runtime(Sources(settings), installed_systems())
    try:
        return await work(runtime.connector("maximo"))
    finally:
        await runtime.close()


@pytest.fixture(scope="session")
def synced_metadata(running_maximo, tmp_path_factory):
    async def fill(maximo):
        await sync(maximo)
        await maximo.finder.warm_up()
        return await maximo.cache.under("")

    running_maximo.reset()
    settings = {"MAXIMO_URL": running_maximo.url, "MAXIMO_API_KEY": running_maximo.api_key}
    return asyncio.run(with_connector(settings | {"MCP_DATA_BASE_DIR": str(tmp_path_factory.mktemp("synced"))}, fill))


@pytest.fixture
async def synced(synced_metadata, environment, anyio_backend):
    """The test's store, of either kind, starts with all that a full sync leaves."""
    await with_connector(environment, lambda maximo: maximo.cache.put(synced_metadata))
