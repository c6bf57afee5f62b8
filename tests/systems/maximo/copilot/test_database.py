"""Configure Database and Admin Mode, from staging to a query of the new field."""

import pytest

from permitwork.sandbox.maximo import Switches
from tests.support.maximo import writes
from tests.systems.maximo.copilot.helpers import (
    APPLY,
    OBJECTS,
    PERMIT,
    apply_in_admin_mode,
    commit,
    create,
    pending,
    revoke,
    stage_rows,
)

RETITLE = {"attributename": "SERIALNUM", "title": "Plate"}


@pytest.mark.parametrize("switches", [Switches(), Switches.flipped(), Switches(admin_mode_routes=False, dialect="7.6")])
async def test_a_new_field_with_a_domain_can_be_queried_at_once(copilot, maximo, switches):
    maximo.switches = switches
    assert "permitnum" not in (await copilot.query(select=["*"], pageSize=1)).text
    values = [{"value": "HOT", "description": "Hot work"}]
    await create(copilot, "DMMAXDOMAIN", domainid="PERMIT", domaintype="ALN", maxtype="UPPER", alndomain=values)
    await commit(
        copilot, await stage_rows(copilot, "WORKORDER", PERMIT | {"domainid": "PERMIT", "defaultvalue": "HOT"})
    )
    status = await copilot.call("maximo_dbconfig_status")
    assert (status["level"], status["adminMode"]) == ("STRUCT", "OFF")
    assert "WORKORDER.PERMITNUM" in status.column("name")
    assert (await copilot.fail("maximo_dbconfig_apply", **APPLY)).code == "admin_mode_required"

    await apply_in_admin_mode(copilot)

    *_, applying, turning_off = copilot.approver.questions
    assert "asks to configure database in maximo" in applying
    added = 'add attribute WORKORDER.PERMITNUM: "UPPER(8); defaultvalue HOT; domainid PERMIT; title Permit"'
    assert f'- configure database\n    level: "STRUCT"\n    {added}\n\n' in applying
    assert "asks to switch Admin Mode in maximo" in turning_off
    assert '- switch Admin Mode\n    state: "ON" → "OFF"' in turning_off
    done = await copilot.call("maximo_dbconfig_apply_status")
    assert (done["phase"], done["adminMode"]) == ("CLEAN", "OFF")
    assert (await copilot.query(select=["*"], pageSize=1)).column("permitnum") == ["HOT"]
    found = await copilot.query("permitnum = 'HOT' and wonum = '1001' and siteid = 'BEDFORD'", ["permitnum"])
    staged = await copilot.call("ws_update_field", wsId=found["wsId"], restId="#1", field="permitnum", value="COLD")
    assert "try HOT" in staged["validation_warnings"][0]


async def test_a_title_needs_no_admin_mode(copilot, maximo):
    await copilot.query(osName="MXAPIASSET", pageSize=1)
    await commit(copilot, await stage_rows(copilot, "ASSET", RETITLE))
    assert (await copilot.call("maximo_dbconfig_status"))["level"] == "NONSTRUCT"
    for arguments in ({}, {"confirm": True}, {"confirmToken": "APPLY"}):
        assert (await copilot.fail("maximo_dbconfig_apply", **arguments)).code == "confirmation_required"
    await copilot.call("maximo_dbconfig_apply", **APPLY)
    assert "Plate" in (await copilot.call("maximo_get_metadata", uri="maximo://os/MXAPIASSET/schema")).text
    assert (await copilot.fail("maximo_dbconfig_apply", **APPLY)).code == "nothing_to_apply"


async def test_an_object_with_an_index_a_relationship_and_a_structure(copilot, maximo):
    index = {"name": "PERMIT_NDX1", "uniquerule": "U", "maxsyskeys": [{"colname": "PERMITNUM", "colseq": 1}]}
    await create(copilot, OBJECTS, objectname="PERMIT", maxattributecfg=[PERMIT], maxsysindexes=[index])
    await apply_in_admin_mode(copilot)
    assert 'build index PERMIT.PERMIT_NDX1: "on PERMITNUM; unique Y"' in copilot.approver.questions[-2]
    assert maximo.sql("select 1 from pragma_index_list('permit') where \"unique\"")
    detail = {"objectname": "PERMIT", "objectid": 1, "hierarchypath": "PERMIT"}
    await create(copilot, "DMMAXINTOBJECT", intobjectname="XPERMIT", usewith="OSLC", maxintobjdetail=[detail])
    await create(copilot, "XPERMIT", permitnum="1001")
    link = {"parent": "WORKORDER", "child": "PERMIT", "whereclause": "permitnum = :wonum"}
    await create(copilot, "DMMAXRELATIONSHIP", name="PERMITS", **link)
    found = await copilot.query("wonum = '1001' and siteid = 'BEDFORD'", ["permits.permitnum"])
    assert found.column("permits.permitnum") == ["1001"]


async def test_deleting_an_attribute(copilot, maximo):
    maximo.add_attribute("ASSET", "permitnum")
    await commit(copilot, await stage_rows(copilot, "ASSET", {"attributename": "PERMITNUM", "_action": "Delete"}))
    await apply_in_admin_mode(copilot)
    assert "delete attribute ASSET.PERMITNUM" in copilot.approver.questions[-2]
    assert (await copilot.fail("os_query_builder", osName="MXAPIASSET", select=["permitnum"])).code == "unknown_field"


