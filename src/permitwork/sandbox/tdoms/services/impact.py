"""OMQRIA: what uses an object. It has no documented failure, so a wrong name gives an empty report."""

from ...common import Row
from ..call import Call, operation
from . import components

SHOWN = """applicationCode environmentCode objectCode objectLibrary objectType objectAttribute objectDescription
    sourceFile sourceLibrary sourceMember"""


@operation("OMQRIA/ref/{object}/{objectType}/{objectLibrary}/{member}", "GET")
def report(call: Call) -> Row:
    asked = call.body.values
    where = {name: asked[name] for name in ("objectType", "objectLibrary")}
    member = components.member_code(asked["member"])
    subject = call.store.row("Component", objectCode=asked["object"], memberCode=member, **where)
    result = _node(subject) | {"children": _branches(call, subject)} if subject else {"name": ""}
    return {"reportResult": result} if call.switches.examples_outrank_schemas else result


def _branches(call: Call, subject: Row) -> list[Row]:
    asked = call.body.values
    users = _users(call, [subject])
    if not asked.get("report"):
        return [{"name": "<-- used by", "children": _grouped(call, users)}] if users else []
    levels: list[Row] = []
    seen = {subject["objectCode"]}
    while users := [user for user in users if user["objectCode"] not in seen]:
        level = {"name": f"Level {len(levels) + 1}", "impactReportCode": asked["report"]}
        levels.append(level | {"children": _grouped(call, users)})
        seen |= {user["objectCode"] for user in users}
        users = _users(call, users) if asked.get("detail", "SINGLE") != "SINGLE" else []
    return levels


def _users(call: Call, used: list[Row]) -> list[Row]:
    users = {}
    for component in used:
        application = {"applicationCode": component["applicationCode"]}
        for relation in call.store.rows("Relation", **application, usedObjectCode=components.name_of(component)):
            copies = call.store.rows("Component", **application, objectCode=relation["objectCode"])
            nearest = [copy for copy in copies if copy["environmentCode"] in (component["environmentCode"], "*PRD")]
            if nearest:
                users[relation["objectCode"]] = min(nearest, key=lambda copy: copy["environmentCode"] == "*PRD")
    return list(users.values())


def _grouped(call: Call, users: list[Row]) -> list[Row]:
    if call.body.values.get("grouping") == "NONE":
        return [_node(user) for user in users]
    groups: dict[str, list[Row]] = {}
    for user in users:
        groups.setdefault(f"{user['objectType']}.{user['objectAttribute']}", []).append(_node(user))
    return [{"name": name, "children": nodes} for name, nodes in groups.items()]


def _node(component: Row) -> Row:
    key = [component[name] for name in ("objectCode", "objectType", "objectLibrary")]
    return {name: component[name] for name in SHOWN.split()} | {
        "name": f"{component['objectCode']:12} {component['objectDescription']}",
        "refLink": "/".join(["/ref", *key, component["memberCode"] or "*NONE"]),
    }
