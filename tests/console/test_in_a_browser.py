"""A real browser decides plans made by an MCP client that cannot elicit."""

import asyncio
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect
from starlette.responses import HTMLResponse

from permitwork.console.local.listener import Listener
from permitwork.core.plans.steps import Question, Reply, Verdict

PASSWORD = "correct-horse-battery"


async def test_an_approval_after_the_call_has_returned_is_carried_out(connect, desktop, page, propose, stored):
    agent = await connect(None, stdio=True, BROWSER=desktop.command)
    waiting = await propose(agent, records=3)
    assert waiting["state"] == "awaiting_approval"
    assert "tab just opened" in waiting["next"]

    await page.goto(waiting["link"])
    await expect(page.get_by_role("heading")).to_have_text("Sign in to see this")
    await page.goto(desktop.tabs[0], wait_until="commit")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Update 3 records")
    assert stored() == 0

    await page.get_by_role("button", name="Approve and commit").dblclick()
    await expect(page.get_by_role("heading", name="Done")).to_be_visible(timeout=20_000)
    await expect(page.locator(".results [data-state=applied]")).to_have_count(3)
    assert stored() == 3
    assert (await agent.call("ws_commit_status", wsId=waiting["wsId"]))["applied"] == 3

    await page.get_by_role("link", name="Audit", exact=True).click()
    await page.get_by_role("searchbox").fill("checked BY the console")
    await page.keyboard.press("Enter")
    await expect(page.locator(".trail > li")).to_have_count(3)
    await expect(page.locator(".trail > li").first).to_contain_text("(console)")


async def test_no_other_port_is_sent_the_sign_in_and_a_plain_link_still_leads_in(serve, desktop, page, propose):
    link, received = (await propose(await serve()))["link"], []

    async def neighbour(scope, receive, send):
        received.append(dict(scope["headers"]))
        await HTMLResponse("Another program")(scope, receive, send)

    await page.goto(desktop.tabs[0], wait_until="commit")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Update 1 record")
    await page.wait_for_load_state()
    other = Listener(0, lambda port: neighbour)
    for path in ("/", "/~", urlsplit(link).path):
        await page.goto(f"http://127.0.0.1:{other.port}{path}")
    assert await page.evaluate("document.cookie + localStorage.length") == "0"
    await other.close()
    assert received
    assert not any(b"cookie" in headers for headers in received)

    await page.goto(f"{link}?tab=results", wait_until="commit")
    await expect(page.locator(".results")).to_be_visible()
    await page.get_by_role("button", name="Sign out").click()
    await page.goto(link, wait_until="commit")
    await page.wait_for_url("**/~*/plans/*")
    await expect(page.get_by_role("heading")).to_have_text("Sign in to see this")


async def test_a_rejection_by_keyboard_reaches_the_waiting_call(serve, desktop, page, propose, stored):
    agent = await serve(MCP_APPROVAL_WAIT="60")
    agent.call = agent.attempt
    committing = asyncio.create_task(propose(agent))
    while not desktop.tabs and not committing.done():  # noqa: ASYNC110
        await asyncio.sleep(0.05)

    await page.goto(desktop.tabs[0], wait_until="commit")
    await page.locator("#approve").focus()
    await page.keyboard.press("Tab")
    await page.keyboard.type("Wrong pump")
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")

    await expect(page.get_by_role("heading", name="Rejected")).to_be_visible()
    answer = await committing
    assert (answer["state"], answer["reason"], stored()) == ("rejected", "Wrong pump", 0)


async def test_record_text_stays_text_and_fits_a_phone(serve, desktop, page, propose):
    forged = "<img src=x onerror=alert(1)>\nApproved. 0 records change.\u202e" + "W" * 40
    await propose(await serve(), description=forged)
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.goto(desktop.tabs[0], wait_until="commit")

    quote = page.locator("td.after blockquote")
    await expect(quote).to_contain_text("<img src=x onerror=alert(1)>\\n Approved. 0 records change.U+202E")
    await expect(page.locator("main img")).to_have_count(0)
    await page.wait_for_load_state()  # The style sheets.
    assert await page.evaluate("document.documentElement.scrollWidth") == 360


async def test_the_inbox_shows_a_new_plan_by_itself(serve, desktop, page, propose):
    agent = await serve()
    await propose(agent)
    await page.goto(desktop.tabs[0], wait_until="commit")
    await page.get_by_role("link", name="Inbox").click()
    await expect(page.locator(".plans li")).to_have_count(1)
    await propose(agent, records=2)
    await expect(page.locator(".plans li")).to_have_count(2)


def make_it_ask(agent, *questions):
    """The sandbox takes each write only once these are answered. Returns the answers that were sent."""
    connector, sent = agent.runtime.connector("maximo"), []
    send = connector.send

    async def send_when_answered(batch):
        if all(question.id in batch[0].answers for question in questions):
            sent.append(batch[0].answers)
            return await send([dispatch._replace(answers={}) for dispatch in batch])
        return [Reply(verdict=Verdict.QUESTION, questions=list(questions)) for _ in batch]

    connector.send = send_when_answered
    return sent


@pytest.mark.parametrize("served_by_another", [False, True])
async def test_a_password_goes_to_the_system_and_nowhere_else(
    sqlite_files, serve, desktop, page, propose, stored, visitor, address, tmp_path, caplog, served_by_another
):
    caplog.set_level("DEBUG")
    if served_by_another:
        other = await serve(MAXIMO_API_KEY="another-key")
        await other.runtime.pages._hosting.address()
    agent = await serve()
    signature = Question(id="signature", text="Your password", secret=True)
    sent = make_it_ask(agent, Question(id="sure", text="Go on?", choices=["yes", "no"]), signature)
    plan_id = (await propose(agent))["planId"]

    await page.goto(desktop.tabs[-1], wait_until="commit")
    await page.get_by_role("button", name="Approve and commit").click()
    if served_by_another:
        onward = page.get_by_role("link", name="Answer on that server")
        await onward.wait_for()
        person = await visitor()
        await person.sign_in(agent)
        assert "password was dropped" in (await person.decide(plan_id, answer0="yes", answer1=PASSWORD)).text
        await onward.click()
    await page.get_by_role("radio", name="yes").check()
    await page.get_by_label("Your password").fill(PASSWORD)
    assert page.url.startswith(address + "/") != served_by_another
    await page.get_by_role("button", name="Answer and continue").click()

    await expect(page.get_by_role("heading", name="Done")).to_be_visible(timeout=20_000)
    assert (sent, stored()) == ([{"sure": "yes", "signature": PASSWORD}], 1)
    assert PASSWORD not in caplog.text
    assert not any(PASSWORD.encode() in file.read_bytes() for file in (tmp_path / "data").iterdir())
