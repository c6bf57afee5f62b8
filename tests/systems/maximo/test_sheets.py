import pytest

from tests.server.test_listing import gpt2_tokens, listed
from tests.support.agent import WORK_ORDERS
from tests.support.maximo import work_order, work_order_keys, writes
from tests.support.sheets import committed, problems, rows_in, save, totals
from tests.support.terminal import run

WAITING = "siteid = 'BEDFORD' and status = 'WAPPR'"
ASSETS = 'Asset,Site,Description,purchaseprice\n00042,bedford,Feed pump,"1,200.50"\n'


@pytest.fixture
def environment(environment, tmp_path):
    return environment | {"MCP_FILES_DIR": str(tmp_path)}


async def load(agent, structure=WORK_ORDERS, **arguments):
    staged = await agent.call("maximo_import", osName=structure, **arguments)
    if "wsId" in staged.facts:
        done = await committed(agent, staged)
        assert done["state"] == "applied", done.text
    return staged


async def test_the_two_tools_keep_to_their_budget(agent):
    tools = await listed(agent)
    assert gpt2_tokens({name: tools[name] for name in ("maximo_import", "maximo_export")}) <= 380


async def test_rows_with_keys_create_then_update_then_change_nothing(agent, maximo):
    mapping = {"Asset": "assetnum", "Site": "siteid", "Description": "description"}
    assert totals(await load(agent, "MXAPIASSET", csv=ASSETS, map=mapping)) == (1, 0, 0, 0)
    assert totals(await load(agent, "MXAPIASSET", csv=ASSETS, map=mapping)) == (0, 0, 1, 0)
    assert totals(await load(agent, "MXAPIASSET", csv="assetnum,description,priority\n00042,,2")) == (0, 1, 0, 0)
    (asset,) = maximo.sql("select * from asset where assetnum = '00042'")
    assert (asset["description"], asset["purchaseprice"], asset["priority"]) == ("Feed pump", 1200.5, 2)


async def test_rows_without_keys_load_once_even_from_another_store(connect, agent, maximo, tmp_path):
    rows = {"csv": "description,estdur\nGrease the fan,1:30\nGrease the fan,1:30\n", "set": {"siteid": "BEDFORD"}}
    assert totals(await load(agent, **rows)) == (2, 0, 0, 0)
    assert len(work_order_keys(maximo, "description = 'Grease the fan' and estdur = 1.5")) == 2
    elsewhere = await connect(MCP_DATA_BASE_DIR=str(tmp_path / "other"), MCP_DATABASE_URL="")
    assert totals(await load(elsewhere, **rows)) == (0, 0, 2, 0)
    maximo.sql("update workorder set description = 'Reworded' where description = 'Grease the fan'")
    again = await load(agent, **rows)
    assert (totals(again), "now hold other values" in again["notes"][0]) == ((0, 0, 2, 0), True)


async def test_what_maximo_would_not_take_is_a_bad_row(agent, maximo):
    (closed,) = maximo.sql("select wonum from workorder where historyflag and siteid = 'BEDFORD' limit 1")
    waiting = min(work_order_keys(maximo, WAITING))[0]
    rows = [
        f"{closed['wonum']},BEDFORD,New words,",
        f"{waiting},BEDFORD,,COMP",
        f"NEW,BEDFORD,{'x' * 300},",
        "1001,,A,",
    ]
    answer = await load(agent, csv="\n".join(["wonum,siteid,description,status", *rows]))
    reasons = ("closed", "status change", "longer than", "give siteid")
    assert [reason in problem for reason, problem in zip(reasons, problems(answer).values(), strict=True)] == [True] * 4
    assert not writes(maximo)


