"""Workflow: a process is nodes joined by actions, and a task node waits on an assignment."""

from ...common import Reply, Row
from .. import errors
from ..call import Call, Json
from ..records import Record, bare_record
from ..storage import values
from .statuses import MEMO, change_status, internal_status, site_status

INPUT_FIELDS = ("wfactionid", "sequence", "ownernodeid", "membernodeid", "instruction", "processname", "actionid")


def start_workflow(record: Record, process_name: str) -> Reply:
    store = record.call.store
    process = store.find("WFPROCESS", {"processname": process_name.upper(), "objectname": record.object.name})
    if process is None or not process["active"]:
        raise errors.refused(f"{record.object.name} has no active workflow process {process_name}.")
    owner = {"ownertable": record.object.name, "ownerid": record.unique_id, "processname": process["processname"]}
    if record.row.get("historyflag") or store.find("WFINSTANCE", owner | {"active": 1}):
        raise errors.refused(f"The record is closed, or is already in process {process['processname']}.")
    instance = store.insert("WFINSTANCE", owner | {"processrev": process["processrev"]})
    start = store.find_all("WFNODE", _process(instance) | {"nodetype": "START"})[0]
    _follow(record.call, instance, _actions(record.call, instance, start["nodeid"])[0], None)
    return Reply(None, 204)


def complete_assignment(record: Record, body: Json) -> Reply:
    """Before an input node nothing moves: the reply is 200, and the choice must come in the same login session."""
    call, assignment = record.call, record.row
    if assignment["assignstatus"] != "ACTIVE":
        raise errors.refused("The assignment is no longer active.")
    if not isinstance(body.get("accepted"), bool):
        raise errors.null_pointer()
    memo = values.stored(MEMO, body["memo"]) if body.get("memo") else None
    routes = _actions(call, assignment, assignment["nodeid"])
    route = next((each for each in routes if each["ispositive"] == body["accepted"]), None)
    if route is None:
        raise errors.refused("The assignment has no such route.")
    if _node(call, assignment, route["membernodeid"])["nodetype"] != "INPUT":
        _leave(call, assignment, route, memo)
        return Reply(None, 204)
    name = f"mxapiwfassignment_{call.store.next_number('workflow input')}"
    call.store.remember(name, call.session, {"assignment": record.unique_id, "node": route["membernodeid"]})
    choices = _actions(call, assignment, route["membernodeid"])
    members = [_choice(position, action) for position, action in enumerate(choices)]
    info = {"href": call.link(record.path, call.query), "totalCount": len(members)}
    prompt = {"nodetype": "INPUT", "internalnodetype": "WFINPUT", "member": members, "responseInfo": info}
    return Reply(prompt, headers={"location": call.link(f"wf/{name}")})


def answer_input(call: Call, name: str) -> Reply:
    waiting = None if call.header("apikey") else call.store.recall(name, call.session)
    assignment = waiting and call.store.find("WFASSIGNMENT", {"wfassignmentid": waiting["assignment"]})
    if not waiting or not assignment or assignment["assignstatus"] != "ACTIVE":
        raise errors.refused("oslc#invlaidwfinstid")
    body = call.body_object()
    for action in _actions(call, assignment, waiting["node"]):
        if str(action["actionid"]) == str(body.get("actionid")):
            _leave(call, assignment, action, values.stored(MEMO, body["memo"]) if body.get("memo") else None)
            return Reply(None, 204)
    raise errors.refused(f"{body.get('actionid')} is not one of the input node's actions.")


def _choice(position: int, action: Row) -> Json:
    choice = {name: action[name] for name in (*INPUT_FIELDS, "processrev")}
    return choice | {"ispositive": bool(action["ispositive"]), "href": f"null/{position}-{action['wfactionid']}"}


def _process(row: Row) -> Row:
    return {"processname": row["processname"], "processrev": row["processrev"]}


def _node(call: Call, row: Row, nodeid: int) -> Row:
    return call.store.find_all("WFNODE", _process(row) | {"nodeid": nodeid})[0]


def _actions(call: Call, row: Row, nodeid: int) -> list[Row]:
    return call.store.find_all("WFACTION", _process(row) | {"ownernodeid": nodeid})


def _leave(call: Call, assignment: Row, action: Row, memo: str | None) -> None:
    call.store.update("WFASSIGNMENT", assignment, {"assignstatus": "COMPLETE"})
    _follow(call, call.store.find_all("WFINSTANCE", {"wfid": assignment["wfid"]})[0], action, memo)


def _follow(call: Call, instance: Row, action: Row, memo: str | None) -> None:
    """Take an action, whose name ends in the status that it sets, and arrive at the next node."""
    store, owner_object = call.store, call.dictionary.objects[instance["ownertable"]]
    owner_row = store.find(owner_object.name, {owner_object.unique_id: instance["ownerid"]})
    if owner_row is None:
        raise errors.no_record(owner_object.name, instance["ownerid"])
    owner = bare_record(call, owner_object.name, owner_row)
    if action["action"] and (status := action["action"].split()[-1]) != internal_status(owner):
        change_status(owner, site_status(owner, status), memo)
    store.insert("WFTRANSACTION", instance | {"nodeid": action["ownernodeid"], "memo": memo})
    node = _node(call, instance, action["membernodeid"])
    store.update("WFINSTANCE", instance, {"currnodeid": node["nodeid"], "active": node["nodetype"] != "STOP"})
    # A task node's assignments are copied from templates, which belong to no instance.
    for template in store.find_all("WFASSIGNMENT", _process(instance) | {"nodeid": node["nodeid"], "wfid": 0}):
        fresh = {"wfassignmentid": None, "assignid": store.next_number("assignid"), "assignstatus": "ACTIVE"}
        store.insert("WFASSIGNMENT", template | instance | fresh | {"startdate": values.now()})
