import pytest

from permitwork.sandbox.tdoms import TdomsSandbox
from tests.sandbox.tdoms.caller import Caller
from tests.sandbox.tdoms.vendor import Vendor


@pytest.fixture(scope="session")
def vendor(captures):
    return Vendor(captures / "tdoms")


@pytest.fixture(scope="session")
def running_caller():
    with TdomsSandbox() as sandbox, Caller(sandbox) as caller:
        yield caller


@pytest.fixture
def oms(running_caller):
    """A signed-in caller on fresh data."""
    running_caller.sandbox.reset()
    running_caller.replies.clear()
    running_caller.log_in()
    return running_caller
