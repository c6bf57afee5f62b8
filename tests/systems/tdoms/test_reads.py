from permitwork.sandbox.tdoms import Fault
from permitwork.systems.tdoms.reads.option_sets import OPTION_SETS
from tests.systems.tdoms.helpers import EITHER_WAY, ends_in, on, read, sent, writes

THE_FORTY = """applications environments programmers userClasses taskStatuses taskTypes releases priorities
branchesPaths taskObjects solutions transferTargets subEnvironments completionReasons ratificationReasons
memberAttributes solutionTypes compileOverrides labels objectTemplates objectLocations revisions conflicts remoteJobs
schedules trackerLinks userOptions tasks requests components connectionLists buildQueue compileResults transferHistory
logs spoolFiles trackerRecords source dependencies dashboards"""
CONTEXTS = {
    "objectLocations": {"environmentCode": "*DEV", "objectType": "*PGM"},
    **{name: {"objectCode": "SLS002"} for name in ("revisions", "source")},
    "dependencies": {"objectCode": "CUSTOMER"},
    "conflicts": {"taskNumber": "ST0057"},
    **{name: {"taskNumber": "ST0063"} for name in ("trackerLinks", "trackerRecords")},
}
MAY_BE_EMPTY = {"compileOverrides", "connectionLists"}
RELEASE = [f"ST{number:04}" for number in range(41, 61)]


@EITHER_WAY
async def test_all_forty_option_sets_give_rows_and_write_nothing(agent, tdoms):
    names = THE_FORTY.split()
    assert len(names) == 40
    assert OPTION_SETS.keys() >= set(names)
    for name in names:
        answer = await read(agent, name, "ST0041", **CONTEXTS.get(name, {}))
        assert answer.rows or name in MAY_BE_EMPTY, name
    assert [request.path for request in writes(tdoms) if not request.path.endswith(("/location", "/list"))] == []


@EITHER_WAY
async def test_tasks_are_the_users_own_until_widened_and_pages_miss_none(agent, tdoms):
    assert set((await read(agent, "tasks")).column("programmer")) == {"SANDBOX"}
    arguments = {"optionSet": "tasks", "context": on(None) | {"allUsers": True}}
    first = await agent.call("tdoms_discover_options", **arguments)
    second = await agent.call("tdoms_discover_options", **arguments, pageNumber=2)
    assert (first["total"], first["more"], "more" in second.facts) == (64, "pageNumber=2", False)
    assert len({*first.column("taskNumber"), *second.column("taskNumber")}) == 64
    assert (await agent.call("tdoms_discover_options", **arguments, search="st006"))["total"] == 5


@EITHER_WAY
async def test_open_tasks_are_those_not_completed(agent, tdoms):
    answer = await read(agent, "tasks", open=True, allUsers=True)
    assert sorted(answer.column("taskNumber")) == [f"ST{number:04}" for number in range(41, 65)]
    assert (await read(agent, "tasks", open=False, allUsers=True))["total"] == 40


async def test_a_name_is_found_in_either_case(agent, tdoms):
    assert (await read(agent, "components", objectCode="pricing")).column("objectCode") == ["PRICING"]
    assert (await read(agent, "tasks", fixStatus="*new")).column("taskNumber") == ["ST0064"]


async def test_a_read_operation_is_paged_and_searched_like_an_option_set(agent, tdoms):
    context = {"table": "OMXFix", "sortFields": [{"fieldName": "fixNumber", "sortBy": "asc"}]}
    arguments = {"optionSet": "database.query", "context": context, "recordsPerPage": 2, "pageNumber": 2}
    assert (await agent.call("tdoms_discover_options", **arguments)).column("taskNumber") == ["ST0003", "ST0004"]
    assert (await agent.call("tdoms_discover_options", **arguments, search="st0004")).column("taskNumber") == ["ST0004"]
    assert len((await read(agent, "log.jobs")).rows) == 50


async def test_readiness_asks_for_approvals_only_where_the_environment_does(agent, tdoms):
    (in_development,) = (await read(agent, "readiness", "ST0063")).rows
    assert (in_development["verdict"], in_development["next"]) == ("ready", "*TST")
    assert in_development["reasons"] == "1 of 1 approvals are missing, but not yet needed"

    warehouse = on("WT0001", "WHS")
    assert (await read(agent, "readiness", **warehouse, requestNumber="WR0001"))["verdict"] == "ready"
    tdoms.sql("update Environment set ratificationType = '1' where environmentCode = '*DEV'")
    assert (await read(agent, "readiness", **warehouse, requestNumber="WR0001"))["verdict"] == "blocked"
    tdoms.sql("update OMXRequest set accordanceCount = 1")
    assert "give requestNumber" in (await read(agent, "readiness", **warehouse)).text


