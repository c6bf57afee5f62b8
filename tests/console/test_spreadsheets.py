import pytest

from permitwork.console.local.sign_in import LocalAccess
from permitwork.core.plans import parts, surveying
from tests.support.sheets import totals


@pytest.fixture
def small_parts(monkeypatch):
    for module in (parts, surveying):
        monkeypatch.setattr(module, "STEPS_IN_A_PART", 5)


async def test_an_uploaded_file_is_imported_and_shown_in_parts(serve, page, address, tmp_path, maximo, small_parts):
    agent = await serve()
    await agent.runtime.pages.link("")
    await page.goto(await LocalAccess(agent.runtime.store).one_time_link(address))
    (tmp_path / "new.csv").write_text("assetnum,siteid\n" + "".join(f"UP-{number},BEDFORD\n" for number in range(12)))
    await page.get_by_role("link", name="Upload").click()
    await page.get_by_label("CSV or xlsx file").set_input_files(tmp_path / "new.csv")
    await page.get_by_role("button", name="Upload").click()
    path = await page.locator("[role=status] code").inner_text()

    staged = await agent.call("maximo_import", osName="MXAPIASSET", path=path)
    assert totals(staged) == (12, 0, 0, 0)
    await page.goto((await agent.call("ws_commit", wsId=staged["wsId"]))["link"])
    await page.get_by_role("heading", name="Create 12 MXAPIASSET records").wait_for()
    await page.get_by_role("navigation", name="Parts").get_by_role("link", name="Last").click()
    await page.get_by_text("Part 3 of 3").wait_for()
    assert "UP-11" in await page.locator("main").inner_text()
    await page.get_by_role("button", name="Approve").click()
    await page.locator(".plan[data-state=applied]").wait_for()
    assert len(maximo.sql("select 1 from asset where assetnum like 'UP-%'")) == 12


async def test_an_upload_needs_the_pages_own_form(serve, visitor):
    agent = await serve()
    await agent.runtime.pages.link("")
    person = await visitor()
    await person.sign_in(agent)
    assert (await person.post("/upload", files={"file": b"id\n1"})).status_code == 403
    assert (await person.post("/upload", files={"file": b"id", "second": b"id"})).status_code == 400
