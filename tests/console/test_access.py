"""Who gets in, and which requests count as a decision."""

import re
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount

from permitwork.console.access import Viewer
from permitwork.console.app import SECTIONS, build_app
from permitwork.console.local import sign_in
from permitwork.console.visit import Console, Section, page
from permitwork.core.audit.retention import archive_old_months
from permitwork.core.local import local_user
from permitwork.core.plans.desk import Desk
from permitwork.store.audit_archive import Archive
from permitwork.store.rows import AuditEntry


@pytest.fixture
async def waiting(serve, propose):
    agent = await serve()
    return agent, (await propose(agent))["planId"]


async def state_of(agent, plan_id):
    return (await Desk(agent.runtime.store).plan(plan_id)).state


def link_in(tab):
    file = Path(urlsplit(tab).path)
    assert file.stat().st_mode & 0o077 == 0, "other accounts can read it"
    return re.search(r'url=(.*)"', file.read_text())[1].replace("&amp;", "&")


async def test_nothing_is_shown_or_decided_without_a_sign_in(waiting, visitor):
    agent, plan_id = waiting
    stranger = await visitor()
    for path in ("/", "/pulse", "/audit", f"/plans/{plan_id}", f"/plans/{plan_id}/pulse", "/sign-in?token=guess"):
        reply = await stranger.get(path)
        assert reply.status_code == 401
        assert plan_id not in reply.text
        assert "Checked by" not in reply.text
    assert (await stranger.decide(plan_id)).status_code == 401
    assert await state_of(agent, plan_id) == "awaiting_approval"


async def test_the_token_reaches_only_the_browser_and_works_once(
    sqlite_files, serve, propose, desktop, visitor, tmp_path, monkeypatch
):
    monkeypatch.setenv("MAXIMO_API_KEY", "kept-from-the-browser")
    agent = await serve()
    answer = await propose(agent)
    await agent.call("ws_commit", wsId=answer["wsId"])
    (tab,) = desktop.tabs
    link = link_in(tab)
    token = re.search(r"token=([\w-]+)", link)[1]
    assert token not in answer.text + tab + desktop.environment
    assert "kept-from-the-browser" not in desktop.environment

    assert (await (await visitor()).get(f"/sign-in?token={token}")).status_code == 401, "a cookie for every path"
    first = await (await visitor()).get(link)
    assert first.headers["location"].endswith(f"/plans/{answer['planId']}")
    assert "HttpOnly" in first.headers["set-cookie"]
    assert (await (await visitor()).get(link)).status_code == 401
    (session,) = first.cookies.values()
    kept = b"".join(file.read_bytes() for file in (tmp_path / "data").iterdir())
    assert token.encode() not in kept
    assert session.encode() not in kept


async def test_an_old_link_does_not_sign_in(waiting, visitor, monkeypatch):
    monkeypatch.setattr(sign_in, "LINK_SECONDS", -1)
    assert (await (await visitor()).sign_in(waiting[0])).status_code == 401


async def test_signing_out_ends_every_sign_in(waiting, visitor):
    one, other = await visitor(), await visitor()
    for person in (one, other):
        await person.sign_in(waiting[0])
    token = re.search(r'name="form_token" value="(\w+)"', (await one.get("/")).text)[1]
    await one.post("/sign-out", data={"form_token": token})
    assert (await other.get("/")).status_code == 401


async def test_only_the_pages_own_form_decides(waiting, visitor, address):
    agent, plan_id = waiting
    person = await visitor()
    await person.sign_in(agent)
    for status, change in (
        (403, {"form_token": ""}),
        (403, {"form_token": "é"}),
        (403, {"headers": {"origin": "http://127.0.0.1:1"}}),
        (403, {"headers": {"origin": "null"}}),
        (421, {"headers": {"host": "rebound.example"}}),
        (409, {"digest": "0" * 64}),
        (409, {"round": "needs_input 1.0"}),
        (400, {"decision": "maybe"}),
        (413, {"reason": "x" * 70_000}),
    ):
        assert (await person.decide(plan_id, **change)).status_code == status, change
    del person.headers["origin"]
    assert (await person.decide(plan_id)).status_code == 403
    assert await state_of(agent, plan_id) == "awaiting_approval"

    assert (await person.decide(plan_id, "reject", headers={"origin": address})).status_code == 303
    assert await state_of(agent, plan_id) == "rejected"


