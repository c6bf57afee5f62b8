"""What guards let through, repair and block in Maximo's configuration."""

import pytest

from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.writes.guards.sameas import sameas_parity
from tests.support.maximo import writes
from tests.systems.maximo.copilot.helpers import FOLLOWER, OBJECTS, PERMIT, commit, create, pending, stage_rows

FAMILY = "from maxattributecfg where sameasobject = 'ASSET' and sameasattribute = 'ASSETNUM'"


@pytest.fixture
async def copilot(connect):
    return await connect(MCP_COPILOT_MODE="true")


async def violation(agent, staged):
    assert (await agent.fail("ws_commit", wsId=staged["wsId"])).code == "guard_violations"
    return staged["guard_violations"][0]


async def test_without_the_guard_one_attribute_restages_its_whole_family(copilot, maximo, monkeypatch):
    monkeypatch.setattr(Maximo, "guards", [guard for guard in Maximo.guards if guard is not sameas_parity])
    await commit(copilot, await stage_rows(copilot, "PERSON", FOLLOWER))
    assert "ASSET.ASSETNUM" in pending(maximo)
    assert len(pending(maximo)) > 20
    assert maximo.sql(f"select distinct maxtype, length {FAMILY}") == [{"maxtype": "ALN", "length": 50}]


@pytest.mark.parametrize("structure", [OBJECTS, "MXOBJECTCFG"])
async def test_an_omitted_definition_is_repaired(copilot, maximo, structure):
    staged = await stage_rows(copilot, "PERSON", FOLLOWER, structure=structure)
    assert "was given the maxtype=UPPER, length=25, scale=0 of ASSET.ASSETNUM" in staged.text
    await commit(copilot, staged)
    assert pending(maximo) == ["PERSON.SPARE"]


async def test_linking_an_existing_attribute_gives_it_the_masters_definition(copilot, maximo):
    link = {"attributename": "SERIALNUM", "sameasobject": "ASSET", "sameasattribute": "ASSETNUM"}
    await commit(copilot, await stage_rows(copilot, "ASSET", link))
    assert pending(maximo) == ["ASSET.SERIALNUM"]


async def test_a_contradiction_is_blocked_with_the_values_required(copilot, maximo):
    for object_name, row, said in (
        ("PERSON", FOLLOWER | {"length": 50}, "must have maxtype=UPPER, length=25, scale=0"),
        ("WORKORDER", {"attributename": "ASSETNUM", "maxtype": "ALN"}, "must have maxtype=UPPER, length=25, scale=0"),
        ("PERSON", FOLLOWER | {"sameasattribute": "NOTHING"}, "does not exist"),
        ("PERSON", FOLLOWER | {"sameasattribute": None}, "give both"),
    ):
        assert said in await violation(copilot, await stage_rows(copilot, object_name, row))
    longer = {"attributename": "ASSETNUM", "length": 30}
    assert "commit the change to" in await violation(copilot, await stage_rows(copilot, "ASSET", longer, FOLLOWER))
    assert not writes(maximo)


async def test_a_master_and_its_follower_can_be_made_together(copilot, maximo):
    follower = FOLLOWER | {"sameasobject": "PERMIT", "sameasattribute": "PERMITNUM"}
    await create(copilot, OBJECTS, objectname="PERMIT", maxattributecfg=[PERMIT, follower])
    assert maximo.sql("select distinct length from maxattributecfg where objectname = 'PERMIT'") == [{"length": 8}]


async def test_the_preview_says_how_far_a_masters_change_reaches(copilot, maximo):
    (family,) = maximo.sql(f"select count(*) as n, count(distinct objectname) as objects {FAMILY}")
    await commit(copilot, staged := await stage_rows(copilot, "ASSET", {"attributename": "ASSETNUM", "length": 30}))
    reach = f"reaches {family['n']} other attributes in {family['objects']} objects"
    assert reach in staged.text
    assert reach in copilot.approver.questions[0]
    assert len(pending(maximo)) == family["n"] + 1


async def test_the_guard_runs_again_at_the_commit(connect, maximo):
    def lengthen_the_master(_):
        maximo.sql("update maxattributecfg set length = 40 where objectname = 'ASSET' and attributename = 'ASSETNUM'")
        return "accept"

    agent = await connect(lengthen_the_master, MCP_COPILOT_MODE="true")
    staged = await stage_rows(agent, "PERSON", FOLLOWER)
    assert "length=40" in (await agent.fail("ws_commit", wsId=staged["wsId"])).text
    assert not writes(maximo)


async def test_outside_copilot_mode_configuration_cannot_be_written(agent, maximo):
    assert not [tool.name for tool in (await agent.client.list_tools()).tools if "dbconfig" in tool.name]
    for structure, fields in (
        ("DMMAXDOMAIN", {"domainid": "X"}),
        ("MXDOMAIN", {"domainid": "X"}),
        ("MXAPIALNDOMAIN", {"domainid": "X", "value": "X"}),
        ("MXOBJECTCFG", {"objectname": "X"}),
        ("DMMAXAPPS", {"app": "X"}),
    ):
        staged = await agent.call("ws_init_new_record", osName=structure, fields=fields)
        assert "--copilot-mode" in await violation(agent, staged)
    assert not writes(maximo)


async def test_grants_cannot_be_written_through_any_structure(copilot, maximo):
    link = {"name": "GRANTS", "parent": "PERSON", "child": "APPLICATIONAUTH", "whereclause": "groupname = :personid"}
    await create(copilot, "DMMAXRELATIONSHIP", **link)
    root = {"objectname": "PERSON", "objectid": 1, "hierarchypath": "PERSON"}
    child = {
        "objectname": "APPLICATIONAUTH",
        "objectid": 2,
        "parentobjid": 1,
        "relation": "GRANTS",
        "hierarchypath": "X",
    }
    await create(copilot, "DMMAXINTOBJECT", intobjectname="XPEOPLE", usewith="OSLC", maxintobjdetail=[root, child])
    grant = {"applicationauth": [{"app": "LABOR", "optionname": "PAYROLL"}]}
    for structure, fields in (
        ("XPEOPLE", {"personid": "X"} | grant),
        ("DMMAXGROUP", {"groupname": "X"} | grant),
        (OBJECTS, {"objectname": "ALIAS", "extendsobject": "APPLICATIONAUTH"}),
    ):
        staged = await copilot.call("ws_init_new_record", osName=structure, fields=fields)
        await violation(copilot, staged)
        assert "APPLICATIONAUTH" in " ".join(staged["guard_violations"])


async def test_a_script_needs_a_person_and_keeps_its_markup(connect, copilot, maximo):
    source = "# <!-- a note -->\n" + "\n".join(f"row{number} = '<b>{number}</b>'" for number in range(9))
    await create(copilot, "DMSCRIPT", autoscript="REPORT", source=source)
    found = await copilot.query("autoscript = 'REPORT'", ["source"], osName="DMSCRIPT")
    assert "<b>0</b>" in found.text
    hosted = await connect(None, MCP_COPILOT_MODE="true", MCP_APPROVAL="client")
    edited = source.replace("row4", "line4")
    staged = await hosted.call("ws_update_field", wsId=found["wsId"], restId="#1", field="source", value=edited)
    assert staged.column("after") == ["line4 = '<b>4</b>'"]
    assert (await hosted.call("ws_commit", wsId=found["wsId"]))["state"] == "awaiting_approval"