async def test_a_new_length_is_not_taken_for_a_deletion(copilot, maximo):
    """Maximo marks it D, which on an index means a drop."""
    maximo.add_attribute("ASSET", "permitnum", "UPPER8")
    await commit(copilot, await stage_rows(copilot, "ASSET", {"attributename": "PERMITNUM", "length": 4}))
    assert maximo.sql("select changed from maxattributecfg where attributename = 'PERMITNUM'") == [{"changed": "D"}]
    await apply_in_admin_mode(copilot)
    assert 'change attribute ASSET.PERMITNUM: "length 8 → 4"' in copilot.approver.questions[-2]


async def test_an_index_is_dropped_only_by_an_apply(copilot, maximo):
    index = {"name": "ASSET_NDX9", "maxsyskeys": [{"colname": "STATUS", "colseq": 1}]}
    await commit(copilot, await stage_rows(copilot, "ASSET", index, child="maxsysindexes"))
    await apply_in_admin_mode(copilot)
    dropping = {"name": "ASSET_NDX9", "_action": "Delete"}
    await commit(copilot, await stage_rows(copilot, "ASSET", dropping, child="maxsysindexes"))
    assert maximo.sql("select changed from maxsysindexes") == [{"changed": "D"}]
    await apply_in_admin_mode(copilot)
    assert 'delete index ASSET.ASSET_NDX9: "on STATUS"' in copilot.approver.questions[-2]


async def test_discard_shows_what_would_go_and_leaves_the_live_dictionary(copilot, maximo):
    await commit(copilot, await stage_rows(copilot, "ASSET", PERMIT, RETITLE))
    assert "ASSET.PERMITNUM" in (await copilot.fail("maximo_dbconfig_discard")).text
    await copilot.call("maximo_dbconfig_discard", confirm=True)
    assert not pending(maximo)
    assert not maximo.sql("select 1 from maxattributecfg where title in ('Plate', 'Permit')")


@pytest.mark.parametrize(
    "meddling",
    [
        "update maxattributecfg set changed = 'Y', title = 'X' where attributename = 'WOPRIORITY'",
        "update maxattributecfg set persistent = 0 where changed = 'Y'",
    ],
)
async def test_a_change_made_after_the_approver_looked_stops_the_apply(connect_copilot, maximo, meddling):
    def meddle(_):
        maximo.sql(meddling)
        return "accept"

    maximo.sql("update maxattributecfg set changed = 'Y' where objectname = 'ASSET' and attributename = 'SERIALNUM'")
    agent = await connect_copilot(meddle)
    assert (await agent.fail("maximo_dbconfig_apply", **APPLY))["state"] == "stale"
    assert not writes(maximo)


async def test_a_failed_run_is_a_failure_with_maximos_message(copilot, maximo):
    maximo.switches.configure_seconds = 0.5
    index = {"name": "ASSET_NDX9", "uniquerule": "U", "maxsyskeys": [{"colname": "STATUS", "colseq": 1}]}
    await commit(copilot, await stage_rows(copilot, "ASSET", index, child="maxsysindexes"))
    await copilot.call("maximo_admin_mode", action="on", confirm=True)
    failed = await copilot.fail("maximo_dbconfig_apply", **APPLY)
    assert failed["state"] == "failed"
    assert "UNIQUE constraint failed" in failed.text


async def test_neither_the_host_nor_a_rule_can_approve(connect_copilot, maximo):
    rule = 'name = "all"\nsystem = "maximo"\nstructures = ["(server)"]\noperations = ["action"]\nmax_records = 9'
    policy = f'[[approve]]\n{rule}\nfields = ["state", "level"]'
    agent = await connect_copilot(None, MCP_APPROVAL="client", policy=policy)
    maximo.sql("update maxattributecfg set changed = 'Y' where objectname = 'ASSET' and attributename = 'SERIALNUM'")
    for tool, arguments in (
        ("maximo_dbconfig_apply", APPLY),
        ("maximo_dbconfig_discard", {"confirm": True}),
        ("maximo_admin_mode", {"action": "on", "confirm": True}),
    ):
        assert (await agent.call(tool, **arguments))["state"] == "awaiting_approval"
    assert not writes(maximo)


async def test_ibms_own_options_are_needed_even_where_the_route_does_not_check(copilot, maximo):
    maximo.switches.routes_check_options = False
    for tool, option, arguments in (
        ("maximo_admin_mode", "ADMINMODE", {"action": "on", "confirm": True}),
        ("maximo_dbconfig_apply", "CONFIGURE", APPLY),
        ("maximo_dbconfig_discard", "REMOVE", {"confirm": True}),
        ("maximo_dbconfig_status", "MCPDBCFGSTATUS", {}),
    ):
        revoke(maximo, option)
        refused = await copilot.fail(tool, **arguments)
        assert (refused.code, option in refused.text) == ("not_granted", True)
    assert not writes(maximo)


async def test_a_pending_admin_mode_can_be_cancelled(copilot, maximo):
    assert (await copilot.fail("maximo_admin_mode", action="cancel", confirm=True)).code == "nothing_to_do"
    assert (await copilot.fail("maximo_admin_mode", action="on")).code == "confirmation_required"
    maximo.sql("insert into sandbox_state values ('admin mode', 'on', 1e12)")
    await copilot.call("maximo_admin_mode", action="cancel", confirm=True)
    assert (await copilot.call("maximo_dbconfig_status"))["adminMode"] == "OFF"
