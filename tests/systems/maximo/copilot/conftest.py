import pytest


@pytest.fixture
def connect_copilot(connect, maximo, monkeypatch):
    monkeypatch.setattr("permitwork.systems.maximo.copilot.waiting._FIRST_PAUSE", 0.02)
    maximo.switches.admin_mode_seconds = maximo.switches.configure_seconds = 0.05
    return lambda *answer, **settings: connect(*answer, MCP_COPILOT_MODE="true", **settings)


@pytest.fixture
async def copilot(connect_copilot):
    return await connect_copilot()
