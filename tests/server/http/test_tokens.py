import json
import stat
import time

import jwt
import pytest
from mcp.client.auth.extensions.client_credentials import ClientCredentialsOAuthProvider

from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime
from tests.cli.in_process import invoke
from tests.support.company import bearer
from tests.support.maximo import ONE

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
PROTECTED = [
    *(("POST", "/mcp"), ("GET", "/mcp"), ("DELETE", "/mcp"), ("GET", "/metrics")),
    *(("GET", "/api/plans"), ("GET", "/api/plans/x"), ("POST", "/api/plans/x/decision")),
]
CONSOLE = ["/console/", "/console/audit", "/console/pulse", "/console/plans/x", "/console/credentials"]
OPEN = ["/healthz", "/readyz", "/.well-known/oauth-authorization-server", "/.well-known/oauth-protected-resource/mcp"]


async def test_removing_a_client_by_its_name_alone_gives_its_id(company):
    client_id, _ = await company.accounts.add_client("planner", ["read"])
    with pytest.raises(Failure, match=f"give the whole id: client:{client_id}"):
        await company.accounts.remove("client:planner")


async def test_bad_tokens_are_refused_on_every_route(company):
    good, _ = await company.token("read write approve admin")
    removed, caller = await company.token("read write approve admin")
    await company.accounts.remove(caller)
    key = await company.runtime.store.write(lambda tx: tx.shared_keys.get_or_make("tokens"))
    claims = jwt.decode(good, options={"verify_signature": False})
    bad = {
        "missing": {},
        "garbage": bearer("a.b.c"),
        "removed": bearer(removed),
        "expired": bearer(jwt.encode(claims | {"exp": int(time.time()) - 5}, key)),
        "another key": bearer(jwt.encode(claims, "x" * 64)),
        "unsigned": bearer(jwt.encode(claims, None, "none")),
        "another audience": bearer(jwt.encode(claims | {"aud": "other"}, key)),
        "another issuer": bearer(jwt.encode(claims | {"iss": "https://other.example"}, key)),
        "made with a stolen signing key": bearer(jwt.encode(claims | {"jti": "mine"}, key)),
    }
    for why, headers in bad.items():
        for method, path in PROTECTED:
            response = await company.http.request(method, path, headers=headers, json=PING)
            assert response.status_code == 401, (why, method, path)
            assert "resource_metadata" in response.headers["www-authenticate"]
    for path in CONSOLE:
        assert (await company.http.get(path, headers=bearer(good))).status_code == 401
    assert "permitwork_http_requests_total" in (await company.http.get("/metrics", headers=bearer(good))).text


async def test_each_route_needs_its_scope(company):
    approver, _ = await company.token("approve")
    agent, _ = await company.token("read write")
    for method, path in PROTECTED:
        token = approver if path == "/mcp" else agent
        assert (await company.http.request(method, path, headers=bearer(token), json=PING)).status_code == 403, path


async def test_the_tool_list_follows_the_scopes(serve):
    company = await serve(MCP_ENABLE_DEV_MODE="true")
    agents = {
        scopes: await company.agent((await company.token(scopes))[0]) for scopes in ("read", "read write", "admin")
    }
    names = {scopes: {tool.name for tool in (await one.client.list_tools()).tools} for scopes, one in agents.items()}
    assert "os_query_builder" in names["read"] < names["read write"]
    assert "ws_commit" in names["read write"] - names["read"]
    assert names["admin"] == {"mcp_server_status", "mcp_read_logs"}
    assert (await agents["read"].fail("ws_commit", wsId="x")).code == "insufficient_scope"
    assert (await agents["read write"].fail("mcp_read_logs")).code == "insufficient_scope"


