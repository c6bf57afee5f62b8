import base64
import io
import re

import openpyxl
import pytest

from permitwork.core.sheets import uploads
from tests.support.company import serving_here
from tests.support.sheets import committed, problems, rows_in, save, totals
from tests.support.terminal import run

HISTORY = "Equipment ID,Machine name,Problem\n007,Press,Leak\n007,Press,Leak\np-1,,Noise\nP-1,,Heat\n"
AWKWARD = ["=1+1", "-2 mm; +3", "'@home", "a\n- b", "<r><t>x</t></r>", "00123", "é\x1b", "_x000D_"]


async def ids(agent, table, **more):
    return (await agent.call("cmms_query", table=table, select=["id"], limit=1000, **more)).column("id")


async def test_history_makes_the_plant_and_its_assets_and_loads_only_once(agent, load):
    sample = await ids(agent, "assets")
    staged = await agent.call("cmms_import", table="work_orders", csv=HISTORY)
    assert await ids(agent, "assets") == sample
    assert (totals(staged), staged["also_creates"]) == ((4, 0, 0, 0), {"assets": 2})
    assert "repeat an earlier row" in staged["notes"][0]
    await committed(agent, staged)
    assert await ids(agent, "assets") == ["007", "p-1"]
    assert (await agent.call("list_work_orders")).column("title") == ["Leak", "Leak", "Noise", "Heat"]

    first = (await ids(agent, "work_orders"))[0]
    await load(csv=f"id,description\n{first},Worked on since")
    assert totals(await load(csv=HISTORY)) == (0, 0, 4, 0)
    assert totals(await load(csv=f"{HISTORY}007,Press,Leak\n")) == (1, 0, 4, 0)
    await load("alarms", csv="Asset name,code\nPRESS,E1")
    assert (await agent.call("cmms_query", table="alarms")).column("asset_id") == ["007"]
    first, *later = agent.approver.questions
    assert "replaces the sample plant" in first
    assert "importedBy" not in first
    assert not any("sample" in question for question in later)


async def test_a_later_copy_of_a_file_ends_the_work_and_alarms_that_it_shows_ended(agent, load):
    for end in ("", "2026-01-02"):
        await load(csv=f"id,title,completed\n1,Oil,{end}\n2,Belt,")
        await load("alarms", csv=f"id,code,cleared\n1,E1,{end}\n2,E2,")
    assert (await agent.call("cmms_query", table="work_orders")).column("status") == ["closed", "open"]
    assert (await agent.call("cmms_query", table="alarms")).column("state") == ["cleared", "active"]
    await load(csv="id,status,completed\n2,open,2026-01-02")
    assert await ids(agent, "work_orders", where="stage = 'open'") == ["2"]


async def test_a_row_that_the_plant_would_refuse_is_bad_already_in_the_preview(load):
    answer = await load("readings", csv="asset,meter_id,value\nNew,NOPE,1\nOther,,\nGood,,2")
    assert (list(problems(answer)), answer["also_creates"]) == ([2, 3], {"assets": 1})


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
async def test_awkward_text_makes_the_trip_unchanged_and_never_as_a_formula(agent, load, tmp_path, name):
    save(tmp_path / "in.csv", [{"id": f"0{n}", "title": text, "cost": -n} for n, text in enumerate(AWKWARD)])
    await load(path="in.csv")
    assert (await agent.call("cmms_export", table="work_orders", path=name))["records"] == len(AWKWARD)
    assert totals(await load(path=name)) == (0, 0, len(AWKWARD), 0)
    assert totals(await load(path=name, map={"_original": ""})) == (0, 0, len(AWKWARD), 0)
    if name.endswith(".csv"):
        assert not [row for row in rows_in(tmp_path / name) if re.search(r"(^|[;\n]) *[=+\-@]", row["title"])]
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(tmp_path / name).active["C"]} == {"s"}
    assert (await agent.fail("cmms_export", table="work_orders", path=name)).code == "file_exists"


async def test_an_export_of_the_sample_does_not_reach_the_real_plant(agent):
    exported = await agent.call("cmms_export", table="assets", path="sample.csv", order_by=["-name"])
    assert totals(await agent.call("cmms_import", table="assets", path="sample.csv")) == (0, 0, 0, exported["records"])


def test_the_command_asks_at_a_terminal_and_only_there(environment, tmp_path):
    (tmp_path / "work.csv").write_text("Nr,title,due_date\n1,Oil,01/02/2024\n2,Belt,never\n")
    command = ("import", "cmms", "work_orders", "work.csv", "--map", "Nr=id")
    assert "give --date-order" in run(environment, *command).stdout
    command += ("--date-order", "dmy")
    assert "no terminal" in run(environment | {"MCP_APPROVAL": "client"}, *command, stdin="y\n").stdout
    assert "Nothing is written" in run(environment, *command, "--dry-run", "--yes").stdout
    asked = run(environment, *command, typed="y\n")
    assert asked.returncode == 3
    for shown in ("creates 1", 'Line 3: due_date "never" is not a date', 'due_date: "2024-02-01"', "1 applied"):
        assert shown in asked.stdout
    assert "Saved 1 record" in run(environment, "export", "cmms", "work_orders", "out.csv").stdout
    assert rows_in(tmp_path / "out.csv")[0]["title"] == "Oil"


async def test_over_http_files_travel_in_the_protocol_or_through_the_console(environment):
    async with serving_here(environment) as company:
        agent = await company.agent((await company.token(acts_for="boss"))[0])
        assert "Upload page" in (await agent.fail("cmms_import", table="assets", path="assets.csv")).text
        path = await uploads.keep(company.runtime.store, io.BytesIO(b"id\nA\nB\n"))
        assert totals(await agent.call("cmms_import", table="assets", path=path)) == (2, 0, 0, 0)
        assert (await agent.fail("cmms_import", table="assets", path=f"{path}0")).code == "file_not_found"
        result = await agent.client.call_tool("cmms_export", {"table": "assets", "path": "all.csv", "select": ["name"]})
        assert base64.b64decode(result.content[1].resource.blob).decode("utf-8-sig").startswith('"id","name"')
