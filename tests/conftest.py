import gc
import os
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.agent import connected
from tests.support.postgresql import find_binaries, postgresql

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")

CAPTURES = Path(__file__).parents[2] / "shared" / "captures"


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run the tests that use a store, on PostgreSQL")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--postgresql"):
        items[:] = [
            item for item in items if {"store_settings", "sqlite_files"} & {*item.fixturenames} == {"store_settings"}
        ]


def pytest_collection_finish():
    """Collecting garbage among so many modules and tests would otherwise take a good part of the run."""
    gc.freeze()
    gc.set_threshold(50_000, 10, 10)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there is a fault. It cannot install what lies in ../shared."""
    report = yield
    if report.skipped and os.environ.get("FAIL_ON_SKIP") and "../shared" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"skipped although FAIL_ON_SKIP is set: {report.longrepr}"
    return report


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def captures():
    if not CAPTURES.is_dir():
        pytest.skip("the captured vendor replies are not in ../shared/captures")
    return CAPTURES


@pytest.fixture(scope="session")
def running_maximo():
    from permitwork.sandbox.maximo import MaximoSandbox

    with MaximoSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def maximo(running_maximo):
    running_maximo.reset()
    return running_maximo


@pytest.fixture(scope="session")
def new_postgresql():
    if (binaries := find_binaries()) is None:
        pytest.skip("PostgreSQL is not installed")
    with postgresql(binaries) as new_database:
        yield new_database


@pytest.fixture
def sqlite_files():
    """For a test that reads or copies the store's files. `--postgresql` leaves it out."""


@pytest.fixture
def store_settings(request):
    """With `--postgresql`, every test that starts a server runs it on PostgreSQL."""
    on_postgresql = request.config.getoption("--postgresql")
    return {"MCP_DATABASE_URL": request.getfixturevalue("new_postgresql")()} if on_postgresql else {}


@pytest.fixture
def environment(maximo, tmp_path, free_tcp_port, store_settings):
    return store_settings | {
        "MAXIMO_URL": maximo.url,
        "MAXIMO_API_KEY": maximo.api_key,
        "MCP_DATA_BASE_DIR": str(tmp_path),
        "MCP_APPROVAL_WAIT": "0",
        "MCP_UI_PORT": str(free_tcp_port),
        "MCP_RECONCILE_ON_STARTUP": "false",
    }


@pytest.fixture
async def connect(environment, tmp_path, anyio_backend):
    """Starts a server and its client. Keywords in capitals are settings; `policy` is the text of a policy file."""
    async with AsyncExitStack() as stack:

        async def start(answer="accept", *, mode="legacy", stdio=False, policy=None, **variables):
            if policy is not None:
                (tmp_path / "policy.toml").write_text(policy)
                variables["MCP_POLICY_FILE"] = str(tmp_path / "policy.toml")
            return await stack.enter_async_context(connected(environment | variables, answer, mode=mode, stdio=stdio))

        yield start


@pytest.fixture
async def agent(connect):
    """An agent whose person accepts every plan."""
    return await connect()
