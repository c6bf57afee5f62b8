from contextlib import AsyncExitStack

import pytest

from tests.support.company import serving_here


@pytest.fixture
async def serve(environment, tmp_path, anyio_backend):
    """Starts an HTTP server. Keywords are settings; `policy` is the text of a policy file."""
    async with AsyncExitStack() as stack:

        async def start(policy=None, **variables):
            if policy is not None:
                (tmp_path / "policy.toml").write_text(policy)
                variables["MCP_POLICY_FILE"] = str(tmp_path / "policy.toml")
            return await stack.enter_async_context(serving_here(environment | variables))

        yield start


@pytest.fixture
async def company(serve):
    return await serve()
