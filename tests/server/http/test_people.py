"""People sign in through a real OpenID Connect provider, or with an account."""

import re
import time
from datetime import timedelta
from types import SimpleNamespace

import httpx2
import jwt
import pytest
from oidc_provider_mock import User, run_server_in_thread

from permitwork.core.callers import accounts
from permitwork.server.http import oidc as provider_module
from tests.support.company import bearer
from tests.support.maximo import staged_priority, work_order

USERS = {"planner": ["planners"], "supervisor": ["planners", "supervisors"], "visitor": []}
ROLE_SCOPES = '{"planners": ["read", "write"], "supervisors": ["approve"]}'
PASSWORD = "correct horse battery"


@pytest.fixture(scope="module")
def issuer():
    users = [User(sub=name, claims={"groups": groups}) for name, groups in USERS.items()]
    with run_server_in_thread(user_claims=users) as provider:
        yield f"http://localhost:{provider.server_port}"


@pytest.fixture
def oidc(issuer):
    client = {"MCP_OIDC_CLIENT_ID": "console", "MCP_OIDC_CLIENT_SECRET": "s", "MCP_OIDC_AUDIENCE": "permitwork-api"}
    return {"MCP_OIDC_ISSUER": issuer, "MCP_OIDC_ROLE_SCOPES": ROLE_SCOPES, **client}


def token_from(issuer, user, audience="permitwork-api"):
    """This provider's access tokens are opaque, so its ID token stands in: a JWT for the audience that we ask as."""
    request = {"client_id": audience, "redirect_uri": "http://localhost/back"}
    asked = request | {"response_type": "code", "scope": "openid", "nonce": "n"}
    code = httpx2.URL(httpx2.post(f"{issuer}/oauth2/authorize", params=asked, data={"sub": user}).headers["location"])
    form = request | {"grant_type": "authorization_code", "code": code.params["code"], "client_secret": "s"}
    return httpx2.post(f"{issuer}/oauth2/token", data=form).json()["id_token"]


async def through_provider(company, user, destination="/"):
    company.http.cookies.clear()
    leaving = await company.http.get("/console/sign-in/company", params={"next": destination})
    returning = await company.http.post(leaving.headers["location"], data={"sub": user})
    return await company.http.get(returning.headers["location"], follow_redirects=True)


def root_of(page):
    return re.search('data-root="(.*?)"', page.text)[1]


async def submit(company, page, path, **fields):
    hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    path = root_of(page) + path
    return await company.http.post(path, data=hidden | fields, headers={"origin": company.url}, follow_redirects=True)


async def test_claims_become_scopes_and_other_tokens_are_refused(serve, issuer, oidc):
    company = await serve(**oidc)
    good = token_from(issuer, "supervisor")
    claims = jwt.decode(good, options={"verify_signature": False})
    header, _, signature = good.split(".")
    edited = jwt.encode(claims | {"sub": "other"}, None, "none").split(".")[1]
    with run_server_in_thread() as stranger:
        foreign = token_from(f"http://localhost:{stranger.server_port}", "supervisor")
    expected = {
        good: 200,
        token_from(issuer, "planner"): 403,
        token_from(issuer, "supervisor", "another-app"): 401,
        f"{header}.{edited}.{signature}": 401,
        jwt.encode(claims, "k" * 32, "HS256", jwt.get_unverified_header(good) | {"alg": "HS256"}): 401,
        foreign: 401,
    }
    for token, status in expected.items():
        assert (await company.http.get("/api/plans", headers=bearer(token))).status_code == status
    assert (await company.http.get("/.well-known/oauth-protected-resource")).json()["authorization_servers"][
        0
    ] == issuer


async def test_an_expired_token_is_refused(serve, oidc):
    user = User(sub="supervisor", claims={"groups": USERS["supervisor"]})
    with run_server_in_thread(user_claims=[user], access_token_max_age=timedelta(minutes=-2)) as provider:
        issuer = f"http://localhost:{provider.server_port}"
        company = await serve(**oidc | {"MCP_OIDC_ISSUER": issuer})
        token = token_from(issuer, "supervisor")
        assert (await company.http.get("/api/plans", headers=bearer(token))).status_code == 401


