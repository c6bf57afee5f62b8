"""A change from start to end, and every workflow, with the core profile."""

from tests.systems.tdoms.helpers import EITHER_WAY, attempt, do, plan, read, sent, task_row, writes


@EITHER_WAY
async def test_a_change_from_new_task_to_completion(agent, tdoms):
    assert (await agent.call("tdoms_get_current_context"))["programmer"] == "SANDBOX"
    task = (await do(agent, "create-task", shortFixDescription="A larger discount"))["output"]["taskNumber"]
    await do(agent, "checkout", task, objects=["PRICING"])
    assert "  discount = 0.05;" in (await read(agent, "source", task, objectCode="PRICING")).column("text")

    await do(
        agent, "save-source", task, objectCode="PRICING", edits=[{"old": "discount = 0.05", "new": "discuont = 0.1"}]
    )
    assert '"  discount = 0.05;" → "  discuont = 0.1;"' in agent.approver.questions[-1]
    failed = await attempt(agent, "compile", task, objects=["PRICING"])
    assert failed["state"] == "failed"
    assert "line 11" in failed.text
    assert "11" in (await read(agent, "compileResults", task)).column("line")

    await do(agent, "save-source", task, objectCode="PRICING", edits=[{"old": "discuont", "new": "discount"}])
    await do(agent, "compile", task, wholeTask=True)
    await do(agent, "promote", task, toEnvironment="*TST")
    assert (await plan(agent, "promote", task)).code == "transfer_refused"
    await do(agent, "task-ratification", task, ratificationGroup="QA", ratificationCode=1)
    await do(agent, "promote", task)
    await do(agent, "complete-task", task)

    assert task_row(tdoms, task)["fixStatus"] == "*CMP"
    assert len(agent.approver.questions) == 10
    (row,) = tdoms.sql("select _source from Component where objectCode = 'PRICING' and environmentCode = '*PRD'")
    assert "in £.\r\n" in row["_source"]
    assert "\r\n  discount = 0.1;\r\n" in row["_source"]


@EITHER_WAY
async def test_the_other_workflows(agent, tdoms):
    def count(table, condition):
        return len(tdoms.sql(f"select 1 from {table} where {condition}"))

    await do(agent, "change-programmer", "ST0064", programmer="pgmr2")
    assert task_row(tdoms, "ST0064")["programmer"] == "PGMR2"
    await do(agent, "task.change", "ST0064", expectedCompletionDate="2027-03-31")
    assert task_row(tdoms, "ST0064")["expectedCompletionDate"] == 1270331
    await do(agent, "change-task-transfer-path", "ST0064", pathCode="WEBVAT")

    link = {"freeFormatProductId": "JIRA", "urlToItem": "https://tracker.example/1", "universalUniqueId": "X-1"}
    await do(agent, "link-issue-to-task", "ST0064", **link)
    await do(agent, "link-task-to-issue", "ST0058", **link)
    await do(agent, "unlink-task-from-issue", "ST0064", urlToItem=link["urlToItem"])
    assert count("OMXRequestTaskLink", "uUID = 'X-1'") == 1

    await do(agent, "change-solution-type", "ST0058", objects=["SLS019"], solutionType="*COMPILE")
    await do(agent, "move-solutions", "ST0063", objects=["basket.js", "QCPYSRC"], toTaskNumber="ST0064")
    await do(agent, "disconnect-solutions", "ST0064", objects=["basket.js"], deleteObjectAndSource=False)
    assert count("OMXSolutionExtended", "fixNumber in ('ST0063', 'ST0064')") == 1

    new = {"newObject": "NEWONE", "newObjectType": "*PGM", "newAttribute": "RPGLE", "environmentCode": "*DEV"}
    await do(agent, "new-object", "ST0064", **new, newObjectLibrary="SALES_DEV", newSourceLibrary="SALES_DEV")
    there = {"objectCode": "NEWONE", "objectType": "*PGM", "objectLibrary": "SALES_DEV"}
    await do(agent, "change-member-attribute", **there, objectAttribute="SQLRPGLE")
    assert count("Component", "objectCode = 'NEWONE' and objectAttribute = 'SQLRPGLE'") == 1
    await do(agent, "compile-override", **there, action="add", commandString="*SAME")
    command = {"createCommandType": "*PRE", "commandString": "ADDLIBLE SALES_DEV"}
    await do(agent, "compile-override", **there, action="add", **command)
    await do(agent, "manage-label", action="add", labelCode="SLOW", labelDescription="Slow")
    await do(agent, "manage-label", labelKey="SLOW", objectCode="NEWONE", objectType="*PGM")
    assert count("ObjectLabel", "objectCode = 'NEWONE'") == 1
    template = {"objectCode": "TPLCL", "objectType": "*PGM", "objectLibrary": "SALES_PRD"}
    await do(agent, "delete-objects", **template, deleteObjectIndicator="*NO")
    await do(agent, "fill-object-file", objectCode="*ALL", environmentCode="*DEV")

    await do(agent, "new-task-branch", "ST0058", pathCode="TRY", transferPathDescription="A try")
    await do(agent, "edit-branch", pathCode="TRY", transferPathDescription="Another try")
    assert task_row(tdoms, "ST0058")["pathCode"] == "TRY"

    held, failed = (
        {
            name: tdoms.sql(f"select * from {table} where {condition}")[0][name]
            for name in ("transferCode", "userAddressDistribution")
        }
        for table, condition in (
            ("OMXManagedDeploymentExtended", "status = '*HOLD'"),
            ("OMXRemoteJobMonitorExtended", "statusField = '*ERR'"),
        )
    )
    await do(agent, "schedule-remote-job", **held, scheduleDate="2028-01-05", scheduleTime=23000)
    await do(agent, "close-remote-job", **failed)
    await do(agent, "reopen-remote-job", **failed)
    option = tdoms.sql("select userOption3 from OMXUserOption where entityCode = '*TASK'")[0]["userOption3"]
    await do(agent, "execute-user-option", "ST0058", userOption3=option, entityCode="*TASK")
    other = {"relatedApplicationCode": "SALES", "relatedTaskNumber": "ST0061", "forceConfirmIndicator": "*YES"}
    await do(agent, "resolve-version-conflict", "ST0057", objectCode="SLS018", objectType="*PGM", **other)
    await do(agent, "transfer", "ST0041", action="Promote", objects=["SLS002"], targetSubEnvironments=[1, 2])
    assert sent(tdoms, "/prepare")[-1].json["targetSubEnvironments"] == [1, 2]


async def test_workflows_that_only_read_answer_at_once(agent, tdoms):
    assert (await plan(agent, "solution-conflict", "ST0057")).column("relatedTaskNumber") == ["ST0061"]
    assert (await plan(agent, "revision-compare", "ST0058", objectCode="SLS019"))["changedLines"] > 0
    assert (await plan(agent, "display-message", messageId="OMQF216", messageFile="OMSAPI"))["messageText"]
    assert (await plan(agent, "tracker-server-manager")).code == "unsupported"
    assert not writes(tdoms)