@pytest.mark.parametrize("name", ["work.csv", "work.xlsx"])
async def test_an_edited_export_changes_only_the_edited_cells(agent, maximo, tmp_path, name):
    select = ["description", "wopriority", "reportdate", "estdur", "description_longdescription", "asset.description"]
    exported = await agent.call("maximo_export", osName=WORK_ORDERS, where=WAITING, select=select, path=name)
    rows = rows_in(tmp_path / name)
    assert exported["records"] == len(rows) == len(work_order_keys(maximo, WAITING))
    edited, cleared, theirs, both, moved = rows[:5]
    edited["description"], both["description"], cleared["description"], moved["wonum"] = "Ours", "Ours", None, "OTHER"
    save(tmp_path / name, rows[::-1])
    for row, change in (
        (edited, "wopriority = 77"),
        (theirs, "description = 'Theirs'"),
        (both, "description = 'Theirs'"),
    ):
        maximo.sql(f"update workorder set {change} where siteid = 'BEDFORD' and wonum = ?", [row["wonum"]])

    answer = await load(agent, path=name)
    assert totals(answer) == (0, 2, len(rows) - 4, 2), answer.text
    assert 'has become "Theirs"' in answer.text.replace('""', '"')
    now = [work_order(maximo, row["wonum"]) for row in (edited, cleared, theirs, both)]
    assert [row["description"] for row in now] == ["Ours", None, "Theirs", "Theirs"]
    assert now[0]["wopriority"] == 77
    assert totals(await load(agent, path=name)) == (0, 0, len(rows) - 2, 2)


async def test_what_a_spreadsheet_wears_off_is_no_edit(agent, maximo, tmp_path):
    wonum = min(work_order_keys(maximo, WAITING))[0]
    await load(agent, csv=f"wonum,siteid,description,schedstart\n{wonum},BEDFORD,0042,2030-01-31T08:15:42Z")
    where, select = f"{WAITING} and wonum = '{wonum}'", ["description", "schedstart"]
    await agent.call("maximo_export", osName=WORK_ORDERS, where=where, select=select, path="one.csv")
    (row,) = rows_in(tmp_path / "one.csv")
    save(tmp_path / "one.csv", [row | {"description": "42", "schedstart": "1/31/2030 8:15 UTC"}])
    assert totals(await load(agent, path="one.csv")) == (0, 0, 1, 0)


async def test_any_query_can_be_exported(agent, maximo, tmp_path):
    either = "siteid = 'BEDFORD' and (wopriority = 1 or worktype = 'EM')"
    query = await agent.query(either, ["wonum", "worklog{description}"], orderBy=["-wonum"])
    await agent.call("maximo_export", wsId=query["wsId"], path="logs.csv")
    rows = rows_in(tmp_path / "logs.csv")
    assert {(row["wonum"], row["siteid"]) for row in rows} == work_order_keys(maximo, either)
    assert [row["wonum"] for row in rows] == sorted((row["wonum"] for row in rows), reverse=True)
    assert any(row["worklog.description"] for row in rows)
    assert totals(await load(agent, path="logs.csv")) == (0, 0, len(rows), 0)


async def test_policy_holds_both_ways(connect, maximo, tmp_path):
    agent = await connect(policy='sites = ["BEDFORD"]\nhidden_fields = ["lead"]')
    await agent.call("maximo_export", osName=WORK_ORDERS, where="wopriority = 1", select=["*"], path="all.csv")
    rows = rows_in(tmp_path / "all.csv")
    assert ({row["siteid"] for row in rows}, "lead" in rows[0]) == ({"BEDFORD"}, False)
    await agent.fail("maximo_export", osName=WORK_ORDERS, where="siteid = 'NASHUA'", path="theirs.csv")
    assert not (tmp_path / "theirs.csv").exists()
    staged = await agent.call("maximo_import", osName=WORK_ORDERS, csv="wonum,siteid,description\n1001,NASHUA,Mine")
    assert (await agent.fail("ws_commit", wsId=staged["wsId"])).code == "guard_violations"
    assert not writes(maximo)


def test_yes_is_only_for_sandboxes(environment, maximo, tmp_path, monkeypatch):
    (tmp_path / "assets.csv").write_text("assetnum,siteid\nBY-YES,BEDFORD\n")
    command = ("import", "maximo", "MXAPIASSET", "assets.csv", "--yes")
    with monkeypatch.context() as patch:
        patch.setattr("permitwork.sandbox.maximo.api.gateway.API_KEY", "a-real-key")
        refused = run(environment | {"MAXIMO_API_KEY": "a-real-key"}, *command)
    assert "--yes works only" in refused.stdout
    assert not writes(maximo)
    assert run(environment, *command).returncode == 0
    assert maximo.sql("select 1 from asset where assetnum = 'BY-YES'")
