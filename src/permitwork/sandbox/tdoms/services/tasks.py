"""OMQRTA: tasks, which the API also calls fixes."""

from ...common import Row
from ..call import KEEP, USER, Call, emptied, key_of, operation
from ..fields import SAME, Fields
from ..messages import BrokenRule, Message, NotModelled, duplicate, invalid
from ..storage.tables import columns, shaped, visible
from . import lifecycle, ratification
from .ratification import TASK

DATES = ("expectedStartDate", "expectedCompletionDate", "expectedDevEndDate")
TICKET = columns("""applicationCode taskNumber requestNumber freeFormatProductId urlToItem urlToProduct
    universalUniqueId createdByUser #creationDate #creationTime changedByUser #changeDate #changeTime disableIndicator
    remoteIssueInformation""")


@operation("OMQRTA/add")
def add(call: Call) -> Row:
    call.options("addProcessingOptions")
    data = call.body.part("addData")
    application = call.application(data.text("applicationCode"))
    data.required("shortFixDescription")
    task = _create(call, application, data.text("fixNumber", "*GEN"), {})
    _edit(call, task, data)
    return _reply(call, task)


@operation("OMQRTA/change")
def change(call: Call) -> Row:
    counting = call.options("changeProcessingOptions").choice("hourCounter", ("0", "1", "2"), "0")
    data = call.body.part("changeData")
    task = _open(call, "changeData")
    _edit(call, task, data)
    if (hours := data.number("realizedNumberOfHours", KEEP)) != KEEP:
        before = task["realizedNumberOfHours"]
        after = {"0": hours, "1": before + hours, "2": before - hours}[counting]
        call.store.update("OMXFix", task, realizedNumberOfHours=after)
    return _reply(call, task)


@operation("OMQRTA/copy")
def copy(call: Call) -> Row:
    options = call.options("copyProcessingOptions")
    if options.flag("copySolutions"):
        raise NotModelled("copySolutions")
    original = _any(call, "copyData")
    kept = ("fixType", "priorityNumeric", "shortFixDescription", "freeUserSpace", "_longDescription")
    application = call.application(options.text("toApplicationCode"))
    number = options.text("toFixNumber", "*GEN")
    return _reply(call, _create(call, application, number, {name: original[name] for name in kept}))


@operation("OMQRTA/complete")
def complete(call: Call) -> Row:
    call.options("completeProcessingOptions")
    task = _open(call, "completeData")
    reason = call.code("reason", call.body.part("completeData").text("reasonCode", SAME), task["reasonCode"])
    for solution in call.store.rows("OMXSolutionExtended", **key_of(task)):
        if call.environment(task["applicationCode"], solution["environmentCode"])["kind"] != "production":
            text = f"{solution['objectCode']} is still in {solution['environmentCode']}."
            raise BrokenRule("SBX0301", text, "Promote it to production, or disconnect it.")
        call.store.update("OMXSolutionExtended", solution, statusField="*CMP")
    call.store.update("OMXFix", task, fixStatus="*CMP", reasonCode=reason, realizedCompletionDate=call.today)
    lifecycle.refresh_task(call, task)
    return _reply(call, task)


@operation("OMQRTA/delete")
def delete(call: Call) -> Row:
    call.options("deleteProcessingOptions")
    task = _any(call, "deleteData")
    if call.store.row("OMXSolutionExtended", **key_of(task)):
        raise BrokenRule("SBX0302", f"Task {task['fixNumber']} has solutions.", "Disconnect them first.")
    call.wants_data = False
    reply = _reply(call, task)
    if call.store.row("TaskRequest", **key_of(task)):
        lifecycle.unlink(call, **key_of(task))
    call.store.delete("OMXComment", **key_of(task))
    call.store.delete("Ratification", **ratification.votes_on(TASK, task))
    call.store.delete("OMXRequestTaskLink", applicationCode=task["applicationCode"], taskNumber=task["fixNumber"])
    call.store.remove("OMXFix", task)
    return reply


@operation("OMQRTA/ratify")
def ratify(call: Call) -> Row:
    options = call.options("ratifyProcessingOptions")
    data = call.body.part("ratifyData")
    task = call.open_task(data.text("applicationCode"), data.text("fixNumber"), USER)
    ratification.ratify(call, TASK, task, options.required("ratificationGroup"), options)
    return _reply(call, task)


@operation("OMQRTA/status")
def status(call: Call) -> Row:
    call.options("statusProcessingOptions")
    task = _any(call, "statusData")
    lifecycle.refresh_task(call, task)
    return _reply(call, task)


@operation("OMQRTA/link/request")
def link_request(call: Call) -> Row:
    options = call.options("linkRequestProcessingOptions")
    task = _open(call, "linkRequestData")
    lifecycle.link(call, task, _request(call, task, options))
    return _reply(call, task)


