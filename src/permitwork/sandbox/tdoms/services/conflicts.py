"""OMQRVC: one component under change in two tasks. Each task has its own row, and confirms it separately."""

from ...common import Row
from ..call import Call, key_of, operation
from ..messages import BrokenRule, Refusal
from ..storage.tables import visible
from . import components

TABLE = "OMXObjectVersionConflict"


def record(call: Call, solution: Row) -> None:
    if solution["statusField"] == "*CMP":
        return
    for other in components.open_solutions(call, **components.identity(solution)):
        if other["fixNumber"] == solution["fixNumber"]:
            continue
        for ours, theirs in ((solution, other), (other, solution)):
            call.store.insert(
                TABLE,
                _subject(ours),
                fixNumber=ours["fixNumber"],
                relatedApplicationCode=theirs["applicationCode"],
                relatedFixNumber=theirs["fixNumber"],
                relatedMemberCode=theirs["memberCode"],
                objectVersionConflictType="3",
                confirmationRequired1required="1",
                confirmed1confirmed="0",
            )


def forget(call: Call, solution: Row) -> None:
    for side in ("fixNumber", "relatedFixNumber"):
        call.store.delete(TABLE, **_subject(solution), **{side: solution["fixNumber"]})


def unconfirmed(call: Call, solution: Row) -> list[Row]:
    return call.store.rows(TABLE, **_subject(solution), fixNumber=solution["fixNumber"], confirmed1confirmed="0")


@operation("OMQRVC/confirm")
def confirm(call: Call) -> Row:
    forced = call.options("processingOptions").choice("forceConfirmIndicator", ("*NO", "*YES"), "*NO") == "*YES"
    body = call.body
    task = call.task(body.text("applicationCode"), body.text("fixNumber"))
    if body.text("objectCode", "*IFSOBJ") == "*IFSOBJ":
        named = components.at_path(call, body.text("iFSFullPathName"))
    else:
        names = ("objectCode", "objectType", "routeCode", "pathExtensionLibraryCode")
        named = {name: body.text(name) for name in names} | key_of(task)
        named["memberCode"] = components.member_code(body.text("memberCode"))
    related = {name: body.text(name) for name in ("relatedApplicationCode", "relatedFixNumber")}
    conflict = call.store.row(TABLE, **(_subject(named) | key_of(task) | related))
    if conflict is None:
        raise Refusal("OMQD204", "There is no such version conflict.", field="versionConflictDefinition")
    others = components.open_solutions(call, **components.identity(named), fixNumber=conflict["relatedFixNumber"])
    if not forced and any(components.is_workplace(call, other) for other in others):
        text = f"The conflict is only potential: {conflict['relatedFixNumber']} may still change the object."
        raise BrokenRule("SBX0601", text, "Wait for that task to be promoted, or force the confirmation.")
    stamp = {"userWhoGaveConfirmation": call.user, "confirmationDate": call.today, "confirmationTime": call.time}
    call.store.update(TABLE, conflict, confirmed1confirmed="1", **stamp)
    return call.done("OMQD206", "The version conflict is confirmed.", responseData=visible(conflict))


def _subject(row: Row) -> Row:
    subject = components.identity(row)
    subject["pathExtensionCode"] = subject.pop("pathExtensionLibraryCode")
    return subject
