"""OMQROB, OMQRNO and OMQRFO: registered objects, new ones, and filling the object file."""

import re
from fnmatch import fnmatchcase

from ...common import Row
from ..call import MANAGER, Call, emptied, operation
from ..messages import BrokenRule, Message, NotModelled, Refusal, duplicate, invalid
from ..storage.tables import OBJECT, columns, shaped
from . import components, jobs, logs, solutions

REPLY = columns(f"""{OBJECT} sourcesBelongToObject objectModified fixNumber ifsObjectCode relatedLibraryCode routeCode2
    #levelWithinRoute libraryCode iFSPathExtension #labelCount #activeSolutionCount #createOverrideCount #commentCount
    #activeSolutionCountForRelatedApplications""")
TYPES = ("*PGM", "*MODULE", "*SRVPGM", "*FILE", "*CMD", "*DTAARA")
FLAGS = {"*NO": "0", "*YES": "1", "*STUB": "2"}


@operation("OMQROB/change")
def change(call: Call) -> Row:
    call.options("changeProcessingOptions")
    component = _named(call)
    moves = call.body.changes("applicationCode", "environmentCode")
    if any(component[name] != value for name, value in moves.items()):
        raise Refusal("OMQ1009", f"Library {component['objectLibrary']} is not part of that environment.")
    if call.body.changes("fixNumber"):
        raise NotModelled("changing an object's fixNumber")
    texts = ("objectAttribute", "objectDescription", "userWhichCreatedObject", "sourceFile", "sourceLibrary")
    given = call.body.changes(*texts, "sourceMember").items()
    changes = {name: value.replace("*NONE", "") for name, value in given if value not in ("*OBJD", "*BEST")}
    for name in call.body.changes("userDefined", "temporaryOrVirtual"):
        changes[name] = FLAGS[call.body.choice(name, FLAGS, "")]
    call.store.update("Component", component, **changes)
    return _reply(call, component)


@operation("OMQROB/delete")
def delete(call: Call) -> Row:
    call.options("deleteProcessingOptions").choice("deleteObjectIndicator", ("*NO", "*YES"), "*NO")
    component = _named(call)
    if holders := components.open_solutions(call, **components.copy_key(component)):
        text = f"{component['objectCode']} is a solution of task {holders[0]['fixNumber']}."
        raise BrokenRule("SBX1101", text, "Disconnect it first.")
    call.store.remove("Component", component)
    return _reply(call, component) | {"responseData": emptied(REPLY)}


@operation("OMQRNO/location")
def location(call: Call) -> Row:
    _, environment = _workplace(call)
    call.body.choice("objectType", TYPES, "")
    library = environment["library"]
    return call.done("SBX1102", "The location was found.", objectLibrary=library, sourceLibrary=library)


@operation("OMQRNO/add")
def add(call: Call) -> Row:
    task, environment = _workplace(call)
    body = call.body
    name = body.required("newObject")
    if not re.fullmatch(r"[A-Z#$@][A-Z0-9#$@_.]{0,9}", name):
        raise invalid("newObject", name, "Use an IBM i name: up to ten capitals and digits.")
    for field in ("newObjectLibrary", *(["newSourceLibrary"] if body.text("newSourceFile") else [])):
        if body.text(field) != environment["library"]:
            raise Refusal("OMQ1009", f"Library {body.text(field)} is not part of {environment['environmentCode']}.")
    values = {
        "applicationCode": task["applicationCode"],
        "objectCode": name,
        "objectType": body.choice("newObjectType", TYPES, ""),
        "memberCode": body.text("newDetail"),
        "objectAttribute": body.text("newAttribute"),
        "objectDescription": body.text("newDescription"),
        "objectClass": "0",
        "sourceFile": body.text("newSourceFile"),
        "sourceMember": body.text("newSourceMember"),
        "memberAttributeMBSEU": body.text("newSourceAttribute") or body.text("newAttribute"),
        "temporaryOrVirtual": body.choice("temporaryOrVirtualObject", ("0", "1"), "0"),
        "userWhichCreatedObject": call.user,
        "_ccsid": 37 if body.text("newSourceFile") else 0,
    }
    if call.store.row("Component", **components.identity(values | {"routeCode": "", "pathExtensionLibraryCode": ""})):
        raise duplicate(name)
    if body.flag("copyObject"):
        parts = ("Library", "", "Type", "Detail")
        template = components.find(call, *(body.part("template").text(f"templateObject{part}") for part in parts))
        values["_source"] = template["_source"]
    placed = components.place(values, environment)
    solutions.attach(call, task, call.store.insert("Component", values, placed, components.change_stamps(call)))
    return call.done("OMQ1043", f"{name} was made and connected to task {task['fixNumber']}.")


