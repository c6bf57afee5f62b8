"""Files as people save them, read through the CMMS."""

from datetime import datetime, time, timedelta

import openpyxl

from tests.support.sheets import problems, rows_in, save, totals, workbook

PLAIN = 'id,description,completed_at,cost\n007,"Pump, café",2024-03-14,1234.5\n008,Fan,2024-01-02,20\n'
SAVED_OTHERWISE = {
    "semicolons": "id;description;completed_at;cost\r\n007;Pump, café;14.03.2024;1.234,5\r\n008;Fan;02.01.2024;20",
    "tabs": "ID \tDescription\tCompleted At\tCOST\r007\tPump, cafe\u0301\t3/14/24\t$1,234.50\r008\tFan\t1/2/24\t20.0",
    "titles": f"Work done\nCost,all of it\n\n{PLAIN}\n,,,\n   \n",
    "stated": "sep=|\nid|description|completed_at|cost|\n007| Pump,\xa0café|14 Mar 2024|1234,5|\n008|Fan|45293|20|\n",
}


async def stored(agent, *select):
    answer = await agent.call("cmms_query", table="work_orders", select=list(select))
    return [tuple(row[name] for name in select) for row in answer.rows]


async def test_every_way_to_save_a_file_gives_the_same_records(agent, load, tmp_path):
    assert totals(await load(csv=PLAIN)) == (2, 0, 0, 0)
    assert await stored(agent, "id", "description", "completed_at", "cost") == [
        ("007", "Pump, café", "2024-03-14T00:00:00Z", "1234.5"),
        ("008", "Fan", "2024-01-02T00:00:00Z", "20"),
    ]
    for name, text in SAVED_OTHERWISE.items():
        for encoding in ("utf-8-sig", "utf-16"):
            (tmp_path / "other.CSV").write_bytes(text.encode(encoding))
            assert totals(await load(path="other.CSV")) == (0, 0, 2, 0), name


async def test_what_a_file_does_not_settle_is_asked_for(agent, load, tmp_path):
    (tmp_path / "old.csv").write_bytes("id;title;due_date;cost\nA;Café;01/02/2024;1.234\n".encode("cp1252"))
    answers = {}
    for name, answer, named in (
        ("encoding", "cp1252", "utf-8"),
        ("dateOrder", "dmy", "line 2"),
        ("decimal", "comma", "1.234"),
    ):
        asked = await agent.fail("cmms_import", table="work_orders", path="old.csv", answers=answers)
        assert asked.code == "needs_answer"
        assert name in asked.text
        assert named in asked.text
        answers[name] = answer
    await load(path="old.csv", answers=answers)
    assert await stored(agent, "title", "due_date", "cost") == [("Café", "2024-02-01", "1234")]


async def test_a_late_row_or_another_column_settles_the_order_but_a_mixture_does_not(agent, load):
    await load(csv="id,started_at,due_date\nA,01/02/2024,03/04/2024\nB,13/02/2024,\n")
    assert (await stored(agent, "started_at", "due_date"))[0] == ("2024-02-01T00:00:00Z", "2024-04-03")
    mixed = "id,due_date\nC,13/01/2024\nD,01/13/2024\nE,01/02/2024\n"
    assert (await agent.fail("cmms_import", table="work_orders", csv=mixed)).code == "needs_answer"
    assert list(problems(await load(csv=mixed, answers={"dateOrder": "dmy"}))) == [3]


async def test_each_bad_row_is_named_and_can_be_corrected(agent, load, tmp_path):
    lines = [
        "id,title,cost",
        'A,"Two\nlines",1',
        "B,Seal, leaking,2",
        "C,3",
        "D,Belt,about 4",
        "E,Belt,#REF!",
        "A,Other,5",
        "id,title,cost",
        'F,"6" valve",6',
        "1.23457E+15,Rounded,7",
        "G,Good,N/A",
        "Total,,28",
    ]
    answer = await load(csv="\n".join(lines), bad_rows="bad.csv")
    assert totals(answer) == (2, 0, 0, 9)
    expected = {4: "beyond", 5: "shifted", 6: "not a number", 7: "error", 8: "line 2", 9: "header", 10: "quotation"}
    expected |= {11: "rounded", 13: "footer"}
    assert {line: word for line, word in expected.items() if word in problems(answer)[line]} == expected
    assert "has a problem" in agent.approver.questions[0]

    short, wordy = rows_in(tmp_path / "bad.csv")[1:3]
    save(tmp_path / "bad.csv", [short, wordy | {"cost": "4"}])
    assert totals(await load(path="bad.csv")) == (1, 0, 0, 1)
    save(tmp_path / "bad.csv", [short | {"_problem": "", "title": "", "cost": "3"}])
    await load(path="bad.csv")
    assert await stored(agent, "id", "cost") == [("A", "1"), ("C", "3"), ("D", "4"), ("G", "")]


