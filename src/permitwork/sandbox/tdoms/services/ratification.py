"""Approval by groups. An environment names the groups that must accept a task or a request before it moves on."""

from dataclasses import dataclass

from ...common import Row
from ..call import Call, key_of
from ..fields import Fields
from ..messages import BrokenRule, missing


@dataclass(frozen=True)
class Kind:
    """Where tasks and requests keep the same facts."""

    type: str
    table: str
    number: str
    status: str
    needed: str
    given: str


REQUEST = Kind("1", "OMXRequest", "requestNumber", "environmentCode", "numberOfAccordees", "accordanceCount")
TASK = Kind("2", "OMXFix", "fixNumber", "fixStatus", "numberOfRatificationGrps", "ratificationCount")


def groups_of(call: Call, environment: Row) -> list[str]:
    where = {name: environment[name] for name in ("applicationCode", "environmentCode")}
    return sorted({member["groupCode"] for member in call.store.rows("RatificationGroup", **where)})


def ratify(call: Call, kind: Kind, subject: Row, group: str, options: Fields) -> None:
    application = subject["applicationCode"]
    gate = _gate(call, kind, subject)
    if gate is None or group not in groups_of(call, gate):
        raise missing(f"ratification group {group} for {subject[kind.number]}", "ratificationGroup")
    if not call.store.row("RatificationGroup", applicationCode=application, groupCode=group, user=call.user):
        raise BrokenRule("SBX0101", f"{call.user} is not in group {group}.", "Ask one of its members to ratify.")
    if subject[kind.status] != gate["environmentCode"] and not call.switches.ratifies_in_any_environment:
        raise BrokenRule("SBX0102", f"Group {group} ratifies in {gate['environmentCode']}.", "Promote it there first.")
    code = options.choice("ratificationCode", ("0", "1"), "1")
    where = votes_on(kind, subject) | {"groupCode": group}
    call.store.delete("Ratification", **where)
    call.store.insert("Ratification", where, ratificationCode=code, user=call.user)
    count(call, kind, subject)


def count(call: Call, kind: Kind, subject: Row) -> None:
    gate = _gate(call, kind, subject)
    codes = [vote["ratificationCode"] for vote in call.store.rows("Ratification", **votes_on(kind, subject))]
    counts = {kind.needed: len(groups_of(call, gate)) if gate else 0, kind.given: codes.count("1")}
    call.store.update(kind.table, subject, rejectedIndicator="1" if "0" in codes else "0", **counts)


def objection(call: Call, task: Row, environment: Row) -> str:
    """Why the task may not be promoted out of this environment, if it may not."""
    if environment["ratificationType"] == TASK.type:
        kind, subjects = TASK, [task]
    elif environment["ratificationType"] == REQUEST.type:
        links = call.store.rows("TaskRequest", **key_of(task))
        kind, subjects = REQUEST, [call.request(link["requestApplication"], link["requestNumber"]) for link in links]
    else:
        return ""
    for subject in subjects:
        if subject["rejectedIndicator"] == "1":
            return f"{subject[kind.number]} has been rejected."
        if subject[kind.given] < subject[kind.needed]:
            return f"{subject[kind.number]} awaits ratification by {', '.join(groups_of(call, environment))}."
    return ""


def votes_on(kind: Kind, subject: Row) -> Row:
    application = subject["applicationCode"]
    return {"applicationCode": application, "ratificationType": kind.type, "number": subject[kind.number]}


def _gate(call: Call, kind: Kind, subject: Row) -> Row | None:
    return call.store.row("Environment", applicationCode=subject["applicationCode"], ratificationType=kind.type)
