"""Several processes, one console; and `permitwork ui`."""

import asyncio
import os
import pty
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx2
import pytest
from starlette.responses import Response

from permitwork.console.local import LocalConsole, browser
from permitwork.console.local.listener import Listener
from permitwork.console.local.proof import is_our_console
from tests.support.agent import connected
from tests.support.terminal import COMMAND


async def eventually(check):
    async with asyncio.timeout(30):
        while not await check():  # noqa: ASYNC110
            await asyncio.sleep(0.1)


async def test_a_second_process_shares_the_console_and_takes_it_over(environment, serve, propose, address):
    guest = await serve()
    async with connected(environment, None, stdio=True) as host:
        assert (await propose(host))["link"].startswith(address + "/")
        assert (await propose(guest, records=2))["link"].startswith(address + "/")
    await eventually(lambda: is_our_console(guest.runtime.store, int(environment["MCP_UI_PORT"])))


async def test_a_console_of_another_store_is_not_used(sqlite_files, serve, propose, address, tmp_path):
    await propose(await serve(MCP_DATA_BASE_DIR=str(tmp_path / "other")))
    assert not (await propose(await serve()))["link"].startswith(address + "/")


async def test_a_listener_that_relays_the_proof_gets_no_token(environment, serve, propose, desktop, address, tmp_path):
    real_console, asked = [], []

    async def relay(scope, receive, send):
        asked.append(scope["path"])
        headers = {}
        if real_console:
            async with httpx2.AsyncClient(trust_env=False) as client:
                reply = await client.get(f"{real_console[0]}/proof?{scope['query_string'].decode()}")
            headers = {"x-proof": reply.headers.get("x-proof", "none")}
        await Response(headers=headers)(scope, receive, send)

    squatter = Listener(int(environment["MCP_UI_PORT"]), lambda port: relay)
    agent = await serve()
    real_console.append((await propose(agent))["link"].partition("/plans")[0])
    second = await propose(agent, records=2)
    await squatter.close()

    assert second["link"].startswith(real_console[0] + "/")
    assert real_console[0] != address
    assert set(asked) == {"/proof"}
    pages = [file.read_text() for file in tmp_path.glob("permitwork-*.html")]
    assert len(pages) == 2
    assert not any(address + "/" in page for page in pages)


async def test_closing_removes_the_forwarding_page(environment, desktop, propose, tmp_path):
    async with connected(environment, None) as agent:
        agent.runtime.pages = LocalConsole(agent.runtime)
        await propose(agent)
        assert list(tmp_path.glob("permitwork-*.html"))
    assert not list(tmp_path.glob("permitwork-*.html"))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a browser")
@pytest.mark.parametrize("chosen", ["", "lynx"])
def test_a_text_browser_is_never_started(tmp_path, monkeypatch, chosen):
    (tmp_path / "lynx").write_text(f"#!/bin/sh\n: > {tmp_path}/started\n")
    (tmp_path / "lynx").chmod(0o700)
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path), "TERM": "xterm", "BROWSER": chosen})
    assert not browser.launch(tmp_path / "page.html")
    assert not (tmp_path / "started").exists()


def test_listing_tools_loads_no_part_of_the_console():
    code = "import sys, permitwork.console.local; print({'jinja2', 'starlette', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@asynccontextmanager
async def ui(environment, *, terminal):
    """Runs `permitwork ui`, and gives what it printed."""
    ours, theirs = pty.openpty() if terminal else os.pipe()
    streams = {"stdin": theirs if terminal else subprocess.DEVNULL, "stdout": theirs, "stderr": theirs}
    folder = environment["MCP_DATA_BASE_DIR"]
    process = await asyncio.create_subprocess_exec(*COMMAND, "ui", env=environment, cwd=folder, **streams)
    os.close(theirs)
    try:
        printed = b""
        while b"Ctrl-C" not in printed:
            printed += (more := await asyncio.to_thread(os.read, ours, 4096))
            assert more, printed
        yield printed.decode()
    finally:
        process.terminate()
        status = await process.wait()
        os.close(ours)
    assert status == 0


@pytest.fixture
async def orphan(environment, propose):
    """A plan whose server has exited."""
    async with connected(environment, None) as agent:
        return (await propose(agent))["planId"]


async def test_ui_gives_no_token_to_a_pipe(environment, desktop, address):
    async with ui(environment | {"BROWSER": desktop.command}, terminal=False) as printed:
        assert address in printed
        assert "token" not in printed
    assert not desktop.tabs


async def test_ui_with_no_system_says_that_no_server_runs(environment, orphan, visitor, stored):
    bare = {name: value for name, value in environment.items() if not name.startswith("MAXIMO")}
    async with ui(bare, terminal=True) as printed:
        person = await visitor()
        await person.follow(re.search(r"http\S+token=\S+", printed)[0])
        assert (await person.decide(orphan)).status_code == 303
        assert "No server is running" in (await person.get(f"/plans/{orphan}")).text
    assert stored() == 0


async def test_ui_with_a_system_carries_out_the_plan(environment, orphan, visitor, stored):
    async with ui(environment, terminal=True) as printed:
        person = await visitor()
        await person.follow(re.search(r"http\S+token=\S+", printed)[0])
        await person.decide(orphan)

        async def is_applied():
            return (await person.get(f"/plans/{orphan}/pulse")).json()["version"].startswith("applied")

        await eventually(is_applied)
    assert stored() == 1