@operation("OMQRFO/fillObject")
def fill(call: Call) -> Row:
    """The sandbox's libraries hold nothing unregistered, so a fill finds nothing to add."""
    application = call.application(call.body.text("applicationCode"), MANAGER)
    pattern = call.body.required("objectCode").replace("*ALL", "*")
    if (environment := call.body.text("environmentCode", "*ALL")) != "*ALL":
        call.environment(application["applicationCode"], environment)
    options = call.body.part("processingOptions")
    if options.choice("processingMethod", ("*FILL", "*EMPTY", "*REPORT"), "*FILL") == "*EMPTY":
        raise NotModelled("processingMethod *EMPTY")
    options.choice("processingMode", ("*FORCEBATCH", "*INTERACTIVE"), "*FORCEBATCH")
    known = call.store.rows("OMXObjectExtended", applicationCode=application["applicationCode"])
    seen = [row for row in known if fnmatchcase(row["objectCode"], pattern)]
    job = jobs.submit(call, "fill", f"OMS{application['applicationCode']}", application)
    logs.note(call, job, f"{len(seen)} registered objects match {pattern}.")
    submitted = {"jobName": job["jobName"], "userId": call.user, "jobNumber": job["jobNumber"]}
    return call.done("SBX1103", "The job was submitted.", **submitted)


@operation("OMQRFO/jobStatus", "GET")
def fill_status(call: Call) -> Row:
    ended = [job["ended"] for job in call.store.rows("Job", kind="fill")]
    message = Message("OMQF416", f"{ended.count(0)} of {len(ended)} fill jobs are active.", type="N")
    return {
        "totalNumberOfJobs": len(ended),
        "activeJobs": ended.count(0),
        "jobsOnJobQueue": 0,
        "jobsOnOutputQueue": ended.count(1),
        "message": call.envelope.render(message),
    }


def _finish_fill(call: Call, job: Row) -> None:
    logs.note(call, job, "No object was added, changed or removed.")


jobs.WORK["fill"] = _finish_fill


def _workplace(call: Call) -> tuple[Row, Row]:
    task = call.open_task(call.body.text("applicationCode"), call.body.text("task"))
    environment = call.environment(task["applicationCode"], call.body.text("environmentCode"))
    if environment["kind"] not in components.WORKPLACES:
        raise BrokenRule("SBX1104", f"Objects are not made in {environment['environmentCode']}.", "Use development.")
    return task, environment


def _named(call: Call) -> Row:
    code = call.body.text("objectCode", "*IFSOBJ")
    if code == "*IFSOBJ":
        component = components.at_path(call, call.body.text("iFSFullPathName"))
    else:
        component = components.find(call, call.body.text("objectLibrary"), code, call.body.text("objectType"))
    call.application(component["applicationCode"])
    return component


def _reply(call: Call, component: Row) -> Row:
    data = shaped(REPLY, component, {"ifsObjectCode": component["iFSObjectCode"]})
    return call.done("OMQ1006", f"Object {component['objectCode']} was processed.", responseData=data)
