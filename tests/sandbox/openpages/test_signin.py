import base64
import json
import time

import pytest

from permitwork.sandbox.openpages import Switches

GRANT = {"grant_type": "client_credentials"}
EXCHANGES = {
    "iam": ("data", {"grant_type": "urn:ibm:params:oauth:grant-type:apikey"}, "apikey", "access_token"),
    "mcsp": ("json", {}, "apikey", "token"),
    "cp4d": ("json", {"username": "sandbox"}, "password", "token"),
    "oauth": ("data", GRANT | {"client_id": "sandbox"}, "client_secret", "access_token"),
}


def exchange(api, sandbox, mode, secret="sandbox", encoding=None):
    right_encoding, body, secret_name, key = EXCHANGES[mode]
    reply = api.post(sandbox.token_urls[mode], auth=None, **{encoding or right_encoding: body | {secret_name: secret}})
    return reply.json().get(key)


def status_with(api, token):
    return api.get("/types", auth=None, headers={"Authorization": f"Bearer {token}"}).status_code


@pytest.mark.parametrize("mode", EXCHANGES)
def test_a_token_works_until_it_expires(api, sandbox, switches, mode):
    assert exchange(api, sandbox, mode, secret="wrong") is None
    assert exchange(api, sandbox, mode, encoding="json" if EXCHANGES[mode][0] == "data" else "data") is None
    token = exchange(api, sandbox, mode)
    assert status_with(api, token) == 200
    sandbox.expire_tokens()
    assert status_with(api, token) == 401
    switches.token_seconds = 0
    assert status_with(api, exchange(api, sandbox, mode)) == 401


def test_a_new_iam_token_may_not_work_yet(api, sandbox, switches):
    switches.new_token_delay_seconds = 60
    assert status_with(api, exchange(api, sandbox, "iam")) == 401


def test_a_token_may_be_a_jwt(api, sandbox, switches):
    switches.tokens_are_jwts = True
    token = exchange(api, sandbox, "mcsp")
    assert json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["exp"] > time.time()
    assert status_with(api, token) == 200


def test_oauth_may_need_a_basic_header(api, sandbox, switches):
    switches.oauth_secret_in_body = False
    assert exchange(api, sandbox, "oauth") is None
    reply = api.post(sandbox.token_urls["oauth"], data=GRANT, auth=(sandbox.client_id, sandbox.client_secret))
    assert reply.json()["expires_in"] == 3600


def test_basic_takes_the_login_name_and_not_the_address(api, switches):
    (user,) = api.get("/scim/Users", params={"filter": 'emails eq "sandbox@bank.example"'}).json()["Resources"]
    assert api.get("/types", auth=(user["userName"], "sandbox")).status_code == 200
    refused = api.get("/types", auth=("sandbox@bank.example", "sandbox"))
    assert (refused.status_code, refused.json().keys()) == (401, {"status_code", "errors", "trace"})
    switches.single_sign_on = True
    page = api.get("/types", auth=None)
    assert (page.status_code, page.headers["content-type"][:9]) == (200, "text/html")


def test_cloud_pak_joins_its_path_without_a_slash(api, sandbox, switches):
    assert api.get(f"{sandbox.url}/openpages/opgrc/api/v2/types").headers["content-type"].startswith("text/html")
    switches.cp4d_instance = "xyz"
    assert sandbox.url.endswith("/openpages-xyz")
    assert api.get(f"{sandbox.url}-opgrc/api/v2/types").json()["types"]
    assert api.get("/types").status_code == 404
    switches.zen_instance_id = "7"
    assert api.get(f"{sandbox.api_url}/types").status_code == 401
    assert api.get(f"{sandbox.api_url}/types", headers={"ZEN-Service-Instance-Id": "7"}).status_code == 200


def test_saas_has_no_basic_and_allows_180_points_a_minute(api, sandbox):
    sandbox.switches = Switches.saas()
    assert api.get("/types").status_code == 401
    token = exchange(api, sandbox, "iam")

    def query():
        return api.post("/query", json={}, auth=None, headers={"Authorization": f"Bearer {token}"})

    assert {query().status_code for _ in range(35)} == {400}
    assert status_with(api, token) == 200
    assert (query().status_code, "retry-after" in query().headers) == (429, False)
    assert [status_with(api, token) for _ in range(5)] == [200, 200, 200, 200, 429]
    sandbox.switches.sends_retry_after = True
    assert 0 < int(query().headers["retry-after"]) <= 60
    sandbox.sql("update spending set at = at - 60")
    assert status_with(api, token) == 200
