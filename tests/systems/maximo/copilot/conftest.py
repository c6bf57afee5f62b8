import pytest


@pytest.fixture
def connect_copilot(connect, maximo):
    maximo.switches.admin_mode_seconds = maximo.switches.configure_seconds = 0.05
    return lambda *answer, **settings: connect(*answer, MCP_COPILOT_MODE="true", **settings)


@pytest.fixture
async def copilot(connect_copilot):
    return await connect_copilot()
