import csv

from tests.systems.openpages.support import ask, id_of, truth, writes


async def test_an_export_comes_back_with_only_its_edits(connect, either_way, tmp_path):
    agent = await connect(MCP_PROFILE="full", MCP_FILES_DIR=str(tmp_path))
    columns = "[Issue].[Name], [Source], [Domain], [Due Date], [Issue].[Description], [Control].[Name]"
    found = await ask(agent, f"SELECT {columns} FROM [Issue] JOIN [Control] LIMIT 25", max_rows=1)
    for name in ("issues.xlsx", "issues.csv"):
        assert (await agent.call("wxo_op_export", wsId=found["wsId"], path=name))["records"] == 25
        assert "wsId" not in (await agent.call("wxo_op_import", type="Issue", path=name)).facts
    path = tmp_path / "issues.csv"
    header, first, *rest = csv.reader(path.read_text("utf-8-sig").splitlines(keepends=True))
    assert first[header.index("Site-Iss:Source")] == "Audit"
    first[header.index("Site-Iss:Source")] = "regulator"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, first, *rest])
    staged = await agent.call("wxo_op_import", type="Issue", path="issues.csv")
    assert (await agent.call("ws_commit", wsId=staged["wsId"]))["applied"] == 1
    assert [request.json["fields"] for request in writes(either_way)] == [
        [{"name": "Site-Iss:Source", "value": {"name": "Regulator"}}]
    ]


async def test_new_rows_are_created_once_and_bad_ones_set_aside(connect, openpages):
    agent = await connect(MCP_PROFILE="full")
    rows = "Name,Priority,Parent\nNew A,High,Risk/RSK-0002\nNew B,Soonish,Risk/RSK-0002\nNew C,Low,Risk/none\n"
    staged = await agent.call("wxo_op_import", type="Issue", csv=rows)
    assert all(text in staged.text for text in ("has no value", "has no object"))
    assert (await agent.call("ws_commit", wsId=staged["wsId"]))["applied"] == 1
    parents = truth(openpages, "select parent from link where child = ?", [id_of(openpages, "SOXIssue", "New A")])
    assert parents == [(str(id_of(openpages, "SOXRisk", "RSK-0002")),)]
    assert "wsId" not in (await agent.attempt("wxo_op_import", type="Issue", csv=rows)).facts