async def test_a_workbook_is_read_as_it_shows(agent, load, tmp_path):
    path, finished = tmp_path / "work.xlsx", datetime.fromisoformat("2024-03-14T14:30")
    rows = [
        [],
        [None, "ID", "Duration", "Completed at", "Cost", "Title"],
        [None, 7, timedelta(hours=37.5), finished, 1.234, "One_x000D_\ntwo"],
        [None, "B", time(1, 30), None, "=1+1"],
        [None, "C", None, None, "#N/A"],
        [None, "D", None, None, 0.5],
    ]
    workbook(path, ["Read me first"], Work=rows)
    book = openpyxl.load_workbook(path)
    book["Work"]["B3"].number_format, book["Work"]["E6"].number_format = "00000", "0%"
    book.save(path)
    answer = await load(path="work.xlsx")
    assert await stored(agent, "id", "duration_hours", "completed_at", "cost", "title") == [
        ("00007", "37.5", "2024-03-14T14:30:00Z", "1.234", r"One\ntwo")
    ]
    assert [problem.split('" ')[1] for problem in problems(answer).values()] == [
        "is a formula with no saved result",
        "is a spreadsheet error",
        "is not a number",
    ]
    assert "only the sheet Work" in answer["notes"][0]

    workbook(path, ["id"], ["X"], Second=[["id"], ["Y"], ["Z"]])
    assert (await agent.fail("cmms_import", table="work_orders", path="work.xlsx")).code == "needs_answer"
    assert totals(await load(path="work.xlsx", answers={"sheet": "second"})) == (2, 0, 0, 0)


async def test_files_that_cannot_be_read_are_refused_with_the_cause(connect, tmp_path):
    agent = await connect(MCP_MAX_SHEET_ROWS="2", MCP_MAX_SHEET_MB="1")
    workbook(tmp_path / "large.xlsx", ["id"], *([f"{number}{'x' * 30_000}"] for number in range(40)))
    files = {
        b"": "bad_file",
        b"PK\x03\x04 cut short": "bad_file",
        b"\xd0\xcf\x11\xe0": "bad_file",
        b"foo,bar\n1,2": "needs_mapping",
        b"title,Title\n1,2": "needs_mapping",
        b"id\n1\n2\n3": "too_many_rows",
        (tmp_path / "large.xlsx").read_bytes(): "file_too_large",
    }
    for content, code in files.items():
        (tmp_path / "file").write_bytes(content)
        assert (await agent.fail("cmms_import", table="work_orders", path="file")).code == code, content[:20]
    assert (await agent.fail("cmms_import", table="assets", path="../file")).code == "path_not_allowed"
    assert "did you mean id" in (await agent.fail("cmms_import", table="assets", csv="id\n1", map={"idd": "id"})).text


async def test_everyday_headings_need_no_mapping(agent, load):
    await load(csv="Job,Reported,Downtime (h)\n1,2026-01-05,1.5\n")
    [(created, downtime)] = await stored(agent, "created_at", "downtime_hours")
    assert (created[:10], downtime) == ("2026-01-05", "1.5")


async def test_columns_can_be_mapped_left_out_and_set(agent, load):
    mapping = {"Nr": "id,title", "cost": ""}
    answer = await load(csv="Nr,cost,Colour\n1,x,red\n", map=mapping, set={"Wo type": "CORRECTIVE"})
    assert [row["note"] for row in answer.tables["column"]][1:] == [
        "not read: as asked",
        "not read: no field has this name",
    ]
    assert await stored(agent, "id", "title", "wo_type") == [("1", "1", "corrective")]
