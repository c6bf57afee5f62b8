import asyncio

import pytest

from permitwork.core.errors import Failure
from permitwork.core.settings import Sources
from permitwork.sandbox.openpages import Fault, Switches
from permitwork.systems.openpages.settings import OpenPagesSettings
from tests.systems.openpages.support import ask, is_query, refusal

ONE = "SELECT [Name] FROM [Risk] LIMIT 1"


def signing_in(sandbox, mode):
    """Every token address is the sandbox's own."""
    by_key = {"OPENPAGES_USERNAME": "", "OPENPAGES_PASSWORD": "", "OPENPAGES_APIKEY": sandbox.api_key}
    return {
        "iam": by_key | {"OPENPAGES_AUTHENTICATION_URL": sandbox.token_urls["iam"]},
        "mcsp": by_key
        | {"OPENPAGES_AUTHENTICATION_URL": sandbox.token_urls["mcsp"], "OPENPAGES_AUTHENTICATION_TYPE": "bearer"},
        "cp4d": {"OPENPAGES_AUTHENTICATION_TYPE": "cp4d"},
        "oauth": {"OPENPAGES_CLIENT_ID": sandbox.client_id, "OPENPAGES_CLIENT_SECRET": sandbox.client_secret},
    }[mode]


def tokens_issued(sandbox):
    return sum("/api/v2/" not in request.path and request.status == 200 for request in sandbox.requests)


@pytest.mark.parametrize("mode", ["iam", "mcsp", "cp4d", "oauth"])
async def test_a_token_is_shared_and_renewed(connect, either_way, mode, monkeypatch):
    monkeypatch.setattr("permitwork.systems.openpages.api.tokens._IAM_SETTLING_SECONDS", 0)
    either_way.switches.basic_sign_in = False
    agent = await connect(**signing_in(either_way, mode))
    await ask(agent, ONE)
    either_way.expire_tokens()
    await asyncio.gather(*(ask(agent, ONE) for _ in range(4)))
    assert tokens_issued(either_way) == 2


async def test_a_second_401_is_an_error_after_one_refresh(connect, openpages):
    agent = await connect(**signing_in(openpages, "oauth"))
    openpages.inject(Fault("status", is_query, times=None, status=401))
    answer = await refusal(agent, ONE)
    assert answer.code == "auth_failed"
    assert "OPENPAGES_CLIENT_SECRET" in answer.text
    assert tokens_issued(openpages) == sum(map(is_query, openpages.requests)) == 2


async def test_a_token_is_renewed_before_it_expires(connect, openpages, monkeypatch):
    agent = await connect(**signing_in(openpages, "oauth"))
    await ask(agent, ONE)
    monkeypatch.setattr("permitwork.core.sign_in.SignIn._age", openpages.switches.token_seconds - 1)
    openpages.requests.clear()
    await ask(agent, ONE)
    assert (tokens_issued(openpages), [request.status for request in openpages.requests]) == (1, [200, 200])


async def test_a_new_iam_token_is_given_time(connect, openpages, monkeypatch):
    monkeypatch.setattr("permitwork.core.sign_in._SETTLING_PAUSE", 0.02)
    openpages.switches.new_token_delay_seconds = 0.1
    await ask(await connect(**signing_in(openpages, "iam")), ONE)
    assert tokens_issued(openpages) == 1


async def test_a_wrong_secret_is_named_and_never_shown(connect):
    for more in ({}, {"OPENPAGES_AUTHENTICATION_TYPE": "cp4d"}):
        answer = await refusal(await connect(OPENPAGES_PASSWORD="hunter-2", **more), ONE)
        assert (answer.code, "OPENPAGES_PASSWORD" in answer.text, "hunter" in answer.text) == (
            "auth_failed",
            True,
            False,
        )


async def test_cloud_pak_has_its_own_api_root(connect, openpages):
    openpages.switches = Switches(cp4d_instance="x", zen_instance_id="42")
    more = {"OPENPAGES_ZEN_INSTANCE_ID": "42", "OPENPAGES_AUTHENTICATION_TYPE": "cp4d"}
    await ask(await connect(OPENPAGES_BASE_URL=openpages.url, **more), ONE)
    await ask(await connect(OPENPAGES_BASE_URL=openpages.origin, OPENPAGES_INSTANCE_NAME="x", **more), ONE)


async def test_requests_are_paced_under_the_rate_limit(connect, openpages):
    openpages.switches = Switches(rate_limit_points=20, rate_window_seconds=0.3)
    agent = await connect(OPENPAGES_RATE_POINTS="20", OPENPAGES_RATE_SECONDS="0.5")
    await asyncio.gather(*(ask(agent, ONE) for _ in range(7)))
    assert {request.status for request in openpages.requests} == {200}


def test_settings_say_what_is_missing_and_pace_saas():
    base = {"OPENPAGES_BASE_URL": "https://bank.invalid"}
    with pytest.raises(Failure, match="needs OPENPAGES_USERNAME and OPENPAGES_PASSWORD"):
        Sources(base).load(OpenPagesSettings)
    assert Sources(base | {"OPENPAGES_APIKEY": "k"}).load(OpenPagesSettings).points == 180
    with pytest.raises(Failure, match="OPENPAGES_AUTHENTICATION_URL"):
        Sources({"OPENPAGES_APIKEY": "k"}, {"OPENPAGES_AUTHENTICATION_URL": "https://x.invalid"}).check_dotenv(
            [OpenPagesSettings]
        )
