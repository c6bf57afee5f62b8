"""Replies that come from something other than Maximo's API, or that quote our request."""

import json

from permitwork.sandbox.maximo import Fault, Switches
from tests.core.plans.helpers import NEW, commit, is_write, stage_new


async def test_a_web_server_that_refuses_a_long_request_is_not_taken_for_a_wrong_address(agent, maximo):
    await agent.query("wonum = '1001'")
    maximo.switches = Switches(max_url_length=100)
    assert (await agent.fail("os_query_builder", osName="MXAPIWODETAIL", where="wonum = '1001'")).code == "too_large"


async def test_the_key_is_taken_out_of_an_error_in_any_row(agent, maximo):
    def refusal(message):
        error = {"reasonCode": "BMXAA4211E", "message": message, "statusCode": "400"}
        return {"_responsemeta": {"status": "400", "padding": " " * 200}, "_responsedata": {"Error": error}}

    ws_id = await stage_new(agent, NEW, NEW | {"description": "Another"})
    rows = [refusal("Refused"), refusal(f"Refused with apikey={maximo.api_key}")]
    maximo.inject(Fault("status", is_write, status=200, body=json.dumps(rows).encode()))
    assert "apikey=[key]" in (await commit(agent, ws_id)).text
