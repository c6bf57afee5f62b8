import pytest

from tests.support.sheets import committed


@pytest.fixture
def environment(tmp_path, free_tcp_port, store_settings):
    """No system is configured, so the CMMS is served."""
    return store_settings | {
        "MCP_DATA_BASE_DIR": str(tmp_path),
        "MCP_FILES_DIR": str(tmp_path),
        "MCP_APPROVAL_WAIT": "0",
        "MCP_UI_PORT": str(free_tcp_port),
    }


@pytest.fixture
def load(agent):
    """Imports and commits. Gives the import's answer."""

    async def load(table="work_orders", **arguments):
        staged = await agent.call("cmms_import", table=table, **arguments)
        if "wsId" in staged.facts:
            done = await committed(agent, staged)
            assert done["state"] == "applied", done.text
        return staged

    return load
