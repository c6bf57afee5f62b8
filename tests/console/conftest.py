import html
import re
from contextlib import AsyncExitStack

import httpx2
import pytest

from permitwork.console.local import LocalConsole
from permitwork.console.local.sign_in import LocalAccess
from tests.support.browser import Desktop, browser_page


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def browser(anyio_backend):
    async with browser_page() as page:
        yield page.context.browser


@pytest.fixture
async def page(browser):
    """Fails if a page throws, or breaks its content security policy."""
    async with await browser.new_context() as context:
        page, faults = await context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        yield page
    assert not faults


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
        return await self.follow(await LocalAccess(agent.runtime.store).one_time_link(str(self.base_url)))

    async def follow(self, sign_in_link):
        self.base_url = sign_in_link.partition("/sign-in")[0]
        return await self.get(sign_in_link)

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
