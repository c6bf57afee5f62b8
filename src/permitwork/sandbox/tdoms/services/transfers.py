"""OMQRTO: select, prepare, execute, progress and cancel."""

import json

from ...common import Row
from ..call import Call, key_of, operation
from ..dates import checked_time, from_user_format
from ..fields import Fields
from ..messages import Refusal, invalid
from . import components, jobs, logs
from .moving import NO_REASON, Route, sub_environments

ACTIONS = ("checkout", "promote", "copy", "move", "transfer")
JOB_STATES = {
    # stage: is it running, then the job's and the transfer's status as codes, then as words
    "waiting": (False, ("JOBQ", ""), ("jobq", "running")),
    "running": (True, ("ACTIVE", ""), ("running", "running")),
    "succeeded": (False, ("OUTQ", "*NORM"), ("end", "success")),
    "failed": (False, ("OUTQ", "*TERM"), ("end", "failed")),
}


@operation("OMQRTO/select")
def select(call: Call) -> Row:
    action = _action(call, ACTIONS, "Checkout")
    task = call.open_task(call.body.text("application"), call.body.text("taskNumber"))
    solutions = _chosen(call, task, call.body.parts("objectList", 256))
    if start := call.body.text("fromEnvironment"):
        call.environment(task["applicationCode"], start)
    places = {solution["environmentCode"] for solution in solutions if start in ("", solution["environmentCode"])}
    environments = call.store.rows("Environment", applicationCode=task["applicationCode"])
    routes = [
        Route(call, task, origin, target)
        for origin in reversed(environments)
        for target in environments
        if origin["environmentCode"] in places
    ]
    offered = [route for route in routes if route.direction and action in (route.direction, *ACTIONS[2:])]
    if not call.switches.select_leaves_nothing:
        logs.note(call, logs.open_log(call, task), "Transfer targets were selected.")
    return {"targets": [_target(call, route, solutions) for route in offered]}


@operation("OMQRTO/prepare")
def prepare(call: Call) -> Row:
    action = _action(call, ("copy", "move"), "Copy")
    body = call.body
    task = call.open_task(body.text("application"), body.text("taskNumber"))
    definition = key_of(task) | {name: body.text(name) for name in ("fromEnvironment", "toEnvironment")}
    route = Route.of(call, definition)
    if not route.direction or (action == "move" and route.origin["kind"] == "production"):
        raise _abnormal(f"Objects cannot {action} from {definition['fromEnvironment']} to that environment.")
    solutions = route.starting_here(_chosen(call, task, body.parts("objects", 256)))
    if not solutions:
        raise _abnormal(f"Task {task['fixNumber']} has no such objects in {definition['fromEnvironment']}.")
    verdicts = [route.verdict(solution) for solution in solutions]
    for status, reason in verdicts:
        if status == "*TERM":
            raise _abnormal(reason.text)
    definition |= {"action": action, "solutions": json.dumps([components.identity(each) for each in solutions])}
    was_asked = call.switches.confirmation_waives_checks or call.store.row("Transfer", **definition, state="objected")
    objects = any(status == "*CONF" for status, _ in verdicts) and not (body.boolean("confirmation") and was_asked)
    addresses = _addresses(call, route)
    number = f"OT{call.store.next_number('OT', 410_001)}"
    state = "objected" if objects else "prepared"
    call.store.insert("Transfer", definition, preparedNumber=number, state=state, addresses=json.dumps(list(addresses)))
    call.status = 409 if objects else 200
    details = [{"address": address, "description": text, "jobDescriptions": []} for address, text in addresses.items()]
    return {"transferNumber": number, "addressDetails": details}


@operation("OMQRTO/execute")
def execute(call: Call) -> Row:
    number = call.body.text("transferNumber")
    transfer = call.store.row("Transfer", preparedNumber=number, jobNumber=0)
    if transfer is None:
        raise _abnormal(f"No transfer {number} is prepared.")
    if transfer["state"] == "objected" and not call.switches.objected_transfer_executes:
        raise _abnormal(f"The checks of transfer {number} have not been confirmed.")
    call.open_task(transfer["applicationCode"], transfer["fixNumber"])
    addresses = json.loads(transfer["addresses"])
    schedules = dict(_schedule(call, schedule, addresses) for schedule in call.body.parts("schedules", 100))
    running = f"OM{call.store.next_number('OM', 7001):06}"
    job = jobs.submit(call, "transfer", running, transfer)
    started = {"transferNumber": running, "jobNumber": job["jobNumber"], "schedules": json.dumps(schedules)}
    call.store.update("Transfer", transfer, state="running", **started)
    return {
        "job": {"jobName": running, "userName": call.user, "jobNumber": job["jobNumber"]},
        "transferNumber": running,
    }


@operation("OMQRTO/cancel")
def cancel(call: Call) -> str:
    """It has no failure: a transfer that is unknown or already running is left as it is."""
    call.store.delete("Transfer", preparedNumber=call.body.text("transferNumber"), jobNumber=0)
    return "*NORM"