async def test_a_finished_task_is_done_and_holds_no_other_back(agent, tdoms):
    answer = await read(agent, "readiness", tasks=["ST0001", "ST0062", "ST0041"])
    assert (answer["verdict"], answer.column("verdict")) == ("ready", ["done", "done", "ready"])
    assert "complete-task closes it" in answer.rows[1]["reasons"]
    assert (await read(agent, "readiness", "ST0001"))["verdict"] == "done"


@EITHER_WAY
async def test_readiness_of_twenty_tasks_in_one_call(agent, tdoms):
    answer = await read(agent, "readiness", tasks=RELEASE)
    rows = {row["taskNumber"]: row for row in answer.rows}
    assert (answer["verdict"], answer["ready"], answer["blocked"], answer["review"]) == ("blocked", 14, 5, 1), (
        answer.text
    )
    reasons = {
        55: "approvals are missing",
        56: "rejected",
        57: "ST0061",
        58: "did not compile",
        59: "lock",
        60: "CREDITCHK",
    }
    for number, reason in reasons.items():
        assert reason in rows[f"ST00{number}"]["reasons"]
    assert not writes(tdoms)


async def test_readiness_of_a_request_is_never_good_by_default(agent, tdoms):
    assert (await read(agent, "readiness", requestNumber="SR0001")).column("taskNumber") == RELEASE
    assert (await read(agent, "readiness", "ST0041"))["verdict"] == "ready"
    tdoms.switches.absent_tables = {"OMXObjectVersionConflict"}
    assert (await read(agent, "readiness", "ST0041"))["verdict"] == "unknown"
    tdoms.switches.link_table_holds_requests = False
    context = on(None) | {"requestNumber": "SR0001"}
    assert (await agent.fail("tdoms_discover_options", optionSet="readiness", context=context)).code == "no_tasks"


async def test_a_wrong_read_says_what_is_right(agent, tdoms):
    for option_set, context, told in [
        ("taskz", {}, "did you mean tasks"),
        ("tasks", {"status": "*DEV"}, "fixStatus"),
        ("taskObjects", {}, "needs applicationCode"),
        ("task.delete", on("ST0064"), "unknown_option_set"),
        ("environments", on(None, "SALEZ"), "SALES"),
        ("tasks", on(None, "SALEZ"), "SALES"),
        ("tasks", {"fixStatus": "open"}, "open: true"),
        ("taskObjects", on("ST9999"), "record_not_found"),
    ]:
        assert told in (await agent.fail("tdoms_discover_options", optionSet=option_set, context=context)).text


async def test_a_failure_behind_http_200_is_not_an_empty_list(agent, tdoms):
    tdoms.inject(Fault("error_body", ends_in("OMRDBA/get")))
    assert "SBX9999" in (await agent.fail("tdoms_discover_options", optionSet="tasks")).text


@EITHER_WAY
async def test_an_expired_token_is_renewed(agent, tdoms):
    await read(agent, "tasks")
    tdoms.expire_tokens()
    await read(agent, "tasks")
    assert len(sent(tdoms, "/login")) == 2


async def test_a_wrong_password_is_tried_once_and_never_shown(connect, tdoms):
    agent = await connect(TDOMS_PASSWORD="not-the-secret")
    for _ in range(3):
        answer = await agent.fail("tdoms_get_current_context")
        assert answer.code == "auth_failed"
        assert "not-the-secret" not in answer.text
    assert len(sent(tdoms, "/login")) == 1


async def test_a_password_that_the_kanban_service_refuses_is_tried_once(agent, tdoms):
    tdoms.inject(Fault("status", ends_in("/signin"), status=401, times=3))
    for _ in range(3):
        assert (await agent.fail("tdoms_discover_options", optionSet="kanban.boards")).code == "auth_failed"
    assert len(sent(tdoms, "/signin")) == 1
    await read(agent, "tasks")


async def test_tasks_are_told_apart_by_why_they_were_completed(agent, tdoms):
    withdrawn = tdoms.sql("select fixNumber from OMXFix where reasonCode = 'W' and applicationCode = 'SALES'")
    found = await read(agent, "tasks", allUsers=True, reasonCode="W")
    assert withdrawn
    assert set(found.column("taskNumber")) == {row["fixNumber"] for row in withdrawn}


async def test_the_dates_of_remote_jobs_are_readable(agent):
    assert (await read(agent, "remoteJobs")).column("dateSent")[0].count("-") == 2
