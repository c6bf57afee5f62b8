"""OMQRRE: requests. Their options objects are named in the singular."""

from ...common import Row
from ..call import USER, Call, key_of, operation
from ..fields import SAME, Fields
from ..messages import BrokenRule
from ..storage.tables import visible
from . import lifecycle, ratification
from .ratification import REQUEST

TEXTS = ("shortRequestDescription", "userAddressDistribution", "telephoneNumber")


@operation("OMQRRE/add")
def add(call: Call) -> Row:
    call.options("addProcessingOption")
    data = call.body.part("addRequest")
    application = call.application(data.text("applicationCode"), USER)
    data.required("shortRequestDescription")
    values = data.changes("distributedUserID", "freeUserSpace")
    request = _create(call, application, data.text("requestNumber"), values)
    _edit(call, request, data, "userIDOrUserClass")
    return _reply(call, request)


@operation("OMQRRE/change")
def change(call: Call) -> Row:
    call.options("changeProcessingOption")
    data = call.body.part("changeRequest")
    request = _open(call, "changeRequest")
    _edit(call, request, data, "userIdOrUserClass")
    if (user := data.text("distributedUserId", SAME)) != SAME:
        call.store.update("OMXRequest", request, distributedUserID=user)
    return _reply(call, request)


@operation("OMQRRE/copy")
def copy(call: Call) -> Row:
    options = call.options("copyProcessingOption")
    original = _any(call, "copyData")
    kept = {name: original[name] for name in (*TEXTS, "requestType", "priorityNumeric", "_longDescription")}
    application = call.application(options.text("toApplicationCode"), USER)
    return _reply(call, _create(call, application, options.text("toRequestNumber"), kept))


@operation("OMQRRE/connect")
def connect(call: Call) -> Row:
    options = call.options("connectProcessingOption")
    request = _any(call, "connectData", "requestCode")
    lifecycle.link(call, _task(call, request, options, "applicationCodeFix"), request)
    return _reply(call, request)


@operation("OMQRRE/disconnect")
def disconnect(call: Call) -> Row:
    options = call.options("disconnectProcessingOption")
    request = _open(call, "disconnectData")
    where = lifecycle.links_of(request)
    if options.text("taskCode", "*ALL") != "*ALL":
        where |= key_of(_task(call, request, options, "applicationCodeTask"))
    lifecycle.unlink(call, **where)
    return _reply(call, _any(call, "disconnectData"))


@operation("OMQRRE/complete")
def complete(call: Call) -> Row:
    call.options("completeProcessingOption")
    request = _open(call, "completeData")
    reason = call.code("reason", call.body.part("completeData").text("reasonCode", SAME))
    for task in lifecycle.tasks_of(call, request):
        if task["fixStatus"] != "*CMP":
            raise BrokenRule("SBX0401", f"Task {task['fixNumber']} is still open.", "Complete or disconnect it.")
    ending = {"environmentCode": "*CMP", "reasonCode": reason, "realizedCompletionDate": call.today}
    call.store.update("OMXRequest", request, **ending)
    return _reply(call, request)


@operation("OMQRRE/delete")
def delete(call: Call) -> Row:
    call.options("deleteProcessingOption")
    request = _any(call, "deleteData")
    if lifecycle.tasks_of(call, request):
        raise BrokenRule("SBX0402", f"Request {request['requestNumber']} has tasks.", "Disconnect them first.")
    call.store.delete("Ratification", **ratification.votes_on(REQUEST, request))
    call.store.remove("OMXRequest", request)
    call.wants_data = False
    return _reply(call, request)


@operation("OMQRRE/ratify")
def ratify(call: Call) -> Row:
    options = call.options("ratifyProcessingOption")
    request = _open(call, "ratifyData")
    ratification.ratify(call, REQUEST, request, options.required("ratificationGroupCode"), options)
    return _reply(call, request)


@operation("OMQRRE/status")
def status(call: Call) -> Row:
    call.options("statusProcessingOption")
    request = _any(call, "statusData")
    lifecycle.refresh_request(call, request)
    return _reply(call, request)


def _any(call: Call, part: str, number: str = "requestNumber") -> Row:
    return call.request(call.body.part(part).text("applicationCode"), call.body.part(part).text(number))


def _open(call: Call, part: str) -> Row:
    request = _any(call, part)
    if request["environmentCode"] == "*CMP":
        raise BrokenRule("SBX0201", f"Request {request['requestNumber']} is completed.", "Use an open request.")
    return request


def _task(call: Call, request: Row, options: Fields, application_field: str) -> Row:
    application = options.text(application_field, "*APPL").replace("*APPL", request["applicationCode"])
    return call.task(application, options.text("taskCode", "*ALL"))


def _create(call: Call, application: Row, wanted: str, values: Row) -> Row:
    number = lifecycle.new_number(call, REQUEST, application, wanted)
    fresh = {"requestNumber": number, "environmentCode": "*NEW", "requestedCompletionDate": call.today}
    request = call.store.insert("OMXRequest", application, call.income, fresh, values)
    ratification.count(call, REQUEST, request)
    return request


def _edit(call: Call, request: Row, data: Fields, user_field: str) -> None:
    changes = data.changes(*TEXTS) | data.long_description() | call.dates(data, "requestedCompletionDate")
    changes["requestType"] = call.code("request type", data.text("requestType", SAME), request["requestType"])
    changes["priorityNumeric"] = call.code("priority", data.text("priorityNumeric", SAME), request["priorityNumeric"])
    if (user := data.text(user_field, SAME)) != SAME:
        changes["userIDOrUserClass"] = user.replace("*CURRENT", call.user)
    call.store.update("OMXRequest", request, **changes)


def _reply(call: Call, request: Row) -> Row:
    text = f"Request {request['requestNumber']} of {request['applicationCode']} was processed."
    return call.done("OMQ3012", text, requestResponseData=visible(request), longDescription=request["_longDescription"])
