"""OMQRBR: branches, which the tables call transfer paths."""

from ...common import Row
from ..call import Call, operation
from ..messages import BrokenRule, duplicate

PATHS = "OMXTransferPath"


@operation("OMQRBR/add")
def add(call: Call) -> Row:
    key = _key(call)
    if call.store.row(PATHS, **key):
        raise duplicate(f"Branch {key['pathCode']}")
    call.store.insert(PATHS, key, transferPathDescription=call.body.required("transferPathDescription"))
    number = call.body.text("connectToFix", "*NONE")
    if number != "*NONE":
        task = call.open_task(key["applicationCode"], key["pathCode"] if number == "*BRANCH" else number)
        if task["pathCode"] != "MAIN" and not call.body.flag("forceInd"):
            raise BrokenRule("SBX1201", f"Task {task['fixNumber']} is on branch {task['pathCode']}.", "Force it.")
        call.store.update("OMXFix", task, pathCode=key["pathCode"])
    return _reply(call)


@operation("OMQRBR/change")
def change(call: Call) -> Row:
    branch = _branch(call)
    if call.body.text("transferPathDescription") != "*SAME":
        call.store.update(PATHS, branch, transferPathDescription=call.body.required("transferPathDescription"))
    return _reply(call)


@operation("OMQRBR/delete")
def delete(call: Call) -> Row:
    branch = _branch(call)
    tasks = call.store.rows("OMXFix", **_key(call))
    if branch["pathCode"] == "MAIN" or (tasks and not call.body.flag("forceInd")):
        raise BrokenRule("SBX1202", f"Branch {branch['pathCode']} is in use.", "Move its tasks to another path.")
    for task in tasks:
        call.store.update("OMXFix", task, pathCode="MAIN")
    call.store.remove(PATHS, branch)
    return _reply(call)


def _key(call: Call) -> Row:
    application = call.application(call.body.text("applicationCode"))
    return {"applicationCode": application["applicationCode"], "pathCode": call.body.required("pathCode")}


def _branch(call: Call) -> Row:
    return call.find(PATHS, f"branch {call.body.text('pathCode')}", **_key(call))


def _reply(call: Call) -> Row:
    return call.done("OMQ2016", f"Branch {call.body.text('pathCode')} was processed.")
