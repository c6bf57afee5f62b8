import pytest

from permitwork.sandbox.tdoms import Switches, TdomsSandbox
from tests.conftest import CAPTURES
from tests.systems.tdoms.helpers import settings_for
from tests.systems.tdoms.vendor_requests import VendorRequests


@pytest.fixture(scope="session")
def vendor_if_present():
    return VendorRequests(CAPTURES / "tdoms") if CAPTURES.is_dir() else None


@pytest.fixture(scope="session")
def vendor(captures, vendor_if_present):
    return vendor_if_present


@pytest.fixture(scope="session")
def running_tdoms():
    with TdomsSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def switches():
    return Switches


@pytest.fixture
def tdoms(running_tdoms, switches, vendor_if_present):
    """Every body that a test makes the client send is also held to the vendor's schema."""
    running_tdoms.reset()
    running_tdoms.switches = switches()
    yield running_tdoms
    if vendor_if_present:
        bodies = {(one.method, one.path, one.body): one for one in running_tdoms.requests if one.body}.values()
        assert [text for one in bodies for text in vendor_if_present.objections(one.method, one.path, one.json)] == []


@pytest.fixture
def environment(tdoms, tmp_path, free_tcp_port, store_settings):
    local = {"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_APPROVAL_WAIT": "0", "MCP_UI_PORT": str(free_tcp_port)}
    return store_settings | local | settings_for(tdoms) | {"TDOMS_JOB_SEARCH_SECONDS": "0.3"}
