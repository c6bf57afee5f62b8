from permitwork.console.local.hosting import Hosting
from permitwork.core.runtime import Runtime, open_store
from permitwork.core.settings import Settings, Sources
from permitwork.core.system import installed_systems


async def test_a_browser_goes_from_an_empty_folder_to_a_tested_connection(page, maximo, tmp_path, free_tcp_port):
    sources = Sources({"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_UI_PORT": str(free_tcp_port)})
    hosting = Hosting(open_store(sources.load(Settings)), sources, installed_systems(), None)
    try:
        await page.goto(await hosting.access.one_time_link(await hosting.address()))
        await page.get_by_role("link", name="Connections").click()
        await page.get_by_role("link", name="Add maximo").click()
        await page.get_by_label("Name", exact=True).fill("plant")
        await page.get_by_label("MAXIMO_URL").fill("maximo.example")
        await page.get_by_label("MAXIMO_API_KEY").fill("typed-secret")
        await page.get_by_label("This is production").check()
        await page.get_by_role("button", name="Save and test").click()
        assert "should look like" in await page.get_by_role("alert").last.inner_text()
        assert "typed-secret" not in await page.content()

        await page.get_by_label("MAXIMO_URL").fill(maximo.url)
        await page.get_by_label("MAXIMO_API_KEY").fill(maximo.api_key)
        await page.get_by_role("button", name="Save and test").click()
        findings = await page.locator(".findings").inner_text()
        assert ("WILSON" in findings, await page.locator(".findings .fail").count()) == (True, 0)
        assert Runtime(sources, installed_systems()).connections["maximo"].title == "plant (PRODUCTION)"

        await page.get_by_role("link", name="Edit").click()
        assert await page.get_by_label("MAXIMO_API_KEY").input_value() == ""
        await page.get_by_role("button", name="Remove").click()
        await page.get_by_text("No connection is stored").wait_for()
    finally:
        await hosting.close()
