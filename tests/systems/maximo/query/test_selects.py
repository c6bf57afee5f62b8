import json

import pytest

from permitwork.sandbox.maximo import Switches
from tests.support.maximo import EITHER_WAY, ONE, work_order, work_order_keys

BUSY = "siteid = 'BEDFORD' and wonum = '1002'"


async def test_the_first_query_needs_a_schema_and_a_page_and_a_restart_only_the_page(connect, maximo):
    for expected in (2, 1):
        maximo.requests.clear()
        answer = await (await connect()).query("status = 'APPR'", ["wonum", "status"], pageSize=50)
        assert (answer["shown"], answer["same"], len(maximo.requests)) == (50, {"status": "APPR"}, expected)
    assert "http" not in answer.text


@EITHER_WAY
async def test_related_fields_children_and_counts(agent, maximo, switches):
    maximo.switches = switches()
    select = ["location", "location.description", "asset.serialnum--serial", "wplabor._dbcount", "status_description"]
    answer = await agent.query(ONE, [*select, "woactivity{taskid}"], rawSelect="rel.asset{assetnum}")
    stored = work_order(maximo)
    (place,) = maximo.sql("select * from locations where location = ? and siteid = 'BEDFORD'", (stored["location"],))
    (asset,) = maximo.sql("select * from asset where assetnum = ? and siteid = 'BEDFORD'", (stored["assetnum"],))
    tasks = maximo.sql("select taskid from workorder where parent = '1001' and siteid = 'BEDFORD' order by taskid")
    planned = maximo.sql("select 1 from wplabor where wonum = '1001' and siteid = 'BEDFORD'")
    assert list(answer.rows[0].values()) == [
        *("1", stored["location"], place["description"], asset["serialnum"], str(len(planned)), "Approved")
    ]
    assert (
        sorted(int(row["taskid"]) for row in answer.tables["woactivity#"]) == [task["taskid"] for task in tasks] != []
    )
    assert answer.tables["asset#"] == [{"asset#": "1.1", "assetnum": stored["assetnum"]}]


async def test_grandchildren_name_their_parents(agent):
    arguments = {"osName": "MXAPIPO", "select": "poline{polinenum,pocost{costlinenum}}"}
    answer = await agent.query("ponum = '1001' and siteid = 'BEDFORD'", **arguments)
    assert answer.tables["poline.pocost#"][0]["poline.pocost#"] == "1.1.1"
    nested = await agent.query("ponum = '1001' and siteid = 'BEDFORD'", useLean=False, **arguments)
    assert json.loads(nested.text)["rows"][0]["poline"][0]["pocost"][0]["#"] == "1.1.1"


async def test_a_long_log_shows_its_newest_entries_its_count_and_the_way_to_the_rest(agent, maximo):
    stored = "select worklogid from worklog where recordkey = '1002' and siteid = 'BEDFORD' order by createdate desc"
    newest = [str(row["worklogid"]) for row in maximo.sql(stored)]
    answer = await agent.query(BUSY, ["worklog{worklogid}"])
    assert [row["worklogid"] for row in answer.tables["worklog#"]] == newest[:10]
    assert "10 of 500 worklog" in answer["cut"]
    rest = await agent.query(
        BUSY, ["worklog{worklogid}"], childOptions=[{"relationship": "WOWORKLOG", "offset": 10, "limit": 490}]
    )
    assert [row["worklogid"] for row in rest.tables["worklog#"]] == newest[10:]


async def test_child_rows_that_do_not_fit_are_cut_and_counted(agent):
    answer = await agent.query(BUSY, ["worklog"], childOptions=[{"relationship": "worklog", "limit": 500}])
    assert len(answer.text) <= 24_000
    assert f"{len(answer.tables['worklog#'])} of 500" in answer["cut"]


async def test_child_options_trim_children_and_never_parents(agent, maximo):
    options = [{"relationship": "worklog", "where": "createby = 'MILLER'", "orderBy": ["worklogid"], "limit": 3}]
    answer = await agent.query(
        "siteid = 'BEDFORD' and wonum in ('1002','1003')", ["worklog{worklogid}"], childOptions=options
    )
    stored = maximo.sql(
        "select worklogid from worklog where recordkey = '1002' and siteid = 'BEDFORD'"
        " and createby = 'MILLER' order by 1"
    )
    assert answer["shown"] == 2
    assert [int(row["worklogid"]) for row in answer.tables["worklog#"]] == [row["worklogid"] for row in stored[:3]]
    assert maximo.requests[-1].query["workorder.woworklog.where"] == 'createby="MILLER"'


@pytest.mark.parametrize("where", ["status = 'WMATL'", "status = 'WMATL' or wopriority = 99"])
async def test_sorting(agent, where):
    answer = await agent.query(
        f"({where}) and wopriority is not null",
        ["wopriority", "estdur"],
        orderBy=["-wopriority", "estdur asc"],
        pageSize=100,
    )
    pairs = [(-int(row["wopriority"]), float(row["estdur"])) for row in answer.rows]
    assert pairs == sorted(pairs)
    assert len(set(pairs)) > 3


