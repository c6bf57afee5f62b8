"""Successful calls of every operation that the sandbox models."""

from tests.sandbox.tdoms.caller import PRICING, key

PAGE = {"pageNumber": 1, "pageSize": 50}


def change_to_completion(oms):
    task = oms.check_out()
    oms.edit(task, b"discount = 0.05", b"discont = 0.07")
    assert oms.compile(task) == ["*SUBM", "*SUBM", "*TERM"]
    events = {"library": "SALES_DEV", "memberName": "PRICING"}
    (error,) = oms.ok("OMQREV/parseEvent", **events)["errorInfoRecord"]
    assert (error["stmtLine"], error["msgId"], error["sevNum"]) == ("000011", "RNF7030", "30")
    assert "DISCONT" in oms.ok("OMQREV/getRawRecords", **events)["data"][3]["record"]
    oms.edit(task, b"discont", b"discount")
    assert oms.compile(task)[-1] in ("*NORM", "*CMP")
    oms.transfer(task, "*DEV", "*TST")
    assert oms.prepare(task, "*TST", "*PRD", confirmation=True)[0] == 400
    oms.ok("OMQRTA/ratify", ratifyData=key(task), ratifyProcessingOptions={"ratificationGroup": "QA"})
    assert b"0.07" not in oms.read(task, "SALES_PRD")[0]
    assert oms.transfer(task, "*TST", "*PRD")["deployment"]["success"] == 2
    assert b"0.07" in oms.read(task, "SALES_PRD")[0]
    assert oms.ok("OMQRTA/complete", completeData=key(task))["taskResponseData"]["fixStatus"] == "*CMP"


def tasks_and_requests(oms):
    task = key(oms.new_task())
    added = oms.ok("OMQRRE/add", addRequest={"applicationCode": "SALES", "shortRequestDescription": "Discounts"})
    number = added["requestResponseData"]["requestNumber"]
    request = key(number, "requestNumber")
    oms.ok("OMQRTA/change", changeData=task | {"programmer": "PGMR1", "pathCode": "WEBVAT"})
    assert oms.task(task["fixNumber"])["programmer"] == "PGMR1"
    oms.ok("OMQRTA/link/request", linkRequestData=task, linkRequestProcessingOptions={"requestCode": number})
    oms.ok("OMQRTA/unlink/request", unlinkRequestData=task)
    oms.ok("OMQRRE/connect", connectData=key(number, "requestCode"), connectProcessingOption={"taskCode": "ST0064"})
    oms.ok("OMQRRE/disconnect", disconnectData=request)
    ticket = key(task["fixNumber"], "taskNumber") | {"requestNumber": "", "freeFormatProductId": "T", "urlToItem": "u"}
    oms.ok("OMQRTA/link/ticket", **ticket, universalUniqueId="id")
    assert [(row["productCode"], row["uUID"]) for row in oms.rows("OMXRequestTaskLink", urlToItem="u")] == [("T", "id")]
    oms.ok("OMQRTA/unlink/ticket", **ticket)
    oms.ok("OMQRTA/copy", copyData=task, copyProcessingOptions={"toApplicationCode": "WHS"})
    oms.ok("OMQRRE/copy", copyData=request, copyProcessingOption={"toApplicationCode": "WHS"})
    oms.ok("OMQRRE/change", changeRequest=request | {"priorityNumeric": "1"})
    owned = {"applicationCode": "WHS", "requestNumber": "WR0001"}
    oms.ok("OMQRRE/ratify", ratifyData=owned, ratifyProcessingOption={"ratificationGroupCode": "OWNERS"})
    oms.ok("OMQRRE/complete", completeData=request)
    comment = {"request": task, "commentTypeAndDescription": {"shortCommentDescription": "Noted"}}
    first = oms.ok("OMQRCM/add", **comment)["commentResponseData"]["commentID"]
    oms.ok("OMQRCM/reply", **comment, replyID=first)
    for verb in ("change", "delete"):
        oms.ok(f"OMQRCM/{verb}", **comment, commentID=first)
    for verb in ("status", "delete"):
        oms.ok(f"OMQRTA/{verb}", **{f"{verb}Data": task})
        oms.ok(f"OMQRRE/{verb}", **{f"{verb}Data": request})
    assert oms.rows("OMXFix", **task) == oms.rows("OMXRequest", **request) == []


