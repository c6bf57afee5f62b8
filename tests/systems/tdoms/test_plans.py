"""Approval, staleness, dangerous defaults and policy."""

import asyncio

import pytest

from permitwork.core.call import Call
from permitwork.core.connections.stored import StoredConnections
from permitwork.core.settings import Sources
from permitwork.sandbox.tdoms import Fault, Switches
from permitwork.systems.tdoms import SYSTEM
from tests.systems.tdoms.helpers import (
    attempt,
    do,
    ends_in,
    execute,
    on,
    plan,
    read,
    sent,
    settings_for,
    task_row,
    writes,
)

TITLE = {"shortFixDescription": "A new title"}


@pytest.mark.parametrize("switches", [Switches.flipped])
async def test_planning_writes_nothing_even_where_no_person_is_asked(connect, tdoms):
    agent = await connect(None, MCP_APPROVAL="client")
    planned = await plan(agent, "task.change", "ST0064", **TITLE)
    assert (await agent.call("tdoms_get_workflow_status", planId=planned["planId"]))["state"] == "awaiting_approval"
    assert (await agent.fail("tdoms_execute_workflow", planId=planned["planId"], confirm=False)).code == "not_confirmed"
    assert not writes(tdoms)
    assert [(await execute(agent, planned))["state"] for _ in range(2)] == ["applied"] * 2
    assert len(writes(tdoms)) == 1


async def test_execute_rejoins_a_waiting_plan_and_a_rejected_one_stays_so(connect, tdoms):
    answers = iter(["cancel", "decline"])
    agent = await connect(lambda _: next(answers))
    planned = await plan(agent, "task.delete", "ST0064")
    assert (await plan(agent, "task.delete", "ST0064"))["planId"] == planned["planId"]
    results = [await execute(agent, planned) for _ in range(3)]
    assert [result["state"] for result in results] == ["awaiting_approval", "rejected", "rejected"]
    assert not any("ws_commit" in result.text or "ws_discard" in result.text for result in results)
    assert not writes(tdoms)


async def test_a_plan_expires(connect, tdoms):
    agent = await connect(TDOMS_PLAN_SECONDS="0.05")
    planned = await plan(agent, "task.delete", "ST0064")
    await asyncio.sleep(0.06)
    assert (await execute(agent, planned))["state"] == "expired"
    assert not writes(tdoms)


async def test_a_plan_is_stale_once_its_task_objects_or_choice_changed(agent, tdoms):
    retitle = await plan(agent, "task.change", "ST0064", **TITLE)
    tdoms.sql("update OMXFix set shortFixDescription = 'Theirs' where fixNumber = 'ST0064'")
    promote = await plan(agent, "promote", "ST0041")
    tdoms.sql("update OMXSolutionExtended set fixNumber = 'ST0041' where fixNumber = 'ST0042'")
    arguments = {"workflow": "change-task-transfer-path", "context": on("ST0058")}
    assert (
        await agent.fail("tdoms_plan_workflow", **arguments, optionSelections={"branchesPaths": "NO"})
    ).code == "invalid_choice"
    reroute = await agent.call("tdoms_plan_workflow", **arguments, optionSelections={"branchesPaths": "WEBVAT"})
    tdoms.sql("delete from OMXTransferPath where pathCode = 'WEBVAT'")
    assert [(await execute(agent, one))["state"] for one in (retitle, promote, reroute)] == ["stale"] * 3
    assert not writes(tdoms)


async def test_dangerous_defaults_must_be_stated_and_are_shown(agent, tdoms):
    cases = [
        ("task-ratification", {"ratificationGroup": "QA"}, {"ratificationCode": "1"}, "this approves"),
        ("queue.delete", {"objectCode": "SLS016"}, {"clearAll": True}, "clears every"),
        ("compile", {}, {"wholeTask": True}, "every object in the task"),
        ("queue.release", {}, {"wholeTask": True}, "every object in the task"),
        ("transfer", {"action": "Promote"}, {"wholeTask": True}, "every object in the task"),
        ("disconnect-solutions", {"objects": ["SLS002"]}, {"deleteObjectAndSource": True}, "erases the object"),
    ]
    for workflow, given, stated, shown in cases:
        refusal = await plan(agent, workflow, "ST0041", **given)
        assert refusal.code == "bad_arguments"
        assert next(iter(stated)) in refusal.text
        assert shown in (await plan(agent, workflow, "ST0041", **given, **stated)).text
    assert not writes(tdoms)


async def test_a_default_that_covers_everything_is_shown_and_one_that_overwrites_is_needed(agent, tdoms):
    override = {"objectCode": "PRICING", "objectType": "*PGM", "commandString": "CALL X"}
    assert "*ALL covers every environmentCode, objectLibrary" in (await plan(agent, "override.add", **override)).text
    change = await plan(agent, "conversion.change", objectCode="CUSTOMER", programName="CONVERT")
    assert "needs conversionType" in change.text
    entries = [{"objectCode": "SLS019", "objectType": "*PGM", "solutionType": "*TERMINATE"}]
    assert "delete the object" in (await plan(agent, "solution.change-many", "ST0058", objects=entries)).text


async def test_bad_input_is_refused_before_anything_is_sent(agent, tdoms):
    for selections, told in [
        ({"shortFixDescription": "x" * 51}, "holds 50 characters"),
        ({**TITLE, "programer": "X"}, "did you mean programmer"),
        ({**TITLE, "expectedStartDate": "2027-02-30"}, "date as"),
        ({"requestBody": {"addData": TITLE, "addProcessingOptions": {"updateDb": "0"}}}, "always sent as 1"),
        ({**TITLE, "applicationCode": "WHS"}, "two different values"),
    ]:
        assert told in (await plan(agent, "create-task", **selections)).text
    assert (await plan(agent, "complete-task", "ST9999")).code == "record_not_found"
    assert not writes(tdoms)