async def test_the_token_endpoint(company):
    client_id, secret = await company.accounts.add_client("agent", ["read", "write"])
    grant = {"grant_type": "client_credentials"}

    async def ask(form=grant, password=secret):
        return await company.http.post("/oauth/token", data=form, auth=(client_id, password))

    granted = (await ask(grant | {"scope": "read admin"})).json()
    assert (granted["token_type"], granted["expires_in"], granted["scope"]) == ("bearer", 3600, "read")
    assert (await ask(password="wrong")).json()["error"] == "invalid_client"
    assert (await ask(grant | {"scope": "admin"})).json()["error"] == "invalid_scope"
    assert (await ask({"grant_type": "password"})).json()["error"] == "unsupported_grant_type"
    assert (await ask(grant | {"padding": "x" * 100_000})).status_code == 413


async def test_the_sdk_finds_its_own_way_to_a_token(company):
    class Memory:
        tokens = None

        async def get_tokens(self):
            return self.tokens

        async def set_tokens(self, tokens):
            self.tokens = tokens

        async def get_client_info(self):
            return None

    client_id, secret = await company.accounts.add_client("agent", ["read"])
    provider = ClientCredentialsOAuthProvider(f"{company.url}/mcp", Memory(), client_id, secret, issuer=company.url)
    assert (await (await company.agent(auth=provider)).query(ONE))["total"] == 1


async def test_hosts_and_origins_are_checked_on_every_route(serve, caplog):
    company = await serve(MCP_PUBLIC_URL="https://permits.example.com", MCP_ALLOWED_HOSTS="inside.example")
    for path in (*OPEN, *CONSOLE, "/mcp", "/oauth/token", "/metrics", "/console/static/base.css", "/"):
        assert (await company.http.get(path, headers={"host": "evil.example"})).status_code == 421, path
        assert (await company.http.get(path, headers={"origin": "https://evil.example"})).status_code == 403, path
    assert "MCP_ALLOWED_HOSTS" in caplog.text
    for host in ("permits.example.com", "inside.example"):
        for path in (*OPEN, "/console/static/base.css"):
            assert (await company.http.get(path, headers={"host": host})).status_code == 200, (host, path)
    assert (await company.http.get(OPEN[2])).json()["token_endpoint"] == "https://permits.example.com/oauth/token"


async def test_size_and_rate_are_limited(serve):
    company = await serve(MCP_MAX_REQUEST_MB="1", MCP_RATE_LIMIT="3")
    busy, quiet = (await company.token("read approve"))[0], (await company.token("read approve"))[0]

    async def chunks():
        for _ in range(11):
            yield b" " * 100_000

    as_json = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    for body, limit in ((b" " * 1_100_000, "MCP_MAX_REQUEST_MB"), (chunks(), "MCP_MAX_"), (b"[" * 600_000, "objects")):
        sender = bearer((await company.token())[0])
        refusal = await company.http.post("/mcp", content=body, headers=sender | as_json)
        assert (refusal.status_code, limit in refusal.text) == (413, True)
    responses = [await company.http.get("/api/plans", headers=bearer(busy)) for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429]
    assert int(responses[-1].headers["retry-after"]) <= 20
    assert (await company.http.get("/api/plans", headers=bearer(quiet))).status_code == 200


def test_clients_are_managed_from_the_command_line(environment, tmp_path):
    shown = invoke(environment | {"MCP_OAUTH_CREDS_DIR": str(tmp_path / "out")}, "--setup-oauth").stdout
    saved = tmp_path / "out" / "oauth-credentials.json"
    client_id, secret = json.loads(saved.read_text()).values()
    assert f"client_id: {client_id}\nclient_secret: {secret}\n" in shown
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert not any(secret.encode() in file.read_bytes() for file in (tmp_path / "data").glob("*"))
    assert invoke(environment, "oauth", "list").stdout == f"{client_id}  scopes=read,write\n"
    assert "did you mean approve" in invoke(environment, "oauth", "add", "desk", "--scopes", "aprove").stdout
    assert invoke(environment, "--delete-oauth-client", client_id, "--list-oauth-clients").stdout.endswith("None.\n")


async def test_a_failure_before_serving_keeps_its_reason(serve, monkeypatch):
    async def fail(runtime):
        raise Failure("unreachable", "the system is down", "try later")

    monkeypatch.setattr(Runtime, "prepare", fail)
    with pytest.raises(Failure, match="the system is down"):
        await serve()
