"""OMQRSO: a solution is a component connected to a task."""

from collections.abc import Callable
from functools import partial

from ...common import Row
from ..call import Call, key_of, operation
from ..fields import SAME, Fields
from ..messages import Answer, BrokenRule, NotModelled, Refusal
from ..storage.tables import OBJECT, SOLUTION, TASK, columns, shaped
from . import components, conflicts, lifecycle

CODES = {
    "solutionType": {"*CHANGE": "1", "*COMPILE": "2", "*TERMINATE": "3"},
    "sourceProcessing": {"*YES": "1", "*NO": "0", "*NONE": ""},
    "overrideCode": {"*MERGED": "1", "*RESERVED": "2", "*FOLLOW": "3", "*LEAD": "4"},
}
REPLY = columns(f"""{SOLUTION} {TASK} {OBJECT} #modificNumberBasedOn relatedLibraryCode routeCode2 #levelWithinRoute
    libraryCode #expectedNumberOfHours2 #realizedNumberOfHours2 pathExtensionLibraryCode2 iFSPathExtension
    objectAttribute3 sourcesBelongToObject objectModified memberAttributeMBSEU memberText objectAttribute2 sRMId
    projectCode repositoryURL revision programmer2 #dateSent #timeSent #locked markedForDeletion lastTag #labelCount
    #activeSolutionCount #createOverrideCount #commentCount""")
Action = Callable[[Call, Row, Fields, Fields], None]


@operation("OMQRSO/connect")
def connect(call: Call) -> Row:
    """Its 400 has an envelope that no other operation uses."""
    try:
        return _connect(call)
    except Refusal as refusal:
        if isinstance(refusal, BrokenRule) and call.switches.rule_failures_are_200:
            raise
        raise _not_connected(call, refusal, {}) from None


def _connect(call: Call) -> Row:
    options = call.options("connectProcessingOptions")
    data = call.body.part("connectData")
    if options.flag("newObject") or data.text("environmentCode") == "*ANY":
        raise NotModelled("connecting with newObject or environment *ANY")
    task = call.open_task(data.text("applicationCode"), data.text("fixNumber"))
    component = _component(call, data)
    if component["applicationCode"] != task["applicationCode"]:
        raise Refusal("OMQ1009", f"{component['objectCode']} belongs to {component['applicationCode']}.")
    data.choice("environmentCode", ("*OBJD", component["environmentCode"]), "*OBJD")
    state = data.choice("statusField", ("*ACT", "*LOCK", "*CMP"), "*ACT")
    if state == "*CMP" and call.environment(task["applicationCode"], component["environmentCode"])["next"]:
        raise BrokenRule("SBX0501", "Only an object in production can be connected as completed.")
    _refuse_repeat(call, task, component)
    if state == "*ACT":
        try:
            _claim(call, component, options)
        except Refusal as refusal:
            raise _not_connected(call, refusal, component | key_of(task)) from None
    solution = attach(call, task, component, state)
    _change(call, solution, data, options)
    return _reply(call, solution)


def attach(call: Call, task: Row, component: Row, state: str = "*ACT") -> Row:
    solution = call.store.insert(
        "OMXSolutionExtended",
        component,
        key_of(task),
        statusField=state,
        solutionType=CODES["solutionType"]["*CHANGE"],
        sourceProcessing="1" if component["sourceFile"] else "",
        versionNumberBasedOn=component["versionNumber"],
    )
    conflicts.record(call, solution)
    lifecycle.refresh_task(call, task)
    return solution


def _change(call: Call, solution: Row, data: Fields, options: Fields) -> None:
    changes = data.long_description()
    for name, codes in CODES.items():
        if (value := data.choice(name, (SAME, *codes), SAME)) != SAME:
            changes[name] = codes[value]
    call.store.update("OMXSolutionExtended", solution, **changes)


def _disconnect(call: Call, solution: Row, data: Fields, options: Fields) -> None:
    if options.flag("deleteObjectAndSource"):
        call.store.delete("Component", **components.copy_key(solution))
    call.store.remove("OMXSolutionExtended", solution)
    conflicts.forget(call, solution)
    lifecycle.refresh_task(call, solution)


def _lock(call: Call, solution: Row, data: Fields, options: Fields) -> None:
    _expect(solution, "*ACT")
    call.store.update("OMXSolutionExtended", solution, statusField="*LOCK")


def _unlock(call: Call, solution: Row, data: Fields, options: Fields) -> None:
    _expect(solution, "*LOCK")
    _claim(call, solution, options)
    call.store.update("OMXSolutionExtended", solution, statusField="*ACT")


def _move(call: Call, solution: Row, data: Fields, options: Fields) -> None:
    source = key_of(solution)
    target = call.open_task(solution["applicationCode"], options.text("toFix"))
    _refuse_repeat(call, target, solution)
    conflicts.forget(call, solution)
    call.store.update("OMXSolutionExtended", solution, fixNumber=target["fixNumber"])
    conflicts.record(call, solution)
    lifecycle.refresh_task(call, source)
    lifecycle.refresh_task(call, target)


def _one(action: Action, prefix: str, call: Call) -> Row:
    return _apply(call, action, call.body.part(f"{prefix}Data"), call.options(f"{prefix}ProcessingOptions"))