@operation("OMQRTA/unlink/request")
def unlink_request(call: Call) -> Row:
    options = call.options("unlinkRequestProcessingOptions")
    task = _open(call, "unlinkRequestData")
    unlinks_all = options.text("requestCode", "*ALL") == "*ALL"
    lifecycle.unlink(call, **key_of(task), **({} if unlinks_all else lifecycle.links_of(_request(call, task, options))))
    return _reply(call, task)


@operation("OMQRTA/link/ticket")
def link_ticket(call: Call) -> Row:
    key = _ticket_key(call)
    if call.store.row("OMXRequestTaskLink", **key):
        raise duplicate("That ticket link")
    link = call.store.insert(
        "OMXRequestTaskLink",
        key,
        call.body.changes("urlToProduct", "remoteIssueInformation"),
        uUID=call.body.text("universalUniqueId"),
        disableIndicator=call.body.choice("disableIndicator", ("0", "1"), "0"),
        createdByUser=call.user,
        creationDate=call.today,
        creationTime=call.time,
    )
    written = {"freeFormatProductId": link["productCode"], "universalUniqueId": link["uUID"]}
    return _ticket_reply(call, Message("OMQF226", "The ticket is linked.", type="N"), shaped(TICKET, link, written))


@operation("OMQRTA/unlink/ticket")
def unlink_ticket(call: Call) -> Row:
    call.store.remove("OMXRequestTaskLink", call.find("OMXRequestTaskLink", "such ticket link", **_ticket_key(call)))
    return _ticket_reply(call, Message("OMQF227", "The ticket is unlinked.", type="N"), emptied(TICKET))


def _ticket_key(call: Call) -> Row:
    body = call.body
    task = call.task(body.text("applicationCode"), body.text("taskNumber"))
    if call.switches.ticket_needs_request_key and "requestNumber" not in body.values:
        body.required("requestNumber")
    if body.text("requestNumber"):
        call.request(task["applicationCode"], body.text("requestNumber"))
    return {
        "applicationCode": task["applicationCode"],
        "taskNumber": task["fixNumber"],
        "requestNumber": body.text("requestNumber"),
        "productCode": body.required("freeFormatProductId"),
        "urlToItem": body.required("urlToItem"),
    }


def _ticket_reply(call: Call, message: Message, ticket: Row) -> Row:
    return dict(call.envelope.wrap("message", message, "*NORM"), ticketResponseData=ticket)


def _request(call: Call, task: Row, options: Fields) -> Row:
    application = options.text("applicationCodeRequest", "*APPL").replace("*APPL", task["applicationCode"])
    return call.request(application, options.text("requestCode"))


def _any(call: Call, part: str) -> Row:
    return call.task(call.body.part(part).text("applicationCode"), call.body.part(part).text("fixNumber"))


def _open(call: Call, part: str) -> Row:
    return call.open_task(call.body.part(part).text("applicationCode"), call.body.part(part).text("fixNumber"))


def _create(call: Call, application: Row, number: str, values: Row) -> Row:
    task = call.store.insert(
        "OMXFix",
        application,
        dict.fromkeys(DATES, call.today),
        values,
        fixNumber=lifecycle.new_number(call, TASK, application, number),
        fixStatus="*NEW",
        programmer=call.user,
        pathCode="MAIN",
    )
    ratification.count(call, TASK, task)
    return task


def _edit(call: Call, task: Row, data: Fields) -> None:
    code = task["applicationCode"]
    changes = data.changes("release", "programmer", "shortFixDescription", "freeUserSpace", "pathCode")
    if "shortFixDescription" in changes:
        data.required("shortFixDescription")
    if changes.get("release") == "*CURRENT":
        changes["release"] = call.application(code)["release"]
    elif "release" in changes:
        call.code("release", changes["release"])
    if changes.get("programmer") in ("*CURRENT", "*PGMR"):
        changes["programmer"] = call.user
    elif "programmer" in changes:
        role = call.store.row("Role", applicationCode=code, user=changes["programmer"])
        if role is None or role["authorizationCode"] == USER:
            raise invalid("programmer", changes["programmer"], f"Name a programmer of {code}.")
    if "pathCode" in changes:
        path = changes["pathCode"] = changes["pathCode"].replace("*DFT", "MAIN")
        call.find("OMXTransferPath", f"path {path} in {code}", applicationCode=code, pathCode=path)
    if (hours := data.number("expectedNumberOfHours", KEEP)) != KEEP:
        changes["expectedNumberOfHours"] = hours
    changes["fixType"] = call.code("task type", data.text("fixType", SAME), task["fixType"])
    changes["priorityNumeric"] = call.code("priority", data.text("priorityNumeric", SAME), task["priorityNumeric"])
    call.store.update("OMXFix", task, **changes, **data.long_description(), **call.dates(data, *DATES))


def _reply(call: Call, task: Row) -> Row:
    extended = call.find("OMXFixExtended", "such task", **key_of(task))
    text = f"Fix {task['fixNumber']} of {task['applicationCode']} was processed."
    return call.done("OMQ2011", text, taskResponseData=visible(extended), longDescription=task["_longDescription"])
