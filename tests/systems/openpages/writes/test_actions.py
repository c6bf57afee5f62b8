import pytest

from permitwork.sandbox.openpages import Fault
from tests.systems.openpages.support import id_of, truth, writes

CONTROL, RISK = "Control/CTL-0001", "Risk/RSK-0100"


@pytest.fixture(autouse=True)
def few_workflows(openpages):
    """Every look at a workflow lists them all."""
    openpages.sql("delete from activity where id > 12")


async def do(agent, action, **arguments):
    preview = await agent.call("wxo_op_stage", action=action, **arguments)
    return await agent.attempt("ws_commit", wsId=preview["wsId"])


async def workflows(agent, name):
    return (await agent.call("wxo_op_get_object", restId=name)).tables.get("workflow", [])


def parents(sandbox):
    return truth(sandbox, "select parent from link where child = ?", [id_of(sandbox, "SOXControl", "CTL-0001")])


async def test_an_object_comes_with_its_links_and_workflow(agent, either_way):
    answer = await agent.call("wxo_op_get_object", restId="10012")
    assert {"field": "Source", "name": "Site-Iss:Source", "value": "Audit"} in answer.tables["field"]
    assert [(row["link"], row["id"]) for row in answer.tables["link"]] == [
        ("primary parent", "10011"),
        ("child", "10013"),
    ]
    assert answer["can_start"] == ["Issue Review Workflow"]
    assert (await agent.call("wxo_op_get_object", restId=answer["link"]))["id"] == "10012"
    (running,) = await workflows(agent, "Action Item/ACT-0001")
    assert (running["workflow"], running["stage"]) == ("Action Item Approval Workflow", "In Progress")
    assert (await agent.fail("wxo_op_get_object", restId="Issue/none")).code == "record_not_found"


async def test_a_name_that_ends_like_an_id_is_still_a_name(agent, openpages):
    openpages.sql("update SOXIssue set Name = 'Copy (10012)' where Name = 'ISS-0002'")
    assert (await agent.call("wxo_op_get_object", restId="Issue/Copy (10012)"))["id"] == "10017"
    assert (await agent.call("wxo_op_get_object", restId="SOXIssue/ISS-0001 (10012)"))["id"] == "10012"
    assert (await agent.fail("wxo_op_get_object", restId="Issue/Other (10012)")).code == "record_not_found"


async def test_a_long_text_is_cut_with_a_way_to_the_whole(agent, openpages):
    openpages.sql("update SOXIssue set \"Site-Iss:Root Cause\" = ? where Name = 'ISS-0001'", ["word " * 6000])
    assert (await agent.call("wxo_op_get_object", restId="10012"))["shortened"]
    first = await agent.call("wxo_op_get_object", restId="10012", field="Root Cause")
    rest = await agent.call("wxo_op_get_object", restId="10012", field="Root Cause", offset=len(first["text"]))
    assert first["text"] + rest["text"] == "word " * 6000


async def test_a_link_is_made_and_undone(agent, either_way):
    before = parents(either_way)
    result = await do(agent, "link", restId=CONTROL, parent=RISK)
    assert result["state"] == "applied"
    assert set(parents(either_way)) - set(before) == {(str(id_of(either_way, "SOXRisk", "RSK-0100")),)}
    assert (await agent.fail("wxo_op_stage", action="link", restId=CONTROL, parent=RISK)).code == "nothing_to_change"
    undo = await agent.call("ws_undo", planId=result["planId"])
    assert (await agent.call("ws_commit", wsId=undo["wsId"]))["state"] == "applied"
    assert parents(either_way) == before


async def test_links_follow_the_real_associations(agent):
    assert "other way round" in (await agent.fail("wxo_op_stage", action="link", restId=RISK, parent=CONTROL)).text
    assert "needs parent" in (await agent.fail("wxo_op_stage", action="link", restId=RISK)).text
    assert (await agent.call("wxo_op_stage", action="unlink", restId="10012", parent="10011"))["cannot_undo"]


async def test_a_workflow_is_started_and_moved_on_by_labels(agent, either_way, monkeypatch):
    monkeypatch.setattr("permitwork.systems.openpages.writes.actions._PAUSES_FOR_A_WORKFLOW", (0.05,) * 40)
    either_way.switches.workflow_start_seconds = 0.05
    others = truth(either_way, "select * from activity")
    assert (await do(agent, "start_workflow", restId="10012"))["state"] == "applied"
    wrong = await agent.fail("wxo_op_stage", action="workflow_action", restId="10012", name="Close Issue")
    assert "Submit for Review" in wrong.text
    either_way.inject(Fault("drop", lambda request: "/transition/" in request.path, after=True))
    result = await do(agent, "workflow_action", restId="10012", name="submit for review")
    assert result["state"] == "applied", result.text
    assert [row["stage"] for row in await workflows(agent, "10012")] == ["In Review"]
    assert len(writes(either_way)) == 2
    assert set(others) <= set(truth(either_way, "select * from activity"))
    assert (await agent.fail("ws_undo", planId=result["planId"])).code == "cannot_undo"

    result = await do(agent, "workflow_action", restId="10012", name="Send Back", comment="Not yet")
    assert result["state"] == "applied" if either_way.switches.action_comment_accepted else "OP-08571" in result.text


async def test_an_action_on_a_workflow_that_has_moved_on_is_stale(agent, openpages):
    (running,) = await workflows(agent, "10013")
    preview = await agent.call(
        "wxo_op_stage", action="workflow_action", restId="10013", name=running["actions"].split("; ")[0]
    )
    openpages.sql("update activity set id = 99999 where id = 1")
    assert (await agent.fail("ws_commit", wsId=preview["wsId"]))["state"] == "stale"
    assert not writes(openpages)
