"""Only what is seen stored counts as applied, and only what is surely not stored stays staged."""

import pytest

from permitwork.core import upstream
from permitwork.sandbox.maximo import Fault
from tests.campaign.troubles import is_write
from tests.core.plans.helpers import (
    NEW,
    ORDER,
    add_note,
    commit,
    counts,
    created,
    first_note,
    notes,
    order,
    outcome,
    rival,
    stage,
    stage_new,
    still_staged,
    trouble,
    writes,
)


async def test_a_child_row_that_is_accepted_but_not_stored_is_not_applied(agent, maximo, either_maximo):
    ws_id = await stage(agent, {"worklog": [{"description": "Checked the seal"}]})
    trouble(maximo, "child rows ignored")
    answer = await commit(agent, ws_id)
    assert answer.is_error
    assert counts(answer) == ("failed", 0, 1, 0)
    assert 'worklog["Checked the seal"] was not stored' in answer.rows[0]["detail"]


async def test_one_bad_row_of_a_bulk_call_fails_alone_and_alone_stays_staged(agent, maximo, either_maximo):
    ws_id = await stage_new(agent, NEW, {"siteid": "NOWHERE", "description": "Second"}, NEW)
    answer = await commit(agent, ws_id)
    assert [(sent.override, sent.status) for sent in writes(maximo)] == [("BULK", 200)]
    assert counts(answer) == ("partial", 2, 1, 0)
    [failed] = [row for row in answer.rows if row["state"] == "failed"]
    assert failed["records"] == "new #2"
    assert "BMXAA4153E" in failed["detail"]
    assert sorted(await still_staged(agent, ws_id)) == ["NOWHERE", "Second"]
    await agent.call("ws_update_draft", wsId=ws_id, fields={"siteid": "BEDFORD"})
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert len(created(maximo)) == 2


async def test_a_schema_that_times_out_stages_nothing_and_commits_nothing(connect, maximo):
    agent = await connect(MCP_READ_TIMEOUT="0.3")
    maximo.inject(Fault("hang", lambda request: "jsonschemas" in request.path, times=None, seconds=0.6))
    assert (await agent.fail("ws_init_new_record", osName="MXAPIWO", fields=NEW)).code == "timeout"
    assert not writes(maximo)


async def test_an_empty_working_set_is_not_a_successful_commit(agent):
    assert (await agent.fail("ws_commit", wsId=(await agent.query(ORDER))["wsId"])).code == "nothing_staged"


@pytest.mark.parametrize(("kind", "cause"), [("error_body", "BMXAA7901E"), ("login_page", "sign-in page")])
async def test_an_error_or_sign_in_page_with_status_200_is_never_a_success(agent, maximo, kind, cause):
    ws_id = await stage(agent, {"description": "Changed"})
    maximo.inject(Fault(kind))
    assert cause in (await agent.fail("ws_load", wsId=ws_id)).text
    maximo.inject(Fault(kind, is_write))
    answer = await agent.fail("ws_commit", wsId=ws_id)
    assert answer["applied"] == 0
    assert cause in answer.text


async def test_a_value_that_is_silently_ignored_is_named_and_alone_stays_staged(agent, maximo):
    fields = {"description": "Changed", "justifypriority": "Safety", "worklog": [{"description": "Once"}]}
    ws_id = await stage(agent, fields)
    trouble(maximo, "field ignored")
    answer = await commit(agent, ws_id)
    assert counts(answer) == ("partial", 0, 1, 0)
    assert answer.rows[0]["detail"] == 'stored only in part: justifypriority is empty, not "Safety"'
    assert await still_staged(agent, ws_id) == ["Safety"]


async def test_what_is_left_of_a_create_becomes_an_update_of_the_new_record(agent, maximo):
    ws_id = await stage_new(agent)
    trouble(maximo, "field ignored")
    assert counts(await commit(agent, ws_id)) == ("partial", 0, 1, 0)
    await agent.call("ws_update_field", wsId=ws_id, restId="#1", field="wopriority", value=2)
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert [(row["justifypriority"], row["wopriority"]) for row in created(maximo)] == [("Safety", 2)]


async def test_clearing_a_number_is_applied_only_if_it_was_cleared(agent, maximo, either_maximo):
    maximo.sql(f"update workorder set wopriority = 3 where {ORDER}")
    answer = await commit(agent, await stage(agent, {"wopriority": None}))
    expected = ("applied", None) if maximo.switches.null_clears_numbers else ("failed", 3)
    assert (answer["state"], order(maximo)["wopriority"]) == expected


async def test_values_are_compared_by_type(agent, maximo):
    fields = {"worktype": "em", "estdur": "2.50", "actstart": "2026-03-01T10:00:00+05:30", "downtime": "yes"}
    assert counts(await commit(agent, await stage(agent, fields))) == ("applied", 1, 0, 0)
    assert order(maximo)["actstart"].startswith("2026-03-01T04:30:00")


async def test_a_delete_that_is_acknowledged_but_not_done_has_failed(agent, maximo):
    ws_id = (await agent.query(ORDER))["wsId"]
    await agent.call("ws_delete_record", wsId=ws_id, restId="#1")
    maximo.inject(Fault("status", is_write, status=200, body=b""))
    answer = await commit(agent, ws_id)
    assert counts(answer) == ("failed", 0, 1, 0)
    assert "still there" in answer.text