def _many(action: Action, name: str, call: Call) -> Row:
    """Each entry succeeds or fails alone. The reply's one key ends in the HTTP status."""
    options = call.options(f"{name}ProcessingOptions")
    results = []
    for row, data in enumerate(call.body.parts(f"{name}Data", 50)):
        try:
            with call.store.attempt():
                if row in call.failing_rows:
                    raise Refusal("SBX0504", "The solution is in use by another job.", "Try again later.")
                results.append(_apply(call, action, data, options))
        except Refusal as refusal:
            nothing = {"solutionResponseData": REPLY, "longDescription": ""}
            results.append(call.envelope.reply("*TERM", refusal.message) | nothing)
    statuses = {result["status"] for result in results}
    call.status = 207 if len(statuses) == 2 else 200 if statuses == {"*NORM"} else 400
    return {f"{name}Response{call.status}": results}


def _register(verb: str, action: Action, prefix: str) -> None:
    many = f"multi{verb.capitalize()}"
    operation(f"OMQRSO/{verb}")(partial(_one, action, prefix))
    operation(f"OMQRSO/{many}")(partial(_many, action, many))


_register("change", _change, "change")
_register("disconnect", _disconnect, "solution")
_register("lock", _lock, "solution")
_register("unlock", _unlock, "unlock")
_register("move", _move, "move")


def _apply(call: Call, action: Action, data: Fields, options: Fields) -> Row:
    solution = _solution(call, data)
    call.open_task(solution["applicationCode"], solution["fixNumber"])
    action(call, solution, data, options)
    return _reply(call, solution)


def _ifs_path(data: Fields) -> str:
    name = data.text("iFSObjectCode", "*OBJC")
    return "" if name == "*OBJC" else f"{data.text('iFSDirectoryCode').rstrip('/')}/{name}"


def _component(call: Call, data: Fields) -> Row:
    code = data.text("objectCode", "*IFSOBJ")
    if code == "*IFSOBJ":
        return components.at_path(call, _ifs_path(data))
    return components.find(call, data.text("objectLibrary"), code, data.text("objectType"), data.text("memberCode"))


def _solution(call: Call, data: Fields) -> Row:
    code = data.text("objectCode", "*IFSOBJ")
    if code == "*IFSOBJ":
        where = components.identity(components.at_path(call, _ifs_path(data)))
    else:
        where = {"objectCode": code, "objectType": data.text("objectType")}
        where["memberCode"] = components.member_code(data.text("memberCode"))
        for name in ("routeCode", "pathExtensionLibraryCode"):
            if (value := data.text(name, "*ONLY")) != "*ONLY":
                where[name] = value
    task = call.task(data.text("applicationCode"), data.text("fixNumber"))
    found = call.store.rows("OMXSolutionExtended", **(where | key_of(task)))
    if len(found) != 1:
        text = f"Fix {task['fixNumber']} has no single solution {code} of type {data.text('objectType')}."
        raise Refusal("OMQ400E", text, "Give its name, type, member, route and path extension as listed.")
    return found[0]


def _expect(solution: Row, state: str) -> None:
    if solution["statusField"] != state:
        raise BrokenRule("SBX0502", f"Solution {solution['objectCode']} has status {solution['statusField']}.")


def _refuse_repeat(call: Call, task: Row, component: Row) -> None:
    if call.store.row("OMXSolutionExtended", **components.identity(component), fixNumber=task["fixNumber"]):
        raise BrokenRule("SBX0503", f"{components.name_of(component)} is already in task {task['fixNumber']}.")


def _claim(call: Call, component: Row, options: Fields) -> None:
    """One copy is active in one task. Forcing locks it in the other."""
    for rival in call.store.rows("OMXSolutionExtended", **components.copy_key(component), statusField="*ACT"):
        if not options.flag("forceActiveSolution"):
            text = f"{components.name_of(rival)} is an active solution of fix {rival['fixNumber']}."
            raise Refusal("OMQ404C", text, "Connect it locked, or force it.")
        call.store.update("OMXSolutionExtended", rival, statusField="*LOCK")


def _not_connected(call: Call, refusal: Refusal, contested: Row) -> Answer:
    choices = {"*SKIP": "Leave this object out", "*REMOVE": "Take it off the connection list"}
    details = [
        {"sequenceNumber": number, "action": action, "txt": text}
        for number, (action, text) in enumerate(choices.items(), 1)
        if contested
    ]
    no_texts: object = {} if call.switches.examples_outrank_schemas else []
    body = {
        "messages": call.envelope.render(refusal.message),
        "solutionConflictDetail": details,
        "solutionAlternative": {"solutionAlternativeNumber": 0, "solutionAlternativeText": no_texts},
        "solutionResponse": shaped(REPLY, contested),
    }
    return Answer(400, body)


def _reply(call: Call, solution: Row) -> Row:
    task = call.find("OMXFix", "such task", **key_of(solution))
    component = call.store.row("Component", **components.copy_key(solution)) or {}
    return call.done(
        "OMQ4012",
        f"Solution {solution['objectCode']} of type {solution['objectType']} was processed.",
        solutionResponseData=shaped(REPLY, component, task, solution),
        longDescription=solution["_longDescription"],
    )
