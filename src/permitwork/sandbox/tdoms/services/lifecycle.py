"""What tasks and requests share: numbers, links, and a status that follows their contents."""

from ...common import Row
from ..call import Call, key_of
from ..messages import BrokenRule, duplicate, invalid
from .ratification import REQUEST, TASK, Kind


def new_number(call: Call, kind: Kind, application: Row, wanted: str) -> str:
    def is_taken(number: str) -> bool:
        return bool(call.store.row(kind.table, applicationCode=application["applicationCode"], **{kind.number: number}))

    if wanted not in ("*GEN", ""):
        if wanted.startswith("*"):
            raise invalid(kind.number, wanted)
        if is_taken(wanted):
            raise duplicate(wanted)
        return wanted
    prefix = application["prefix"] + ("T" if kind is TASK else "R")
    while is_taken(number := f"{prefix}{call.store.next_number(prefix):04}"):
        pass
    return number


def links_of(request: Row) -> Row:
    return {"requestApplication": request["applicationCode"], "requestNumber": request["requestNumber"]}


def link(call: Call, task: Row, request: Row) -> None:
    if request["environmentCode"] == "*CMP":
        raise BrokenRule("SBX0201", f"Request {request['requestNumber']} is completed.", "Use an open request.")
    if call.store.row("TaskRequest", **key_of(task), **links_of(request)):
        raise BrokenRule("SBX0202", f"Task {task['fixNumber']} is already linked to {request['requestNumber']}.")
    call.store.insert("TaskRequest", key_of(task), links_of(request))
    refresh_request(call, request)


def unlink(call: Call, **where: str) -> None:
    links = call.store.rows("TaskRequest", **where)
    if not links:
        raise BrokenRule("SBX0203", "There is no such link between a task and a request.")
    call.store.remove("TaskRequest", *links)
    _refresh_requests(call, links)


def refresh_task(call: Call, owner: Row) -> None:
    """A task is in the earliest environment that holds one of its solutions."""
    task = call.find("OMXFix", "such task", **key_of(owner))
    if task["fixStatus"] != "*CMP":
        places = {solution["environmentCode"] for solution in call.store.rows("OMXSolutionExtended", **key_of(task))}
        started = task["realizedStartDate"] or (call.today if places else 0)
        call.store.update("OMXFix", task, fixStatus=_earliest(call, task, places), realizedStartDate=started)
    _refresh_requests(call, call.store.rows("TaskRequest", **key_of(task)))


def refresh_request(call: Call, request: Row) -> None:
    if request[REQUEST.status] != "*CMP":
        places = {task["fixStatus"].replace("*CMP", "*PRD") for task in tasks_of(call, request)}
        call.store.update("OMXRequest", request, environmentCode=_earliest(call, request, places))


def tasks_of(call: Call, request: Row) -> list[Row]:
    links = call.store.rows("TaskRequest", **links_of(request))
    return [call.find("OMXFix", "such task", **key_of(link)) for link in links]


def _refresh_requests(call: Call, links: list[Row]) -> None:
    for each in links:
        where = {"applicationCode": each["requestApplication"], "requestNumber": each["requestNumber"]}
        refresh_request(call, call.find("OMXRequest", "such request", **where))


def _earliest(call: Call, owner: Row, places: set[str]) -> str:
    environments = call.store.rows("Environment", applicationCode=owner["applicationCode"])
    route = ["*NEW", *(environment["environmentCode"] for environment in environments)]
    return next((code for code in route if code in places), "*NEW")
