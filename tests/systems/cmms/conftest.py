import pytest

from tests.systems.cmms.plants import NOW, start_own_plant


@pytest.fixture
def environment(tmp_path, free_tcp_port, store_settings):
    """No system is configured, so the CMMS is served."""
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