async def test_a_row_that_was_there_already_does_not_pass_for_the_one_we_add(agent, maximo):
    maximo.sql(add_note("Daily check"))
    ws_id = await stage(agent, {"worklog": [{"description": "Daily check"}]})
    trouble(maximo, "child rows ignored")
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)


@pytest.mark.parametrize(("fault", "state"), [("child rows ignored", "failed"), ("request dropped", "unknown")])
async def test_someone_elses_new_row_is_not_taken_for_ours(agent, maximo, fault, state):
    ws_id = await stage(agent, {"worklog": [{"description": "Written by the agent", "logtype": "CLIENTNOTE"}]})
    rival(maximo, add_note("Theirs"))
    trouble(maximo, fault)
    answer = await commit(agent, ws_id)
    assert answer["state"] == state
    assert await still_staged(agent, ws_id) == []
    assert (await agent.fail("ws_undo", planId=answer["planId"])).code == "cannot_undo"


@pytest.mark.parametrize("fault", [[], ["500 after storing"]])
async def test_a_row_that_the_system_rewrote_is_not_added_again(agent, maximo, fault):
    maximo.sql(
        "create trigger shout after insert on worklog begin "
        "update worklog set description = upper(description) where rowid = new.rowid; end"
    )
    ws_id = await stage(agent, {"worklog": [{"description": "Checked the seal"}]})
    trouble(maximo, *fault)
    answer = await commit(agent, ws_id)
    assert counts(answer) == (("unknown", 0, 0, 1) if fault else ("failed", 0, 1, 0))
    assert "a different row is new" in answer.text
    assert await still_staged(agent, ws_id) == []


async def test_a_row_that_the_system_gave_another_key_is_not_added_again(agent, maximo):
    ws_id = await stage(agent, {"wplabor": [{"wplaborid": "OURS", "craft": "ELECT"}]})
    maximo.inject(Fault("ignore_field", is_write, field="wplaborid"))
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)
    assert await still_staged(agent, ws_id) == []


async def test_similar_new_rows_are_each_matched_with_their_own(agent, maximo):
    rows = [{"description": "Same words"}, {"description": "Same words", "logtype": "WORK"}]
    ws_id = await stage(agent, {"worklog": rows[::-1]})
    other_id = await stage_new(agent, NEW | {"worklog": rows})
    assert [(await commit(agent, one))["state"] for one in (ws_id, other_id)] == ["applied", "applied"]


async def test_a_write_that_someone_overwrites_at_once_was_still_applied(agent, maximo):
    rows = [first_note(maximo) | {"description": "Ours, edited"}, {"description": "Ours, added"}]
    ws_id = await stage(agent, {"description": "Ours", "worklog": rows})
    overwrites = [
        f"update {table} set description = 'Theirs' where description like 'Ours%'"
        for table in ("workorder", "worklog")
    ]
    rival(maximo, *overwrites, after=True)
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)
    assert notes(maximo).count("Theirs") == 2


async def test_an_echo_is_not_believed_over_an_untouched_record(agent, maximo):
    ws_id = await stage(agent, {"description": "Ours"})
    echo = b'{"description": "Ours", "_rowstamp": "%d"}' % order(maximo)["rowstamp"]
    maximo.inject(Fault("status", is_write, status=200, body=echo))
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)


async def test_one_agreeing_field_does_not_prove_an_unanswered_write(agent, maximo):
    ws_id = await stage(agent, {"description": "Ours", "justifypriority": "Safety"})
    rival(maximo, f"update workorder set justifypriority = 'Safety' where {ORDER}")
    trouble(maximo, "request dropped")
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)


async def test_a_value_that_cannot_be_read_back_is_accepted_not_applied(agent):
    fields = {"assetmeter": [{"metername": "RUNHOURS", "newreading": "99999"}]}
    answer = await commit(agent, await stage(agent, fields, "assetnum = '11400' and siteid = 'BEDFORD'", "MXAPIASSET"))
    assert (answer["applied"], answer["accepted"]) == (0, 1)


async def test_a_commit_waits_out_a_system_that_cannot_be_read_back(connect, maximo, monkeypatch):
    monkeypatch.setattr(upstream, "_RETRY_DELAYS", ())
    agent = await connect(MCP_LEASE_SECONDS="0.3")
    ws_id = await stage_new(agent)
    maximo.inject(Fault("status", lambda request: not is_write(request) and bool(writes(maximo))))
    assert counts(await outcome(agent, (await commit(agent, ws_id))["planId"])) == ("applied", 1, 0, 0)
    assert len(writes(maximo)) == 1


@pytest.mark.parametrize(
    ("fields", "statement"),
    [
        ({"description": "Ours"}, f"update workorder set description = 'Theirs' where {ORDER}"),
        ({"description": "Ours", "wopriority": 9}, f"update workorder set description = 'Theirs' where {ORDER}"),
        ({"description": "Ours"}, f"delete from workorder where {ORDER}"),
        (
            {"worklog": [{"description": "Ours"}]},
            "update worklog set description = 'Theirs' where description = 'Ours'",
        ),
    ],
)
async def test_a_write_stored_despite_an_error_and_overwritten_at_once_is_not_called_failed(
    agent, maximo, fields, statement
):
    ws_id = (await agent.query(ORDER))["wsId"]
    await agent.call("ws_multi_update", wsId=ws_id, updates=[{"restId": "#1", "fields": fields}])
    rival(maximo, statement, after=True)
    trouble(maximo, "500 after storing")
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)
    assert await still_staged(agent, ws_id) == []