async def test_every_page_is_confined_and_bad_links_are_explained(waiting, visitor):
    agent, plan_id = waiting
    person = await visitor()
    await person.sign_in(agent)
    for path, status in {
        "/": 200,
        "/audit?page=99999999999999999999&q=%25": 200,
        "/audit?from=yesterday": 400,
        f"/plans/{plan_id}?page=-1": 200,
        f"/plans/{plan_id}?tab=remarks&kind=none": 200,
        f"/plans/{plan_id}?tab=records&kind=group&number=7": 400,
        f"/plans/{plan_id}?tab=other": 400,
        "/plans/plan_none": 404,
        "/nowhere": 404,
    }.items():
        reply = await person.get(path)
        assert reply.status_code == status, path
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]


async def test_the_audit_page_goes_on_into_archived_months(serve, visitor, tmp_path):
    agent = await serve()
    store, now = agent.runtime.store, datetime.now(UTC)
    moments = [*[datetime(2020, 1, 5, tzinfo=UTC)] * 40, *[datetime(2020, 2, 5, tzinfo=UTC)] * 40, *[now] * 60]
    entries = [
        AuditEntry(int(at.timestamp() * 1000), "update", "ann", "maximo", "WO", "ws", "p", f"W-{seq}.", "", "{}", seq)
        for seq, at in enumerate(moments, 1)
    ]
    await store.write(lambda tx: tx.audit.append(entries))
    assert await archive_old_months(store, Archive(tmp_path / "audit"), 6, now) == 80
    await agent.runtime.pages.link("")
    person = await visitor()
    await person.sign_in(agent)

    async def found(**search):
        text = (await person.get("/audit", params=search)).text
        return [int(seq) for seq in re.findall(r"<q>W-(\d+)\.</q>", text)], 'rel="next"' in text

    pages = [await found(page=number) for number in (1, 2, 3)]
    assert [seq for shown, _ in pages for seq in shown] == list(range(140, 0, -1))
    assert [has_older for _, has_older in pages] == [True, True, False]
    assert await found(q="w-7.") == ([7], False)
    (tmp_path / "audit").rename(tmp_path / "elsewhere")
    assert "so they are left out" in (await person.get("/audit?q=w-7.")).text


class Always:
    routes = ()

    def __init__(self, viewer):
        self._viewer = viewer

    async def viewer(self, request):
        return self._viewer


@page("/extra")
async def extra(visit):
    return PlainTextResponse(f"for {visit.viewer.name}")


async def mounted(agent, visitor, viewer):
    sections = (*SECTIONS, Section([extra], "Extra", "/extra"))
    app = build_app(Console(agent.runtime.store, Always(viewer), sections), ["https://permits.example"])
    outer = Starlette(routes=[Mount("/console", app)])
    person = await visitor("https://permits.example", transport=httpx2.ASGITransport(outer))
    person.base_url = "https://permits.example/console"
    return person


async def test_mounted_with_another_access_a_person_sees_only_what_it_allows(waiting, visitor):
    agent, plan_id = waiting
    outsider = await mounted(
        agent, visitor, Viewer("outsider", "session", only_caller="outsider", only_audit_of="outsider")
    )
    for path in ("/", "/audit"):
        assert plan_id not in (await outsider.get(path)).text
    for path in (f"/plans/{plan_id}", f"/plans/{plan_id}/pulse"):
        assert (await outsider.get(path)).status_code == 404
    assert (await outsider.decide(plan_id)).status_code == 404
    assert (await outsider.get("/extra")).text == "for outsider"

    requester = await mounted(
        agent, visitor, Viewer("me", "session", local_user(), barred_from=lambda plan: "it needs another")
    )
    inbox = (await requester.get("/")).text
    assert f'href="/console/plans/{plan_id}"' in inbox
    assert 'href="/console/extra"' in inbox
    assert "Approve and commit" not in (await requester.get(f"/plans/{plan_id}")).text
    assert "it needs another" in (await requester.decide(plan_id)).text
    assert await state_of(agent, plan_id) == "awaiting_approval"


async def test_where_policy_demands_a_second_person_the_page_holds_to_it(serve, propose, visitor):
    agent = await serve(policy='[[second_person]]\nname = "four eyes"\nrole = "supervisor"')
    plan_id = (await propose(agent))["planId"]
    for viewer in (Viewer(local_user(), "session", roles=frozenset(["supervisor"])), Viewer("colleague", "session")):
        person = await mounted(agent, visitor, viewer)
        assert "Someone else must approve" in (await person.get(f"/plans/{plan_id}")).text
        assert (await person.decide(plan_id)).status_code == 403
    supervisor = await mounted(agent, visitor, Viewer("colleague", "session", roles=frozenset(["supervisor"])))
    assert (await supervisor.decide(plan_id)).status_code == 303
    assert (await Desk(agent.runtime.store).plan(plan_id)).decided_by == "colleague"