def solutions_and_objects(oms):
    here, there = key("ST0064") | PRICING, key("ST0063") | PRICING
    oms.ok("OMQRSO/connect", connectData=here | {"objectLibrary": "SALES_PRD"})
    for verb, part in (("change", "change"), ("lock", "solution"), ("unlock", "unlock")):
        oms.ok(f"OMQRSO/{verb}", **{f"{part}Data": here})
    for verb in ("multiChange", "multiLock", "multiUnlock"):
        oms.ok(f"OMQRSO/{verb}", **{f"{verb}Data": [here | {"solutionType": "*COMPILE"}]})
    oms.ok("OMQRSO/move", moveData=here, moveProcessingOptions={"toFix": "ST0063"})
    oms.ok("OMQRSO/multiMove", multiMoveData=[there], multiMoveProcessingOptions={"toFix": "ST0064"})
    assert oms.rows("OMXSolutionExtended", **here)[0]["solutionType"] == "2"
    oms.ok("OMQRSO/multiDisconnect", multiDisconnectData=[here])

    place = key("ST0064", "task") | {"environmentCode": "*DEV"}
    library = oms.ok("OMQRNO/location", **place, objectType="*PGM")["objectLibrary"]
    oms.ok("OMQRNO/add", **place, newObject="REBATE", newObjectType="*PGM", newObjectLibrary=library)
    new = {"objectCode": "REBATE", "objectType": "*PGM", "objectLibrary": library}
    oms.ok("OMQROB/change", **new, objectAttribute="SQLRPGLE")
    oms.ok("OMQRSO/disconnect", solutionData=key("ST0064") | new)
    assert oms.rows("OMXObjectExtended", objectCode="REBATE")[0]["objectAttribute"] == "SQLRPGLE"
    oms.ok("OMQROB/delete", **new)
    oms.ok("OMQRFO/fillObject", applicationCode="SALES", objectCode="SLS*")
    assert oms.get("OMQRFO/jobStatus").json()["activeJobs"] == 1
    oms.ok("OMQRVC/confirm", **oms.rows("OMXObjectVersionConflict", fixNumber="ST0061")[0])
    oms.ok("OMQRLB/add", labelCode="NEW")
    for verb in ("change", "label", "unlabel", "delete"):
        oms.ok(f"OMQRLB/{verb}", labelKeyDetails={"labelKey": "NEW"}, objectDetails=PRICING)
    command = {"request": PRICING, "createCommandType": "*PRE", "createCommandSequenceNumber": 10}
    for verb in ("add", "change", "authorize", "delete"):
        oms.ok(f"OMQRCO/{verb}", **command, commandString="ADDLIBLE TOOLS")
    for verb in ("add", "change", "delete"):
        oms.ok(f"OMQRBR/{verb}", **key("TRIAL", "pathCode"), transferPathDescription=verb)


def operations_desk(oms):
    oms.ok("OMQRTO/select", action="Promote", application="SALES", taskNumber="ST0041")
    oms.ok("OMQRTO/cancel", transferNumber=oms.prepare("ST0041", "*TST", "*PRD")[1]["transferNumber"])
    oms.ok("OMQRSQ/delete", **key("ST0058", "taskNumber"))
    (held,) = oms.rows("OMXManagedDeploymentExtended", status="*HOLD")
    for verb in ("release", "hold", "schedule"):
        oms.ok(f"OMQRMD/{verb}", **held | {"scheduleDate": 1270301})
    (failed,) = oms.rows("OMXRemoteJobMonitorExtended", statusField="*ERR")
    assert oms.ok("OMQRRJ/close", **failed | {"reasonCode2": "MAN"})["managedDeploymentData"][0]["status"] == "*TERM"
    assert oms.ok("OMQRRJ/reopen", **failed)["managedDeploymentData"][0]["status"] == "*HOLD"
    oms.sandbox.sql("delete from OMXRemoteJobMonitorExtended")
    oms.sandbox.sql("update OMXManagedDeploymentExtended set status = '*ERR' where status = '*SCHD'")
    oms.ok("OMQRMD/close", **held)
    oms.ok("OMQRMD/purge", applicationCode="SALES")
    oms.ok("OMQRUO/execute", userOption3="PT", taskKey=key("ST0041", "taskNumber"))
    log = oms.ok("OMQRLH/getLogHistory", applicationCode="SALES", pagingDetails=PAGE)["jobLogsHistory"][0]
    (message,) = oms.ok("OMQRLH/listMessages", **log, pagingDetails=PAGE)["messageLists"]
    oms.ok("OMQRLH/getMessage", **message)
    file = oms.ok("OMQRSF/list")["spoolfileList"][0]
    path = oms.ok("OMQRSF/fetch", jobName=file["qualifiedJobName"], spoolFileName=file["spoolFileName"])[
        "spoolFilePath"
    ]
    assert oms.ok("OMRSRC/object/get", path=path)["sourceCode"]
    oms.ok("OMQRSF/delete")
    assert oms.ok("OMRDASH/dashboard/execute/query", UUID="1")["rows"]
    for path in ("OMSINFO/license", "OMSINFO/system", "OMQRIA/ref/CUSTOMER/*FILE/SALES_PRD/*NONE"):
        assert oms.get(path).status_code == 200


def everything(oms):
    for part in (change_to_completion, tasks_and_requests, solutions_and_objects, operations_desk):
        part(oms)