async def test_known_keys_serve_for_a_while_when_the_provider_is_down(serve, oidc, monkeypatch):
    with run_server_in_thread(user_claims=[User(sub="supervisor", claims={"groups": ["supervisors"]})]) as provider:
        issuer = f"http://localhost:{provider.server_port}"
        company, token = await serve(**oidc | {"MCP_OIDC_ISSUER": issuer}), token_from(issuer, "supervisor")
        assert (await company.http.get("/api/plans", headers=bearer(token))).status_code == 200

        async def down(*_, **__):
            raise provider_module._unavailable("down")

        monkeypatch.setattr(provider_module.Provider, "_json", down)
    for minutes_later, status in ((11, 200), (21, 503)):
        later = time.monotonic() + 60 * minutes_later
        monkeypatch.setattr(provider_module, "time", SimpleNamespace(monotonic=lambda later=later: later))
        assert (await company.http.get("/api/plans", headers=bearer(token))).status_code == status


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_person_who_may_approve_can_be_asked_in_their_host(serve, issuer, oidc, mode):
    company = await serve(**oidc, MCP_APPROVAL="ask")
    states = []
    for user in ("planner", "supervisor"):
        agent = await company.agent(token_from(issuer, user), "accept", mode)
        states.append((await agent.call("ws_commit", wsId=await staged_priority(agent)))["state"])
    assert states == ["awaiting_approval", "applied"]


async def test_the_console_through_the_provider(serve, issuer, oidc, maximo):
    company = await serve(**oidc)
    planner, machine = await company.agent(token_from(issuer, "planner")), await company.agent()
    own = (await planner.call("ws_commit", wsId=await staged_priority(planner)))["planId"]
    others = (await machine.call("ws_commit", wsId=await staged_priority(machine, 8)))["planId"]
    decision = f"/plans/{own}/decision"

    assert (await through_provider(company, "visitor")).status_code == 403
    inbox = await through_provider(company, "planner", "https://evil.example")
    assert (inbox.url.path, own in inbox.text, others in inbox.text) == (f"{root_of(inbox)}/", True, False)
    assert (await company.http.get(f"{root_of(inbox)}/plans/{others}")).status_code == 404
    assert others not in (await company.http.get(f"{root_of(inbox)}/audit")).raise_for_status().text
    assert (await submit(company, inbox, decision, decision="approve")).status_code == 403

    page = await through_provider(company, "supervisor", f"/plans/{own}")
    assert own not in (await company.http.get(f"{root_of(page)}/audit")).raise_for_status().text
    assert (root_of(page) != root_of(inbox), "by <b>planner&#39;s agent</b>" in page.text) == (True, True)
    await submit(company, page, decision, decision="approve")
    assert (await planner.call("ws_commit_status", planId=own))["state"] == "applied"
    assert "oidc:supervisor via console" in (await planner.call("maximo_get_audit_logs", operation="approve")).text


async def test_a_callback_from_another_browser_signs_nobody_in(serve, oidc):
    company = await serve(**oidc)
    leaving = await company.http.get("/console/sign-in/company")
    returning = await company.http.post(leaving.headers["location"], data={"sub": "supervisor"})
    await company.http.get("/console/sign-in/company")
    assert (await company.http.get(returning.headers["location"], follow_redirects=True)).status_code == 401


async def test_a_person_stores_their_own_credential(serve, issuer, oidc, maximo):
    company = await serve(**oidc)
    page = await through_provider(company, "planner", "/credentials")
    saved = await submit(company, page, "/credentials/maximo/default", do="save", MAXIMO_API_KEY="typed-key")
    assert ("in use" in saved.text, "typed-key" in saved.text) == (True, False)
    await (await company.agent(token_from(issuer, "planner"))).attempt("os_query_builder", osName="MXAPISR")
    assert maximo.requests[-1].headers["apikey"] == "typed-key"


async def test_an_account_signs_in_approves_and_is_signed_out_by_its_removal(company, maximo):
    await company.accounts.add_person("desk", PASSWORD, ["approve"])
    agent = await company.agent()
    plan = await agent.call("ws_commit", wsId=await staged_priority(agent))
    sign_in = await company.http.get(plan["link"])
    assert (await submit(company, sign_in, "/sign-in", name="desk", password="wrong")).status_code == 401
    page = await submit(company, sign_in, "/sign-in", name="Desk", password=PASSWORD)
    assert re.search(r"by <b>machine client agent-\w+</b>", page.text)
    assert [cookie.path for cookie in company.http.cookies.jar] == [root_of(page)] != ["/console"]
    await submit(company, page, f"/plans/{plan['planId']}/decision", decision="approve")
    await agent.call("ws_commit_status", planId=plan["planId"])
    assert work_order(maximo)["wopriority"] == 9
    await company.accounts.remove("account:desk")
    assert (await company.http.get(f"{root_of(page)}/")).status_code == 401


async def test_guessing_passwords_is_slowed(company, monkeypatch):
    monkeypatch.setattr(accounts, "_hash", lambda *_: "quick and wrong")
    page = await company.http.get("/console/")
    attempts = [await submit(company, page, "/sign-in", name="desk", password="guess") for _ in range(7)]
    assert attempts[-1].status_code == 429
