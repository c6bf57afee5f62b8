import pytest

from tests.support.agent import WORK_ORDERS
from tests.systems.maximo.metadata.helpers import metadata

DICTIONARY_STRUCTURES = {"MXOBJECTCFG", "MXAPIOBJECTCFG"}


async def lookup(agent, attribute, **more):
    return await agent.call("maximo_lookup_values", osName=WORK_ORDERS, attribute=attribute, **more)


async def test_me(agent):
    me = await metadata(agent, "me")
    assert me["site"] == "BEDFORD"
    assert "/" in me["timeZone"]
    assert me["personid"] in (await agent.client.read_resource("maximo://me")).contents[0].text


async def test_an_attribute_shows_its_remarks_domain_and_same_as(agent):
    status, asset, log = (await metadata(agent, f"os/{WORK_ORDERS}/attributes/status,assetnum,worklog.logtype")).rows
    assert status["domain"] == "WOSTATUS"
    assert "WAPPR" in status["values"].split("|")
    assert status["remarks"]
    assert asset["sameAs"] == "ASSET.assetnum"
    assert (await metadata(agent, f"os/{WORK_ORDERS}/object/WORKLOG/attributes/logtype")).rows[0]["values"] == log[
        "values"
    ]


@pytest.mark.parametrize("by_script", [False, True])
async def test_relationships_come_from_structures_or_the_script(agent, maximo, by_script):
    maximo.switches.metadata_script = by_script
    maximo.switches.forbidden_structures = DICTIONARY_STRUCTURES if by_script else set()
    related = await metadata(agent, f"os/{WORK_ORDERS}/relatedObjects")
    assert {"child": "", "object": "ASSET", "relation": "ASSET"} in related.rows
    found = await metadata(agent, "object/WORKORDER/relationships/search/asset")
    assert "assetnum" in next(row["where"] for row in found.rows if row["relation"] == "ASSET")
    assert (await metadata(agent, f"os/{WORK_ORDERS}/attributes/status")).rows[0]["domain"] == "WOSTATUS"


async def test_without_a_dictionary_the_schema_still_answers(agent, maximo):
    maximo.switches.forbidden_structures = DICTIONARY_STRUCTURES
    assert "worklog" in (await metadata(agent, f"os/{WORK_ORDERS}/relatedObjects")).column("child")
    assert "WAPPR" in (await metadata(agent, f"os/{WORK_ORDERS}/attributes/status")).rows[0]["values"]
    assert "MXOBJECTCFG" in (await agent.fail("maximo_get_metadata", uri="maximo://object/WORKORDER")).text


async def test_details_leave_out_what_policy_hides(connect):
    agent = await connect(policy='hidden_fields = ["asset.assetnum"]')
    assert "ASSET.assetnum" not in (await metadata(agent, f"os/{WORK_ORDERS}/attributes/assetnum")).text
    rows = (await metadata(agent, "object/WORKORDER/relationships")).rows
    assert next(row["where"] for row in rows if row["relation"] == "ASSET") == ""
    limited = await connect(policy=f'structures = ["{WORK_ORDERS}"]')
    assert "" not in (await metadata(limited, f"os/{WORK_ORDERS}/relatedObjects")).column("child")
    assert (await limited.fail("maximo_get_metadata", uri="maximo://object/PO")).code == "policy_denied"


async def test_a_domain_is_listed_whole_searched_or_for_one_record(agent):
    assert {"WAPPR", "CLOSE"} <= set((await lookup(agent, "status")).column("value"))
    assert (await lookup(agent, "status", search="waiting MATERIAL")).column("value") == ["WMATL"]
    done = await agent.query("status = 'COMP'")
    assert (await lookup(agent, "status", wsId=done["wsId"], restId="#1")).column("value") == ["CLOSE"]
    assert "WORK" in (await lookup(agent, "worklog.logtype")).column("value")


async def test_a_table_is_searched_within_policy(connect, maximo):
    matching = "select assetnum from asset where siteid = 'BEDFORD' and description like '%pump%'"
    agent = await connect(policy='sites = ["BEDFORD"]')
    found = await lookup(agent, "assetnum", search="pump")
    assert found["total"] == len(maximo.sql(matching)) > 0
    assert set(found.column("siteid")) == {"BEDFORD"}
    assert (await lookup(agent, "assetnum", search='6" %, pump'))["total"] == 0
    assert "CM" in (await lookup(agent, "worktype")).column("worktype")
    assert (await lookup(agent, "siteid")).column("siteid") == ["BEDFORD"]


async def test_a_lookup_cannot_reach_past_policy(connect, maximo):
    [(elsewhere,)] = [
        tuple(row.values()) for row in maximo.sql("select min(workorderid) from workorder where siteid = 'NASHUA'")
    ]
    agent = await connect(policy=f'sites = ["BEDFORD"]\nstructures = ["{WORK_ORDERS}"]\nhidden_fields = ["worktype"]')

    async def refusal(attribute, **more):
        return (await agent.fail("maximo_lookup_values", osName=WORK_ORDERS, attribute=attribute, **more)).code

    assert await refusal("assetnum") == "policy_denied"
    assert await refusal("status", setupdata={"siteid": "NASHUA"}) == "policy_denied"
    assert await refusal("status", restId=str(elsewhere)) in ("record_not_found", "policy_denied")
    assert await refusal("worktype") == "unknown_field"
    assert await refusal("status", restId="#1") == "bad_arguments"