async def test_saved_queries_with_parameters(agent, maximo):
    parameters = {"assetnum": "11400", "siteid": "BEDFORD"}
    answer = await agent.query("istask = false", savedQuery="workforasset", savedQueryParams=parameters)
    assert (
        answer["total"] == len(work_order_keys(maximo, "assetnum = '11400' and siteid = 'BEDFORD' and not istask")) > 0
    )
    wrong = await agent.fail("os_query_builder", osName="MXAPIWODETAIL", savedQuery="OPENWRK")
    assert "did you mean OPENWORK" in wrong.text


async def test_wrong_names_are_refused_with_the_nearest(agent):
    for arguments, hint in [
        ({"select": ["wonumm"]}, "wonum"),
        ({"select": ["worklog{descr}"]}, "description"),
        ({"select": ["aset.description"]}, "relatedObjects"),
        ({"rawSelect": "wonum,worklog{description"}, "cannot select"),
        ({"select": ["Work Order"]}, "wonum"),
        ({"orderBy": ["-priority"]}, "wopriority"),
        ({"childOptions": [{"relationship": "worklogs"}]}, "worklog"),
        ({"osName": "MXAPIWODETAILS"}, "did you mean MXAPIWODETAIL"),
        ({"osName": "../script/X"}, "not the name"),
    ]:
        assert hint in (await agent.fail("os_query_builder", **{"osName": "MXAPIWODETAIL"} | arguments)).text


async def test_what_exists_is_suggested_for_a_structure_that_the_site_lacks(agent, maximo):
    maximo.switches = Switches(absent_structures={"MXAPIWO"})
    answer = await agent.fail("os_query_builder", osName="MXAPIWO")
    assert "BMXAA4216E" in answer.text
    assert "MXWO" in answer.text.partition("did you mean")[2]


async def test_html_is_read_as_text_and_left_alone_when_sent_back(agent, maximo):
    answer = await agent.query(ONE, ["description_longdescription"], useLean=False)
    text = answer["rows"][0]["description_longdescription"]
    assert text.startswith("Hi team,\nThe unit tripped twice last night & was")
    assert "current is < 40 A" in text
    staged = await agent.call(
        "ws_update_field", wsId=answer["wsId"], restId="#1", field="description_longdescription", value=text
    )
    assert (staged["staged"], staged["unchanged"]) == (0, 1)


async def test_shortened_text_can_be_read_whole_but_not_written_back(agent, maximo):
    whole = "word " * 6000 + "end"
    maximo.sql("update workorder set description_longdescription = ? where wonum = '1001'", (whole,))
    answer = await agent.query("wonum = '1001' and siteid in ('BEDFORD', 'NASHUA')", ["description_longdescription"])
    row = {"wsId": answer["wsId"], "restId": "#1", "field": "description_longdescription"}
    refusal = await agent.fail("ws_update_field", **row, value=answer.rows[0]["description_longdescription"] + " more")
    assert refusal.code == "shortened_text"
    start = await agent.call("ws_get_records", **row)
    rest = await agent.call("ws_get_records", **row, offset=int(start["more"].rpartition("=")[2]))
    assert start["text"] + rest["text"] == whole
    shrunk = await agent.call("ws_update_field", **row, value="Short.")
    assert "shrinks from 30003 to 6" in shrunk["validation_warnings"][0]


async def test_broken_markup_is_read_as_text(agent, maximo):
    for html, shown in [
        ("<p>see <![note]> here</p>", "see here"),
        ("<p title='a>b'>x &lt; 1<style>p {}</style><!-- c --></p>", "x < 1"),
        ("<p>ok</p>&#" + "9" * 5000, "ok"),
        ("<p>ok</p>" + "<a " * 100_000, "ok"),
    ]:
        maximo.sql("update workorder set description_longdescription = ? where wonum = '1001'", (html,))
        (text,) = (await agent.query(ONE, ["description_longdescription"])).column("description_longdescription")
        assert text.partition("\\n")[0] == shown


async def test_a_child_filter_leaves_other_uses_of_its_relationship_whole(agent, maximo):
    maximo.sql("insert into asset (assetnum, parent, siteid) values ('B', '11400', 'BEDFORD'), ('C', 'B', 'BEDFORD')")
    select = ["rel.children{assetnum,rel.children{assetnum}}"]
    options = [{"relationship": "children", "where": "assetnum = 'B'"}]
    answer = await agent.query("assetnum = '11400'", select, osName="MXAPIASSET", childOptions=options)
    assert [row["assetnum"] for row in answer.tables["children.children#"]] == ["C"]


@EITHER_WAY
async def test_a_record_whose_id_holds_a_slash_can_be_changed(agent, maximo, switches):
    maximo.switches = switches()
    maximo.sql("update workorder set wonum = '???' where wonum = '1003' and siteid = 'BEDFORD'")
    ws_id = (await agent.query("wonum = '???'"))["wsId"]
    await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="wopriority", value=9)
    await agent.call("ws_commit", wsId=ws_id)
    assert work_order(maximo, "???")["wopriority"] == 9
