"""What goes wrong on the way to Maximo is an error that names its cause, and costs no staged work."""

import socket

from permitwork.sandbox.maximo import Fault, MaximoSandbox, Switches
from tests.support.maximo import ONE, staged_priority, work_order


def is_query(request):
    return "/os/" in request.path


async def test_a_failure_is_never_no_rows(agent, maximo):
    for fault, code in [
        (Fault("error_body", is_query, None), "auth_failed"),
        (Fault("login_page", is_query, None), "unexpected_reply"),
        (Fault("status", is_query, None, status=200, body=b"{}"), "unexpected_reply"),
        (Fault("status", is_query, None, status=200, body=b'{"member":[{"Error":{"message":"no"}}]}'), "maximo_error"),
        (Fault("status", is_query, None, status=403), "auth_failed"),
    ]:
        maximo.clear_faults()
        maximo.inject(fault)
        assert (await agent.fail("os_query_builder", osName="MXAPIWODETAIL")).code == code


async def test_the_key_does_not_follow_a_redirect_or_a_foreign_link(agent, maximo):
    with MaximoSandbox(work_orders=10) as elsewhere:
        maximo.inject(Fault("redirect", location=f"{elsewhere.url}/login"))
        answer = await agent.fail("os_query_builder", osName="MXAPIWODETAIL")
        assert (answer.code, "MAXIMO_URL" in answer.text) == ("auth_redirect", True)

        maximo.switches = Switches(link_base=elsewhere.url, replayed_cookie_fails=True)
        ws_id = await staged_priority(agent, where="siteid = 'BEDFORD' and wonum in ('1001', '1003')")
        assert (await agent.call("ws_commit", wsId=ws_id))["applied"] == 2
        assert not elsewhere.requests


async def test_a_wrong_key_is_named_but_not_shown_and_staged_work_outlives_it(connect, maximo):
    ws_id = await staged_priority(await connect())
    wrong = await connect(MAXIMO_API_KEY="not-the-key")
    answer = await wrong.fail("ws_load", wsId=ws_id)
    assert (answer.code, "BMXAA9549E" in answer.text, "not-the-key" in answer.text) == ("auth_failed", True, False)
    await (await connect()).call("ws_commit", wsId=ws_id)
    assert work_order(maximo)["wopriority"] == 9


async def test_an_error_that_quotes_the_key_is_cleaned(agent, maximo):
    maximo.inject(Fault("status", status=400, body=b'{"Error":{"message":"bad header apikey=sandbox"}}'))
    assert "sandbox" not in (await agent.fail("os_query_builder", osName="MXAPIWODETAIL")).text


async def test_a_wrong_address_names_the_setting(connect, maximo, monkeypatch):
    monkeypatch.setattr("permitwork.core.upstream._RETRY_DELAYS", ())
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for url in (f"http://127.0.0.1:{unused.getsockname()[1]}/maximo", f"{maximo.url}x"):
            answer = await (await connect(MAXIMO_URL=url)).fail("os_query_builder", osName="MXAPIWODETAIL")
            assert "MAXIMO_URL" in answer.text


async def test_a_maximo_without_the_api_route_is_reached_by_oslc(connect, maximo):
    maximo.switches = Switches(api_route=False, old_schemas=True)
    agent = await connect(MAXIMO_URL=f"{maximo.url}/oslc")
    assert (await agent.call("ws_commit", wsId=await staged_priority(agent)))["applied"] == 1
    assert "/oslc" in (await (await connect()).fail("os_query_builder", osName="MXAPIWODETAIL")).text


async def test_a_missing_grant_is_named(agent, maximo):
    maximo.switches = Switches(forbidden_structures={"MXAPIASSET"})
    answer = await agent.fail("os_query_builder", osName="MXAPIASSET")
    assert (answer.code, "BMXAA9301E" in answer.text, "grant" in answer.text) == ("not_authorised", True, True)


async def test_staging_without_a_schema_is_an_error_and_so_is_the_commit(connect, maximo):
    agent = await connect(MCP_READ_TIMEOUT="0.5")
    maximo.inject(Fault("hang", lambda request: "jsonschemas" in request.path, seconds=1))
    assert (await agent.fail("ws_init_new_record", osName="MXAPISR", fields={"description": "x"})).code == "timeout"
    assert (await agent.fail("ws_commit", wsId=(await agent.query(ONE))["wsId"])).code == "nothing_staged"


async def test_odd_arguments_get_a_clear_answer(connect):
    agent = await connect(mode="auto", MCP_PROFILE="full")
    ws_id, orders = await staged_priority(agent), {"osName": "MXAPIWODETAIL"}
    for code, tool, arguments in [
        ("bad_arguments", "ws_load", {"wsId": "\ud800"}),
        ("bad_arguments", "ws_load", {"wsId": "a\0"}),
        ("bad_arguments", "ws_batch_update", {"wsId": ws_id, "fields": {"description": "\ud800"}}),
        ("bad_request", "maximo_lookup_values", orders | {"attribute": "assetnum", "search": "b" * 70_000}),
        ("row_not_found", "ws_set_active", {"wsId": ws_id, "restId": "0000000005"}),
        ("bad_select", "os_query_builder", orders | {"select": ["a" * 19_000 + "!"]}),
    ]:
        assert (await agent.fail(tool, **arguments)).code == code
    reading = {"assetnum": "a" * 100_000, "siteid": "BEDFORD", "meter": "RUNHOURS", "reading": "1"}
    assert len((await agent.fail("maximo_add_meter_reading", **reading)).text) < 24_000
    assert (await agent.query(f"{ONE} and description = '{'(' * 90_000}'"))["total"] == 0
