"""OMQRCO: compile overrides. They are kept and listed; the sandbox's compiles run none of their commands."""

from ...common import Row
from ..call import Call, operation
from ..fields import SAME
from ..messages import Refusal, duplicate, invalid
from ..storage.tables import visible
from . import components

HEADERS, COMMANDS = "OMXCompileOverrideExtended", "OverrideCommand"
HEADER = "*HEADER"
TYPES = {"*PRE": "1", "*COMPILE": "2", "*POST": "3"}
BEHAVIOURS = {"*ALWAYS": "0", "*NOTERROR": "1", "*ERROR": "2"}
SCOPE = ("applicationCode", "environmentCode", "objectLibrary")
SEQUENCE = "createCommandSequenceNumber"
NEXT, ALL = -1, -2


@operation("OMQRCO/add")
def add(call: Call) -> Row:
    call.options("addProcessingOptions")
    key, kind = _key(call), _kind(call)
    if kind == HEADER:
        return _reply(call, _add_header(call, key))
    header = _header(call)
    taken = [command[SEQUENCE] for command in _commands(call, header, kind)]
    sequence = call.body.number(SEQUENCE, NEXT)
    if sequence == NEXT:
        sequence = 1 if kind == "*COMPILE" else max(taken, default=0) // 10 * 10 + 10
    if sequence < 1 or sequence in taken:
        raise invalid(SEQUENCE, sequence, "Give a sequence number that is free.")
    call.body.required("commandString")
    values = {"createCommandType": TYPES[kind], SEQUENCE: sequence, "behaviourOnError": "1"}
    call.store.insert(COMMANDS, header, values, _command_changes(call))
    return _reply(call, header)


@operation("OMQRCO/change")
def change(call: Call) -> Row:
    options = call.options("changeProcessingOptions")
    header, kind = _header(call), _kind(call)
    if kind == HEADER:
        wanted = {name: options.text(f"to{name[0].upper()}{name[1:]}", SAME) for name in SCOPE}
        scope = _checked_scope(call, {name: header[name] if value == SAME else value for name, value in wanted.items()})
        if any(other["_id"] != header["_id"] for other in call.store.rows(HEADERS, **(_key(call) | scope))):
            raise duplicate("That override")
        call.store.update(HEADERS, header, **scope)
    else:
        changes = _command_changes(call)
        if (sequence := options.number("crtCmdNewSeqNum", NEXT)) > 0:
            changes[SEQUENCE] = sequence
        call.store.update(COMMANDS, _command(call, header, kind), **changes)
    call.store.update(HEADERS, header, authorizedByUser="")
    return _reply(call, header)


@operation("OMQRCO/delete")
def delete(call: Call) -> Row:
    call.options("deleteProcessingOptions")
    header, kind = _header(call), _kind(call, "*ALL")
    takes_all = kind not in TYPES or call.body.number(SEQUENCE, NEXT) == ALL
    call.store.remove(COMMANDS, *(_commands(call, header, kind) if takes_all else [_command(call, header, kind)]))
    if kind == HEADER:
        call.store.remove(HEADERS, header)
    return _reply(call, header)


@operation("OMQRCO/authorize")
def authorize(call: Call) -> Row:
    call.options("authorizeProcessingOptions")
    header = _header(call)
    call.store.update(HEADERS, header, authorizedByUser=call.user)
    return _reply(call, header)


def _add_header(call: Call, key: Row) -> Row:
    component = call.store.row("Component", **{name: key[name] for name in key if name not in SCOPE})
    if component is None:
        raise Refusal("OMQF807", f"There is no object {key['objectCode']} of that type.", field="objectCode")
    if call.store.row(HEADERS, **key):
        raise duplicate("That override")
    number = call.store.next_number("override", 101)
    header = call.store.insert(HEADERS, component, key, createCommandKeyNumber=number)
    standard = f"CRTBND{'CL' if component['objectAttribute'] == 'CLLE' else 'RPG'} PGM({key['objectCode']})"
    values = {"createCommandType": TYPES["*COMPILE"], SEQUENCE: 1, "behaviourOnError": "1"}
    call.store.insert(COMMANDS, header, values, commandString=standard)
    return header


def _kind(call: Call, *others: str) -> str:
    return call.body.choice("createCommandType", (HEADER, *TYPES, *others), HEADER)


def _key(call: Call) -> Row:
    request = call.body.part("request")
    named = {name: request.required(name) for name in ("objectCode", "objectType")}
    scope = _checked_scope(call, {name: request.text(name, "*ALL") for name in SCOPE})
    return named | scope | {"memberCode": components.member_code(request.text("memberCode"))}


def _checked_scope(call: Call, scope: Row) -> Row:
    if scope["applicationCode"] != "*ALL":
        call.application(scope["applicationCode"])
    if scope["environmentCode"] != "*ALL":
        call.find("Environment", f"environment {scope['environmentCode']}", environmentCode=scope["environmentCode"])
    return scope


def _header(call: Call) -> Row:
    return call.find(HEADERS, "such compile override", **_key(call))


def _commands(call: Call, header: Row, kind: str = HEADER) -> list[Row]:
    of_kind = {"createCommandType": TYPES[kind]} if kind in TYPES else {}
    return call.store.rows(COMMANDS, createCommandKeyNumber=header["createCommandKeyNumber"], **of_kind)


def _command(call: Call, header: Row, kind: str) -> Row:
    sequence = call.body.number(SEQUENCE, NEXT)
    for command in _commands(call, header, kind):
        if command[SEQUENCE] == sequence:
            return command
    raise invalid(SEQUENCE, sequence, "Give the sequence number of an existing command.")


def _command_changes(call: Call) -> Row:
    behaviour = call.body.choice("behaviourOnError", (SAME, *BEHAVIOURS), SAME)
    changes = call.body.changes("commandString")
    return changes if behaviour == SAME else changes | {"behaviourOnError": BEHAVIOURS[behaviour]}


def _reply(call: Call, header: Row) -> Row:
    details = [visible(command) for command in _commands(call, header)]
    data = {"compileOverrideHeader": visible(header), "compileOverrideDetail": details}
    return call.done("OMQF810", "The compile override was processed.", **data)
