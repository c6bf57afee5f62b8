import json

import pytest
from playwright.async_api import expect

from permitwork.console.local.hosting import Hosting
from permitwork.core.local import open_store
from permitwork.core.settings import Settings, Sources
from permitwork.core.system import installed_systems
from permitwork.hosts.machine import Machine
from tests.support.agent import connected


@pytest.fixture
def cursor_file(tmp_path, monkeypatch):
    monkeypatch.setattr(Machine, "here", lambda: Machine("linux", tmp_path / "home", {}))
    (tmp_path / "home/.cursor").mkdir(parents=True)
    return tmp_path / "home/.cursor/mcp.json"


@pytest.fixture
async def hosting(tmp_path, free_tcp_port, cursor_file, anyio_backend):
    sources = Sources({"MCP_DATA_BASE_DIR": str(tmp_path / "data"), "MCP_UI_PORT": str(free_tcp_port)})
    hosting = Hosting(open_store(sources.load(Settings)), sources, installed_systems(), None)
    yield hosting
    await hosting.close()


async def test_a_browser_goes_from_an_empty_folder_to_a_working_agent(hosting, page, maximo, cursor_file):
    await page.goto(await hosting.access.one_time_link(await hosting.address()))
    await page.get_by_role("link", name="Connections").click()
    await page.get_by_role("link", name="Add maximo").click()
    await page.get_by_label("Name", exact=True).fill("plant")
    await page.get_by_label("MAXIMO_URL").fill("maximo.example")
    await page.get_by_label("MAXIMO_API_KEY").fill("typed-secret")
    await page.get_by_label("This is production").check()
    await page.get_by_role("button", name="Save and test").click()
    await expect(page.get_by_role("alert").last).to_contain_text("should look like")
    assert "typed-secret" not in await page.content()

    await page.get_by_label("MAXIMO_URL").fill(maximo.url)
    await page.get_by_label("MAXIMO_API_KEY").fill(maximo.api_key)
    await page.get_by_role("button", name="Save and test").click()
    await expect(page.locator(".findings")).to_contain_text("WILSON")
    await expect(page.locator(".findings .fail")).to_have_count(0)

    await page.get_by_role("link", name="Agents").click()
    await page.get_by_role("link", name="Set up Cursor").click()
    await expect(page.locator("pre")).to_contain_text("MCP_DATA_BASE_DIR")
    assert not cursor_file.exists()
    await page.get_by_role("button", name="Write these changes").click()
    await expect(page.get_by_role("heading")).to_have_text("Cursor is set up")

    variables = json.loads(cursor_file.read_text())["mcpServers"]["permitwork"]["env"]
    assert variables.keys() == {"MCP_DATA_BASE_DIR", "MCP_UI_PORT"}
    async with connected(variables) as agent:
        assert (await agent.query(pageSize=0))["total"] > 0
        assert agent.runtime.connections["maximo"].title == "plant (PRODUCTION)"

    await page.get_by_role("link", name="All agents").click()
    await page.get_by_role("link", name="Remove from Cursor").click()
    await page.get_by_role("button", name="Write these changes").click()
    await expect(page.get_by_role("status").last).to_contain_text("backups")
    assert json.loads(cursor_file.read_text()) == {"mcpServers": {}}

    await page.get_by_role("link", name="Connections").click()
    await page.get_by_role("link", name="Edit").click()
    await expect(page.get_by_label("MAXIMO_API_KEY")).to_have_value("")
    await page.get_by_role("button", name="Remove").click()
    await page.get_by_text("No connection is stored").wait_for()


async def test_only_the_change_that_was_shown_is_written(hosting, page, cursor_file):
    address = await hosting.address()
    await page.goto(await hosting.access.one_time_link(address))
    await page.get_by_role("link", name="Agents").click()
    await page.get_by_role("link", name="Set up Cursor").click()
    meanwhile = '{"mcpServers": {"permitwork": {"command": "<b>old</b>"}}}'
    cursor_file.write_text(meanwhile)
    await page.get_by_role("button", name="Write these changes").click()
    await expect(page.locator("main")).to_contain_text("changed since you looked")
    assert cursor_file.read_text() == meanwhile

    await page.goto(f"{address}/agents/cursor/install")
    await expect(page.locator("pre")).to_contain_text("<b>old</b>")
