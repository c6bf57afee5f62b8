import pytest

from permitwork.sandbox.openpages import OpenPagesSandbox, Switches


@pytest.fixture(scope="session")
def running_openpages():
    with OpenPagesSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def openpages(running_openpages):
    running_openpages.reset()
    return running_openpages


@pytest.fixture(params=[Switches, Switches.flipped], ids=["usual", "flipped"])
def either_way(request, openpages):
    """The sandbox, with every unverified behaviour one way and then the other."""
    openpages.switches = request.param()
    return openpages


@pytest.fixture
def environment(openpages, tmp_path, free_tcp_port, store_settings):
    return store_settings | {
        "OPENPAGES_BASE_URL": openpages.url,
        "OPENPAGES_USERNAME": openpages.user,
        "OPENPAGES_PASSWORD": openpages.password,
        "MCP_DATA_BASE_DIR": str(tmp_path),
        "MCP_APPROVAL_WAIT": "0",
        "MCP_UI_PORT": str(free_tcp_port),
    }
