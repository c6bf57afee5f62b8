from permitwork.sandbox.maximo import Fault
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import EITHER_WAY, ONE


async def warnings(agent, **fields):
    ws_id = (await agent.query(ONE))["wsId"]
    return (await agent.call("ws_batch_update", wsId=ws_id, fields=fields)).facts.get("validation_warnings", [])


@EITHER_WAY
async def test_a_value_that_its_table_lacks_at_the_records_site_gets_a_warning(agent, maximo, switches):
    maximo.switches = switches()
    maximo.sql("insert into asset (assetnum, siteid) values ('ELSEWHERE', 'NASHUA')")
    assert await warnings(agent, lead="NOBODY", assetnum="elsewhere", supervisor="chen", location="BR200") == [
        'lead "NOBODY" is not in its list: see maximo_lookup_values [1001/BEDFORD]',
        'assetnum "ELSEWHERE" is not in its list at "BEDFORD": see maximo_lookup_values [1001/BEDFORD]',
    ]


async def test_a_value_is_looked_up_until_it_is_found(agent, maximo):
    assert await warnings(agent, lead="NEWHIRE")
    maximo.sql("insert into person (personid) values ('NEWHIRE')")
    assert not await warnings(agent, lead="NEWHIRE")
    maximo.requests.clear()
    assert not await warnings(agent, lead="NEWHIRE")
    assert not [request for request in maximo.requests if "getlist" in request.path]


async def test_a_record_of_the_same_plan_counts(agent):
    parent = await agent.call("ws_init_new_record", osName=WORK_ORDERS, fields={"wonum": "P1", "siteid": "BEDFORD"})
    fields = {"parent": "P1", "siteid": "BEDFORD"}
    child = await agent.call("ws_init_new_record", osName=WORK_ORDERS, wsId=parent["wsId"], fields=fields)
    assert "validation_warnings" not in child.facts


async def test_a_lookup_that_fails_or_that_policy_bars_says_nothing(connect, maximo):
    assert not await warnings(await connect(policy=f'structures = ["{WORK_ORDERS}"]'), lead="NOBODY")
    maximo.inject(Fault("login_page", lambda request: "personid=" in request.query.get("oslc.where", "")))
    assert not await warnings(await connect(), lead="NOBODY")
