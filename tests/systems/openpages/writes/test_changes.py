import json

import pytest

from permitwork.sandbox.openpages import Fault
from tests.systems.openpages.support import ask, cells, id_of, is_query, truth, writes

FIRST = "SELECT [Name], [Priority] FROM [Issue] WHERE [Name] = 'ISS-0001'"
RISK = "SELECT [Name] FROM [Risk] LIMIT 1"


def issue(sandbox, name="ISS-0001"):
    return next(iter(sandbox.sql("select * from SOXIssue where Name = ?", [name])), None)


async def staged(agent, fields, statement=FIRST):
    ws_id = (await ask(agent, statement))["wsId"]
    return await agent.call("ws_multi_update", wsId=ws_id, updates=[{"restId": "#1", "fields": fields}])


async def committed(agent, preview):
    return await agent.attempt("ws_commit", wsId=preview["wsId"])


async def test_an_update_by_labels_is_approved_stored_and_undone(agent, either_way):
    before = issue(either_way)
    fields = {"priority": "high", "Source": "Regulator", "Due Date": "2027-07-01", "Description": "O'Neil's \\ 50%"}
    preview = await staged(
        agent, fields | {"Domain": ["Technology , Fraud, Theft and Misuse"], "Issue Owner": "retail.head"}
    )
    assert not writes(either_way)
    result = await committed(agent, preview)
    assert (result["state"], result["applied"]) == ("applied", 1)
    assert '"Audit"' in agent.approver.questions[0]
    after = issue(either_way)
    assert (after["OPSS-Iss:Priority"], after["Description"]) == ("High", fields["Description"])
    assert json.loads(after["OPSS-Iss:Domain"]) == ["Fraud, Theft and Misuse", "Technology"]
    assert cells(await ask(agent, "SELECT [Due Date] FROM [Issue] WHERE [Name] = 'ISS-0001'")) == [("2027-07-01",)]
    assert (await committed(agent, await agent.call("ws_undo", planId=result["planId"])))["state"] == "applied"
    changed = {name for name, value in issue(either_way).items() if str(value)[:10] != str(before[name])[:10]}
    assert changed <= {"Last Modification Date", "Last Modified By"}


async def test_a_date_is_midnight_in_the_sites_zone(connect, openpages):
    agent = await connect(OPENPAGES_TIME_ZONE="America/New_York")
    await committed(agent, await staged(agent, {"Due Date": "2027-07-01"}))
    assert issue(openpages)["OPSS-Iss:Due Date"] == "2027-07-01T04:00:00.000Z"


async def test_an_amount_and_a_new_name_are_stored(connect, either_way):
    agent = await connect(OPENPAGES_CURRENCY="" if either_way.switches.currency_takes_number else "USD")
    result = await committed(agent, await staged(agent, {"Exposure": "1234.5", "Name": "Renamed"}, RISK))
    assert result["state"] == "applied", result.text
    assert truth(either_way, 'select Name, "Site-Risk:Exposure" from SOXRisk limit 1') == [("Renamed", "1234.5")]


async def test_an_amount_is_sent_in_the_currency_that_the_approver_read(agent, openpages):
    preview = await staged(agent, {"Exposure": 5, "Site-Risk:Owner": "retail.head", "Status": None}, RISK)
    await committed(agent, preview)
    (question,) = agent.approver.questions
    assert all(words in question for words in ("1 Risk record", " Exposure (USD):", " Status:")), question
    assert " Site-Risk:Owner:" in question  # Another field is labelled Owner too.
    amount = {"name": "Site-Risk:Exposure", "local_amount": 5, "local_currency": {"iso_code": "USD"}}
    assert amount in writes(openpages)[0].json["fields"]


async def test_overwriting_an_amount_entered_in_another_currency_cannot_be_undone(agent, openpages):
    risk = id_of(openpages, "SOXRisk", "RSK-0001")
    openpages.sql('update SOXRisk set "Site-Risk:Exposure" = 110')
    in_euros = {"base_amount": 110, "base_currency": {"iso_code": "USD"}, "local_currency": {"iso_code": "EUR"}}
    body = json.dumps({"rows": [{"fields": [{"value": str(risk)}, in_euros]}]}).encode()
    asks_for_it = b"SELECT [Resource ID], [Site-Risk:Exposure] FROM"
    openpages.inject(Fault("status", lambda request: asks_for_it in request.body, status=200, body=body))
    (reason,) = (await staged(agent, {"Exposure": 5}, RISK))["cannot_undo"]
    assert "Exposure was entered in EUR, and will be held in USD alone" in reason


async def test_a_cleared_field_counts_only_if_it_is_seen_empty(agent, either_way):
    result = await committed(agent, await staged(agent, {"Priority": None, "Description": None}))
    assert (
        (result["state"] == "applied")
        == (issue(either_way)["OPSS-Iss:Priority"] is None)
        == either_way.switches.null_clears
    )


async def test_a_batch_covers_every_row_of_the_query(agent, openpages):
    join = "FROM [Risk] JOIN [Control] ON PARENT([Risk]) WHERE [Risk].[Name] < 'RSK-0012'"
    found = await ask(agent, f"SELECT [Control].[Name] {join}", max_rows=2)
    assert found["rows_are"] == "SOXControl"
    narrowed = "[Control Type] <> 'Corrective'"
    expected = sorted(cells(await ask(agent, f"SELECT DISTINCT [Control].[Name] {join} AND {narrowed}")))
    preview = await agent.call("ws_batch_update", wsId=found["wsId"], fields={"Comment": "Seen"}, where=narrowed)
    assert (await committed(agent, preview))["applied"] == len(expected) > 2
    assert truth(openpages, "select Name from SOXControl where Comment = 'Seen' order by 1") == expected


