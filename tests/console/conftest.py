import html
import re
from contextlib import AsyncExitStack

import httpx2
import pytest

from permitwork.console.local import LocalConsole
from permitwork.console.local.sign_in import LocalAccess
from tests.support.browser import Desktop, browser_page


@pytest.fixture
async def page(anyio_backend):
    async with browser_page() as page:
        yield page


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    desktop = Desktop(tmp_path)
    monkeypatch.setenv("BROWSER", desktop.command)
    return desktop


@pytest.fixture
def address(environment):
    return f"http://127.0.0.1:{environment['MCP_UI_PORT']}"


@pytest.fixture
def serve(connect, desktop):
    """An agent without elicitation, whose server runs in this process and has a console."""

    async def start(**variables):
        agent = await connect(None, **variables)
        agent.runtime.pages = LocalConsole(agent.runtime)
        return agent

    return start


@pytest.fixture
def propose():
    async def propose(agent, records=1, **fields):
        """Asks to change the first few work orders that wait for approval."""
        found = await agent.query("siteid = 'BEDFORD' and status = 'WAPPR'", ["wonum"], pageSize=records)
        change = fields or {"description": "Checked by the console"}
        updates = [{"restId": f"#{number + 1}", "fields": change} for number in range(records)]
        await agent.call("ws_multi_update", wsId=found["wsId"], updates=updates)
        return await agent.call("ws_commit", wsId=found["wsId"])

    return propose


@pytest.fixture
def stored(maximo):
    """How many work orders the sandbox holds with a description."""

    def count(description="Checked by the console"):
        return len(maximo.sql("select wonum from workorder where description = ?", [description]))

    return count


class Person(httpx2.AsyncClient):
    async def sign_in(self, agent):
        access = LocalAccess(agent.runtime.store, agent.runtime.settings.data_dir)
        return await self.get(await access.one_time_link(str(self.base_url)))

    async def decide(self, plan_id, decision="approve", headers=None, **changes):
        """Sends the form that the plan's page shows."""
        shown = (await self.get(f"/plans/{plan_id}")).text
        form = {name: html.unescape(value) for name, value in re.findall(r'"hidden" name="(\w+)" value="(.*)"', shown)}
        form |= {"decision": decision} | changes
        return await self.post(f"/plans/{plan_id}/decision", data=form, headers=headers)


@pytest.fixture
async def visitor(address, anyio_backend):
    """Makes plain HTTP clients that keep cookies."""
    async with AsyncExitStack() as stack:

        async def start(origin=address, **options):
            client = Person(base_url=origin, headers={"origin": origin}, trust_env=False, **options)
            return await stack.enter_async_context(client)

        yield start