@operation("OMQRTO/progress")
def progress(call: Call) -> Row:
    number, named = call.body.required("transferNumber"), call.body.part("job")
    transfer = call.find("Transfer", f"running transfer {number}", transferNumber=number)
    job = call.find("Job", "such job", jobNumber=transfer["jobNumber"])
    given = (named.text("jobName"), named.text("userName"), named.number("jobNumber"))
    if given != (job["jobName"], job["userIDOrUserClass"], job["jobNumber"]):
        raise invalid("job", "/".join(map(str, given)), "Send the job that execute returned.")
    is_waiting = transfer["state"] == "running" and job["polls"] <= 1 and call.switches.queued_job_is_not_running
    is_running, codes, words = JOB_STATES["waiting" if is_waiting else transfer["state"]]
    job_status, status = words if call.switches.progress_uses_words else codes
    count = len(json.loads(transfer["solutions"]))
    deployed = [row["status"] for row in call.store.rows("OMXManagedDeploymentExtended", transferCode=number)]
    failed, succeeded = deployed.count("*ERR") + deployed.count("*TERM"), deployed.count("*NORM")
    return {
        "isJobRunning": is_running,
        "jobStatus": job_status,
        "transferStatus": status,
        "objects": count,
        "objectsProcessed": count if transfer["state"] == "succeeded" else 0,
        "deployment": {
            "deployed": len(deployed),
            "inProgress": len(deployed) - failed - succeeded,
            "failed": failed,
            "success": succeeded,
        },
    }


def _action(call: Call, allowed: tuple[str, ...], default: str) -> str:
    action = call.body.text("action", default).lower()
    if action not in allowed:
        raise Refusal("OMQ5073", "That is not an action.", f"Use one of {', '.join(allowed)}.")
    return action


def _chosen(call: Call, task: Row, listed: list[Fields]) -> list[Row]:
    """No list means the whole task."""
    if not listed:
        return components.open_solutions(call, **key_of(task))
    chosen = {}
    for entry in listed:
        where = {name: entry.text(name) for name in ("objectCode", "objectType", "memberCode", "routeCode")}
        where["pathExtensionLibraryCode"] = entry.text("pathExtensionCode")
        what = f"solution {where['objectCode']} in task {task['fixNumber']}"
        solution = call.find("OMXSolutionExtended", what, **key_of(task), **where)
        chosen[solution["_id"]] = solution
    return list(chosen.values())


def _target(call: Call, route: Route, solutions: list[Row]) -> Row:
    objects = []
    for solution in route.starting_here(solutions):
        status, reason = route.verdict(solution)
        if status != "*NORM" or call.switches.select_lists_clean_objects:
            named = {name: solution[name] for name in ("objectCode", "objectType", "memberCode", "routeCode")}
            extension = {"pathExtensionCode": solution["pathExtensionLibraryCode"]}
            objects.append(named | extension | {"status": status, "reason": call.envelope.render(reason)})
    subs = sub_environments(call, route.target)
    shown = ("sequenceNumber", "description", "remote", "status")
    return {
        "fromEnvironment": route.origin["environmentCode"],
        "fromEnvironmentDescription": route.origin["description"],
        "toEnvironment": route.target["environmentCode"],
        "toEnvironmentDescription": route.target["description"],
        "isDefault": True,
        "subEnvironments": [{name: sub[name] for name in shown} for sub in subs],
        "reason": call.envelope.render(NO_REASON),
        "objects": objects,
        "fixedNumberofSubEnvironments": call.switches.sub_environments_to_choose if subs else 0,
    }


def _addresses(call: Call, route: Route) -> dict[str, str]:
    """The remote machines that the transfer deploys to. No choice means every active one."""
    active = {sub["sequenceNumber"]: sub for sub in sub_environments(call, route.target) if sub["status"] == "0"}
    wanted = call.body.array("targetSubEnvironments", int, 1500) or list(active)
    if not set(wanted) <= set(active):
        raise invalid("targetSubEnvironments", wanted, "Choose active sub-environments of the target.")
    return {active[number]["address"]: active[number]["description"] for number in wanted if active[number]["address"]}


def _schedule(call: Call, schedule: Fields, addresses: list[str]) -> tuple[str, Row]:
    address = schedule.choice("address", addresses, "")
    if schedule.boolean("holdJob"):
        return address, {"status": "*HOLD"}
    if not schedule.text("scheduleDate"):
        return address, {}
    day = from_user_format("scheduleDate", schedule.text("scheduleDate"), call.switches.date_format)
    time = schedule.text("scheduleTime") or "0"
    at = checked_time("scheduleTime", int(time) if time.isdecimal() else -1)
    return address, {"status": "*SCHD", "scheduleDate": day, "scheduleTime": at}


def _abnormal(cause: str) -> Refusal:
    return Refusal("OMQF216", "The transfer ended abnormally.", f"{cause} Correct this and start again.")
