"""Clients that share no code with the server: the TypeScript SDK and the conformance suite."""

import asyncio
import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.maximo import work_order

NODE_FOLDER = Path(__file__).parents[2] / "node"
GENERIC_SCENARIOS = [
    *("server-initialize", "ping", "tools-list", "resources-list", "prompts-list"),
    *("server-sse-multiple-streams", "dns-rebinding-protection"),
]
SESSION_SCENARIOS = ["tools-list", "server-sse-multiple-streams"]  # The others meet the same code either way.


@pytest.fixture(scope="module")
def node():
    program = shutil.which("node")
    version = subprocess.run([program, "-v"], capture_output=True, text=True, check=True).stdout if program else "v0."
    if int(version[1:].partition(".")[0]) < 22 or not (NODE_FOLDER / "node_modules").is_dir():
        pytest.skip("needs Node 22 or later, and `npm install` in tests/node")

    async def run(*arguments, cwd=NODE_FOLDER, **variables):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        process = await asyncio.create_subprocess_exec(
            program, *arguments, cwd=cwd, env=os.environ | variables, **output
        )
        printed = (await process.communicate())[0].decode()
        assert process.returncode == 0, printed
        return printed

    return run


async def token_adding_proxy(port, token):
    """Passes bytes through, adding a header to each request. The suite has no option for a token."""

    relays = set()  # The event loop alone does not keep a task alive.

    async def pump(reader, writer, change):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(change(chunk))
        writer.close()

    def with_token(chunk):
        return chunk.replace(b" HTTP/1.1\r\n", f" HTTP/1.1\r\nauthorization: Bearer {token}\r\n".encode(), 1)

    async def relay(from_client, to_client):
        relays.add(asyncio.current_task())
        from_server, to_server = await asyncio.open_connection("127.0.0.1", port)
        pumps = pump(from_client, to_server, with_token), pump(from_server, to_client, bytes)
        await asyncio.gather(*pumps, return_exceptions=True)

    return await asyncio.start_server(relay, "127.0.0.1", 0)


@pytest.mark.parametrize(
    ("approval", "scenarios"),
    [("console", GENERIC_SCENARIOS), ("ask", SESSION_SCENARIOS)],
    ids=["stateless", "with sessions"],
)
async def test_the_conformance_suite(serve, node, tmp_path, approval, scenarios):
    company = await serve(MCP_APPROVAL=approval)
    proxy = await token_adding_proxy(company.http.base_url.port, (await company.token())[0])
    url = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}/mcp"
    suite = NODE_FOLDER / "node_modules" / ".bin" / "conformance"
    try:
        for scenario in scenarios:
            printed = await node(suite, "server", "--url", url, "--scenario", scenario, cwd=tmp_path)
            assert " 0 failed" in printed, scenario
    finally:
        proxy.close()


async def test_the_typescript_client_queries_waits_for_approval_and_commits(serve, node, maximo):
    company = await serve(MCP_APPROVAL_WAIT="40")
    committing = asyncio.create_task(node("commit.js", MCP_URL=f"{company.url}/mcp", TOKEN=(await company.token())[0]))
    while not committing.done():
        for plan in await company.runtime.store.read(lambda tx: tx.plans.newest(["awaiting_approval"])):
            await company.decide(plan.id)
        await asyncio.wait([committing], timeout=0.2)
    assert json.loads(committing.result())["state"] == "applied"
    assert work_order(maximo)["wopriority"] == 9
