"""The work behind the workflow tools: showing assignments, and choosing the ones to answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import Step
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, paged
from permitwork.systems.maximo.actions import assignments, staging
from permitwork.systems.maximo.actions.assignments import ID, OWNER_FACTS, Assignment
from permitwork.systems.maximo.actions.workflow import RespondToAssignment, has_stalled

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo
    from permitwork.systems.maximo.tools.workflow import AssignmentFilter, Response

_ACCEPTS = dict.fromkeys(("accept", "wfappr", "wfaccept"), True) | dict.fromkeys(
    ("reject", "wfreject", "wfcanreq"), False
)
_TEXT_SHOWN = 120


async def show(call: Call, maximo: "Maximo", args: "AssignmentFilter") -> Result:
    me = (await maximo.dictionary.user()).get("personid", "")
    person = me if (args.person_id or "").lower().strip("{}") == "me" else args.person_id
    named = {"assigncode": person, "roleid": args.role_id, "processname": args.process_name}
    named["ownertable"] = args.owner_table
    found = await assignments.with_owners(maximo, {name: [text.upper()] for name, text in named.items() if text})
    facts = given(
        hint=person and me and person.upper() != me.upper() and f"Maximo lists only the API user's own ({me})",
    )
    return _listed(call, found, facts, args.offset, args.page_size)


def _listed(call: Call, found: Sequence[Assignment], facts: dict[str, Any], offset: int, most: int) -> Result:
    rows = [_row(one) for one in sorted(found, key=lambda one: (str(one["duedate"] or "~"), one[ID]))]
    columns = [name for name in dict.fromkeys(name for row in rows for name in row) if any(r.get(name) for r in rows)]
    table = Table(columns, [[row.get(name) for name in columns] for row in rows], "assignments")
    limit = call.settings.max_result_chars
    return paged({"total": len(rows)} | facts, table, offset, limit, "maximo_get_workflow_assignments", most)


def _row(assignment: Assignment) -> dict[str, Value]:
    owner = assignment.owner
    routes = {"accept": assignment.route(accepted=True), "reject": assignment.route(accepted=False)}
    row: dict[str, Value] = {
        "assignmentId": assignment[ID],
        "processname": assignment["processname"],
        "task": assignment["description"],
        "duedate": assignment["duedate"],
        "ownertable": assignment["ownertable"],
        "ownerid": assignment["ownerid"],
        "osName": assignment.structure,
        "record": owner.label if owner else None,
        **{name: owner.values.get(name) if owner else None for name in OWNER_FACTS},
        "_allowedActions": " ".join([name for name, route in routes.items() if route is not None] or routes),
        "onAccept": routes["accept"],
        "onReject": routes["reject"],
    }
    return {name: shortened(value, _TEXT_SHOWN) if isinstance(value, str) else value for name, value in row.items()}


async def respond(call: Call, maximo: "Maximo", args: "Response") -> Result:
    if args.action_name is None:
        return _listed(call, await _chosen(call, maximo, args), {"next": "give actionName"}, 0, 200)
    accepted = _ACCEPTS.get(args.action_name.strip().lower())
    if accepted is None:
        problem = f"an assignment cannot be answered with {quoted(args.action_name, 40)}"
        raise Failure("action_not_allowed", problem, "use accept or reject; the list shows where each leads")

    async def plan() -> list[Step]:
        action, chosen = RespondToAssignment(maximo), await _chosen(call, maximo, args)
        return [await action.plan(one, accepted=accepted, memo=args.params.memo) for one in chosen]

    result, view = await staging.commit_alone(call, maximo, plan)
    result.facts |= given(stalled=sum(has_stalled(outcome.journal) for outcome in view.outcomes))
    return result


async def _chosen(call: Call, maximo: "Maximo", args: "Response") -> list[Assignment]:
    remedy = "maximo_get_workflow_assignments lists the active ones"
    if bool(args.assignment_ids) == bool(args.rest_id):
        raise Failure("bad_arguments", "give either assignmentIds, or osName and restId", remedy)
    if args.assignment_ids:
        found = await assignments.with_owners(maximo, {ID: args.assignment_ids})
        if missing := set(args.assignment_ids) - {one[ID] for one in found}:
            problem = f"the API user has no active assignment {', '.join(map(str, list(missing)[:20]))}"
            raise Failure("assignment_not_active", problem, remedy)
        return found
    named = f"id:{args.rest_id}" if str(args.rest_id).isdecimal() else args.rest_id  # An assignment's ownerid.
    structure, record, _ = await staging.target_of(call, maximo, None, args.os_name, named)
    shape = await maximo.shape(structure)
    owner: dict[str, list[Value]] = {
        "ownertable": [shape.object],
        "ownerid": [record.values.get(shape.unique_id or "")],
    }
    found = await assignments.active(maximo, owner) if owner["ownerid"] != [None] else []
    if not found:
        raise Failure(
            "assignment_not_active", f"the API user has no active assignment on {quoted(record.label)}", remedy
        )
    if len(found) > 1 and args.action_name:
        remedy = f"give assignmentIds from {', '.join(str(one[ID]) for one in found)}"
        raise Failure("bad_arguments", f"{quoted(record.label)} has {len(found)} active assignments", remedy)
    return [Assignment(one.record, structure, record) for one in found]
