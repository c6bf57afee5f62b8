"""A create whose reply is lost is looked for, and never sent again."""

import asyncio
import threading
from dataclasses import replace

import pytest

from permitwork.sandbox.maximo import Fault
from tests.campaign.troubles import MAXIMO_ERROR, is_write
from tests.core.plans.helpers import (
    NEW,
    commit,
    counts,
    created,
    notes,
    rival,
    stage_new,
    still_staged,
    trouble,
    writes,
)

LOOKALIKE = (
    "insert into workorder (wonum, siteid, description, justifypriority) values ('{}', '{}', '{}', '{}')".format(
        "THEIRS", *NEW.values()
    )
)


async def test_a_create_whose_reply_is_lost_is_made_once_however_late_it_is_repeated(
    agent, maximo, either_maximo, skip_ahead
):
    maximo.switches.transaction_memory_seconds = 0
    ws_id = await stage_new(agent)
    trouble(maximo, "reply dropped")
    first = await commit(agent, ws_id)
    again = await commit(agent, ws_id)
    skip_ahead(minutes=11)
    assert first.text == again.text == (await commit(agent, ws_id)).text
    [record] = created(maximo)
    assert first.rows == [{"records": f"{record['wonum']}/BEDFORD", "state": "applied", "detail": "created"}]
    assert len(writes(maximo)) == 1


@pytest.mark.parametrize("fault", ["request dropped", "503 from a gateway", "sign-in page"])
async def test_an_unanswered_create_that_is_not_found_is_unknown_and_leaves_the_working_set(agent, maximo, fault):
    ws_id = await stage_new(agent)
    trouble(maximo, fault)
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)
    assert await still_staged(agent, ws_id) == []
    assert len(writes(maximo)) == 1


@pytest.mark.parametrize("fault", ["500 from Maximo", "429"])
async def test_a_create_that_is_answered_with_an_error_and_not_found_has_failed(agent, maximo, fault):
    ws_id = await stage_new(agent)
    trouble(maximo, fault)
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)
    assert NEW["description"] in await still_staged(agent, ws_id)
    assert len(writes(maximo)) == 1


async def test_a_create_that_is_stored_despite_an_error_is_applied(agent, maximo):
    ws_id = await stage_new(agent)
    trouble(maximo, "500 after storing")
    assert counts(await commit(agent, ws_id)) == ("applied", 1, 0, 0)


@pytest.mark.parametrize("dropped", ["Safety", "The longest text of all that the record holds"])
async def test_a_create_that_is_stored_in_part_despite_an_error_does_not_stay_staged(agent, maximo, dropped):
    ws_id = await stage_new(agent, NEW | {"justifypriority": dropped})
    trouble(maximo, "field ignored", "500 after storing")
    answer = await commit(agent, ws_id)
    assert counts(answer) == ("unknown", 0, 0, 1)
    assert "may be ours" in answer.text
    assert await still_staged(agent, ws_id) == []


async def test_a_create_that_is_stored_despite_an_error_and_edited_at_once_is_not_called_failed(agent, maximo):
    ws_id = await stage_new(agent, NEW | {"justifypriority": "The walkway is open to the pit"})
    rival(
        maximo, f"update workorder set description = 'Reworded' where description = '{NEW['description']}'", after=True
    )
    trouble(maximo, "500 after storing")
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)
    assert maximo.sql("select 1 from workorder where description = 'Reworded'")
    assert await still_staged(agent, ws_id) == []


async def test_a_create_that_is_stored_despite_an_error_and_wholly_reworded_is_not_called_failed(agent, maximo):
    ws_id = await stage_new(agent)
    reworded = "set description = 'Reworded', justifypriority = 'Another reason'"
    rival(maximo, f"update workorder {reworded} where description = '{NEW['description']}'", after=True)
    trouble(maximo, "500 after storing")
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)
    assert maximo.sql("select 1 from workorder where description = 'Reworded'")
    assert await still_staged(agent, ws_id) == []


async def test_a_new_record_on_another_site_leaves_no_doubt_that_a_create_failed(agent, maximo):
    ws_id = await stage_new(agent)
    rival(maximo, "insert into workorder (wonum, siteid, description) values ('THEIRS', 'NASHUA', 'Elsewhere')")
    trouble(maximo, "500 from Maximo")
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)


@pytest.mark.parametrize(
    ("theirs", "fault", "expected"),
    [
        ({"siteid": "BEDFORD", "description": "Other work"}, Fault("status", status=500, body=MAXIMO_ERROR), "failed"),
        (NEW | {"wopriority": 1}, Fault("drop"), "unknown"),
    ],
)
async def test_what_another_plan_makes_meanwhile_is_not_taken_for_ours(agent, maximo, theirs, fault, expected):
    ours, other = await stage_new(agent), await stage_new(agent, theirs)
    arrived, other_is_done = threading.Event(), threading.Event()

    def is_first_write(request):
        if not is_write(request) or arrived.is_set():
            return False
        arrived.set()
        return True

    maximo.inject(Fault("callback", is_first_write, callback=lambda _: other_is_done.wait(20)))
    maximo.inject(replace(fault, when=is_write))
    committing = asyncio.create_task(commit(agent, ours))
    await asyncio.to_thread(arrived.wait, 20)
    assert (await commit(agent, other))["state"] == "applied"
    other_is_done.set()
    assert (await committing)["state"] == expected


async def test_an_older_record_with_the_same_values_is_not_taken_for_ours(agent, maximo):
    maximo.sql(LOOKALIKE)
    ws_id = await stage_new(agent)
    trouble(maximo, "500 from Maximo")
    assert counts(await commit(agent, ws_id)) == ("failed", 0, 1, 0)


async def test_of_two_equal_new_records_neither_is_taken_for_our_one(agent, maximo):
    ws_id = await stage_new(agent)
    rival(maximo, LOOKALIKE)
    trouble(maximo, "reply dropped")
    assert counts(await commit(agent, ws_id)) == ("unknown", 0, 0, 1)


async def test_someone_elses_record_under_our_key_is_not_taken_for_ours(agent, maximo, either_maximo):
    ws_id = await stage_new(agent, NEW | {"wonum": "THEIRS", "description": "Ours"})
    rival(maximo, LOOKALIKE)
    answer = await commit(agent, ws_id)
    if writes(maximo)[0].status == 500:  # Unlike a refusal, it does not rule out a write.
        assert counts(answer) == ("unknown", 0, 0, 1)
    else:
        assert counts(answer) == ("failed", 0, 1, 0)
        assert set((await agent.call("ws_preview_changes", wsId=ws_id)).column("op")) == {"create"}


async def test_equal_creates_each_find_a_record_of_their_own(agent, maximo):
    ws_id = await stage_new(agent, NEW, NEW, NEW)
    trouble(maximo, "row error", "reply dropped")
    assert counts(await commit(agent, ws_id)) == ("partial", 2, 0, 1)
    assert len(created(maximo)) == 2


async def test_creates_that_differ_only_in_their_rows_are_told_apart(agent, maximo):
    ws_id = await stage_new(agent, *(NEW | {"worklog": [{"description": text}]} for text in ("Lost", "Kept")))
    maximo.inject(Fault("drop", lambda request: b"Lost" in request.body))
    maximo.inject(Fault("drop", is_write, times=None, after=True))
    answer = await commit(agent, ws_id)
    [record] = created(maximo)
    assert notes(maximo, record["wonum"]) == ["Kept"]
    assert {row["records"]: row["state"] for row in answer.rows} == {
        "new #1": "unknown",
        f"{record['wonum']}/BEDFORD": "applied",
    }