async def test_a_batch_keeps_to_the_querys_limit(agent):
    found = await ask(agent, "SELECT [Name] FROM [Issue] ORDER BY [Priority] LIMIT 3")
    assert (await agent.call("ws_batch_update", wsId=found["wsId"], fields={"Comment": "x"}))["staged"] == 3


async def test_someone_elses_change_is_not_overwritten(agent, openpages):
    preview = await staged(agent, {"Priority": "High"})
    openpages.sql("update SOXIssue set \"OPSS-Iss:Priority\" = 'Medium' where Name = 'ISS-0001'")
    result = await committed(agent, preview)
    assert result["state"] == "stale"
    assert all(word in result.text for word in ("Low", "Medium", "High"))
    assert not writes(openpages)


WITHIN_THE_SECOND = "[Last Modification Date] = replace([Last Modification Date], '.000Z', '.500Z')"


@pytest.mark.parametrize("theirs", ["Title = 'Theirs'", f"\"OPSS-Iss:Priority\" = 'Medium', {WITHIN_THE_SECOND}"])
async def test_a_change_just_after_the_stale_check_is_not_overwritten(agent, openpages, theirs):
    def save(request):
        openpages.sql(f"update SOXIssue set {theirs} where Name = 'ISS-0001'")

    preview = await staged(agent, {"Priority": "High"})
    openpages.inject(Fault("callback", is_query, after=True, callback=save))
    assert (await committed(agent, preview))["state"] == "stale"
    assert not writes(openpages)


async def test_a_dropped_field_is_not_a_success(agent, openpages):
    openpages.inject(Fault("ignore_field", lambda request: request.method == "PUT", field="OPSS-Iss:Priority"))
    assert (await committed(agent, await staged(agent, {"Priority": "High"})))["state"] == "failed"


async def test_nothing_is_written_without_a_person(connect, openpages):
    agent = await connect("decline")
    assert (await committed(agent, await staged(agent, {"Priority": "High"})))["state"] == "rejected"
    assert not writes(openpages)


async def test_bad_names_and_values_are_caught_before_anyone_is_asked(agent, openpages):
    ws_id = (await ask(agent, RISK))["wsId"]
    for fields, code in (
        ({"Owner": "x"}, "ambiguous_name"),
        ({"Status": "Done"}, "unknown_value"),
        ({"Stats": 1}, "unknown_field"),
    ):
        assert (await agent.fail("ws_batch_update", wsId=ws_id, fields=fields)).code == code
    preview = await staged(agent, {"Due Date": "soon", "Primary Parent": "10001"})
    assert len(preview["guard_violations"]) == 2
    assert (await committed(agent, preview)).is_error
    assert not writes(openpages)


async def test_without_the_schema_nothing_is_staged(connect, openpages):
    agent = await connect(MCP_READ_TIMEOUT="0.3")
    openpages.inject(Fault("hang", lambda request: request.path.endswith("/SOXIssue"), seconds=0.5))
    assert (await agent.fail("wxo_op_stage", action="create", type="Issue", fields={"Name": "x"})).code == "timeout"


async def test_a_missing_required_field_is_named(agent):
    legacy = "SELECT [Name] FROM [Loss Event] WHERE [Name] = 'LOSS-LEGACY'"
    result = await committed(agent, await staged(agent, {"Comment": "x"}, legacy))
    assert "OP-03374" in result.text
    assert "fill in Site-LossEv:Discovery Date" in result.text


@pytest.mark.parametrize("drops", [False, True])
async def test_a_create_is_made_once_and_undone(agent, either_way, drops):
    fields = {"Name": "O'Neil's issue", "Priority": "High", "Title": "Late"}
    preview = await agent.call("wxo_op_stage", action="create", type="Issue", fields=fields, parent="Risk/RSK-0002")
    assert "SOXRisk/RSK-0002" in preview.text
    if drops:
        either_way.inject(Fault("drop", lambda request: request.path.endswith("/contents"), after=True))
    result = await committed(agent, preview)
    assert result["state"] == (await committed(agent, preview))["state"] == "applied", result.text
    assert len(writes(either_way)) == 1
    links = truth(
        either_way,
        "select parent from link where child = ? and is_primary",
        [id_of(either_way, "SOXIssue", fields["Name"])],
    )
    assert links == [(str(id_of(either_way, "SOXRisk", "RSK-0002")),)]
    assert (await committed(agent, await agent.call("ws_undo", planId=result["planId"])))["state"] == "applied"
    assert issue(either_way, fields["Name"]) is None


async def test_a_delete_shows_what_goes_with_it(agent, either_way):
    preview = await agent.call("ws_delete_record", wsId=(await ask(agent, FIRST))["wsId"], restId="#1")
    assert preview["cannot_undo"]
    assert (await committed(agent, preview))["state"] == "applied"
    assert "Action Item/ACT-0001" in agent.approver.questions[0]
    assert issue(either_way) is None


async def test_a_child_added_after_approval_stops_the_delete(connect, openpages):
    def adopt_and_accept(_):
        openpages.sql("update link set parent = 10012 where child = ?", [id_of(openpages, "SOXTask", "ACT-0009")])
        return "accept"

    agent = await connect(adopt_and_accept)
    preview = await agent.call("ws_delete_record", wsId=(await ask(agent, FIRST))["wsId"], restId="ISS-0001")
    assert (await committed(agent, preview)).is_error
    assert not writes(openpages)