async def test_check_only_mode_is_used_where_it_is_switched_on(connect, tdoms):
    agent = await connect(TDOMS_CHECK_ONLY="true")
    assert (await plan(agent, "complete-task", "ST0058")).code == "tdoms_error"
    assert not (await plan(agent, "task.delete", "ST0064")).is_error
    assert [request.json["deleteProcessingOptions"]["updateDb"] for request in sent(tdoms, "/delete")] == ["0"]
    assert task_row(tdoms, "ST0064")


async def test_outcomes_are_what_was_seen(agent, tdoms):
    assert (await attempt(agent, "complete-task", "ST0058"))["state"] == "failed"
    tdoms.inject(Fault("ignore_field", ends_in("/change"), field="shortFixDescription"))
    assert (await attempt(agent, "task.change", "ST0064", **TITLE))["state"] == "failed"
    tdoms.inject(Fault("drop", ends_in("/add"), after=True))
    assert "created task ST0065" in (await do(agent, "create-task", **TITLE)).text
    objects = [{"objectCode": name, "objectType": "*PGM"} for name in ("SLS019", "NOSUCH")]
    assert (await attempt(agent, "solution.lock-many", "ST0058", objects=objects))["state"] == "partial"


async def test_programs_raw_clauses_and_other_schemas_need_the_policy(connect, tdoms):
    async def refusals(agent):
        answers = [await plan(agent, "program.call", program="payroll", programLibrary="APP")]
        for extra in ({"whereClause": "1=1"}, {"schemaOverride": "OTHER"}):
            context = {"table": "OMXFix"} | extra
            answers.append(await agent.attempt("tdoms_discover_options", optionSet="database.query", context=context))
        return [answer.code == "policy_denied" for answer in answers]

    assert await refusals(await connect()) == [True] * 3
    assert not tdoms.requests
    policy = 'programs = ["APP/PAYROLL"]\nraw_where = true\nschema_overrides = ["OTHER"]'
    assert await refusals(await connect(policy=policy)) == [False] * 3


async def test_policy_limits_bind_reads_and_writes(connect, tdoms):
    policy = 'operations = ["read", "action", "update"]\nsites = ["SALES"]\nhidden_fields = ["release"]\n'
    agent = await connect(policy=policy + 'read_only_fields = ["programmer"]')
    assert "operation delete" in (await plan(agent, "task.delete", "ST0064")).text
    assert "writing programmer" in (await plan(agent, "change-programmer", "ST0064", programmer="PGMR1")).text
    assert "R27" not in (await read(agent, "tasks")).text
    assert (await agent.call("tdoms_get_current_context")).column("applicationCode") == ["SALES"]
    for name, context in [
        ("tasks", on(None, "WHS")),
        ("tasks", {}),
        ("releases", on(None)),
        ("database.query", {"table": "OMXFix"}),
    ]:
        assert (await agent.fail("tdoms_discover_options", optionSet=name, context=context)).code == "policy_denied"
    assert not writes(tdoms)


async def test_a_second_person_rule_and_a_command_outrank_the_hosts_prompt(connect, tdoms):
    agent = await connect(None, MCP_APPROVAL="client", policy='[[second_person]]\nname = "d"\noperations = ["delete"]')
    assert (await attempt(agent, "task.delete", "ST0064"))["state"] == "awaiting_approval"
    override = {"objectCode": "PRICING", "objectType": "*PGM", "commandString": "CALL X"}
    assert (await attempt(agent, "override.add", **override))["state"] == "awaiting_approval"
    option = {"userOption3": "PT", "entityCode": "*TASK"}
    assert (await attempt(agent, "execute-user-option", "ST0058", **option))["state"] == "awaiting_approval"
    assert not writes(tdoms)


async def test_a_caller_with_their_own_credential_acts_as_themselves(agent, tdoms):
    runtime = agent.runtime
    await runtime.connections.store_own(
        "ann", runtime.connections["tdoms"], {"TDOMS_USERNAME": "pgmr1", "TDOMS_PASSWORD": tdoms.password}
    )
    call = Call(runtime, "ann", own_credentials=await runtime.connections.own_credentials.of("ann"))
    assert (await runtime.call(call, "tdoms_get_current_context", {})).facts["programmer"] == "PGMR1"
    planned = await runtime.call(call, "tdoms_plan_workflow", {"workflow": "task.delete", "context": on("ST0064")})
    assert {request.json["email_or_username"] for request in sent(tdoms, "/login")} == {"pgmr1"}
    someone_elses = await agent.fail("tdoms_execute_workflow", planId=planned.facts["planId"], confirm=True)
    assert someone_elses.code == "plan_not_found"


async def test_a_plan_stays_with_the_stored_profile_that_it_was_made_on(connect, environment, tdoms):
    profile = settings_for(tdoms) | {"TDOMS_USERNAME": "PGMR1"}
    StoredConnections(Sources(environment)).save(SYSTEM, "second", profile, production=True, is_new=True)
    agent = await connect()
    assert (await agent.call("tdoms_list_connections")).column("connectionId") == ["default", "second"]
    assert (await plan(agent, "create-task", **TITLE)).code == "connection_required"
    arguments = {"workflow": "create-task", "context": on(None), "selections": TITLE, "connectionId": "second"}
    assert (await execute(agent, await agent.call("tdoms_plan_workflow", **arguments)))["state"] == "applied"
    assert {request.json["email_or_username"] for request in sent(tdoms, "/login")} == {"PGMR1"}
