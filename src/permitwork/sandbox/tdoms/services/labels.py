"""OMQRLB: labels. Here the check-only flag is spelt `updateDB`."""

import re

from ...common import Row
from ..call import Call, operation
from ..messages import BrokenRule, duplicate, invalid
from ..storage.tables import IDENTITY, TABLES, columns, shaped
from . import components

COLORS = "WHITE|SILVER|GRAY|BLACK|RED|MAROON|YELLOW|OLIVE|LIME|GREEN|AQUA|TEAL|BLUE|NAVY|FUCHSIA|PURPLE"
REPLY = columns("labelCode labelDescription color userCode #incomeDate #incomeTime")
OBJECT_DETAILS = ("objectCode", "objectType", "memberCode", "ifsObject")


@operation("OMQRLB/add")
def add(call: Call) -> Row:
    _options(call)
    call.body.required("labelCode")
    made = {"labelId": call.store.next_number("label"), "userCode": call.user, "color": "*WHITE"}
    return _edit(call, call.store.insert("OMXLabel", made, call.income))


@operation("OMQRLB/change")
def change(call: Call) -> Row:
    _options(call)
    return _edit(call, _label(call))


@operation("OMQRLB/delete")
def delete(call: Call) -> Row:
    _options(call)
    label = _label(call)
    call.store.delete("ObjectLabel", labelId=label["labelId"])
    call.store.remove("OMXLabel", label)
    return _reply(call, label)


@operation("OMQRLB/label")
def attach(call: Call) -> Row:
    _options(call)
    label = _label(call)
    link = _object(call) | {"labelId": label["labelId"]}
    if call.store.row("ObjectLabel", **link):
        raise BrokenRule("SBX1301", f"{link['objectCode']} already has label {label['labelCode']}.")
    call.store.insert("ObjectLabel", link)
    return _reply(call, label)


@operation("OMQRLB/unlabel")
def detach(call: Call) -> Row:
    _options(call)
    takes_all = call.body.part("labelKeyDetails").text("labelKey") == "*ALL"
    label = TABLES["OMXLabel"] if takes_all else _label(call)
    links = [
        link for link in call.store.rows("ObjectLabel", **_object(call)) if label["labelId"] in (0, link["labelId"])
    ]
    if not links:
        raise BrokenRule("SBX1302", "The object has no such label.")
    call.store.remove("ObjectLabel", *links)
    return _reply(call, label)


def _options(call: Call) -> None:
    call.options("processingOptions", check_flag="updateDB")


def _edit(call: Call, label: Row) -> Row:
    changes = call.body.changes("labelCode", "labelDescription", "color")
    if "color" in changes and not re.fullmatch(rf"\*({COLORS})|[0-9A-Fa-f]{{6}}", changes["color"]):
        raise invalid("color", changes["color"], "Give a colour's name or six hexadecimal digits.")
    if "labelCode" in changes:
        namesake = call.store.row("OMXLabel", labelCode=call.body.required("labelCode"))
        if namesake and namesake["_id"] != label["_id"]:
            raise duplicate(f"Label {namesake['labelCode']}")
    call.store.update("OMXLabel", label, **changes)
    return _reply(call, label)


def _label(call: Call) -> Row:
    key = call.body.part("labelKeyDetails")
    if number := key.number("labelId"):
        return call.find("OMXLabel", f"label {number}", labelId=number)
    return call.find("OMXLabel", f"label {key.text('labelKey')}", labelCode=key.text("labelKey"))


def _object(call: Call) -> Row:
    details = call.body.part("objectDetails")
    if details.text("objectCode") == "*IFSOBJ":
        component = components.at_path(call, details.text("ifsObject"))
    else:
        where = {name: details.text(name) for name in ("objectCode", "objectType")}
        member = components.member_code(details.text("memberCode"))
        component = call.find("Component", f"object {where['objectCode']}", **where, memberCode=member)
    return {name: component[name] for name in IDENTITY.split()}


def _reply(call: Call, label: Row) -> Row:
    data = shaped(REPLY, label) | {
        "labelKeyDetails": {"labelId": label["labelId"], "labelKey": label["labelCode"]},
        "objectDetails": {name: call.body.part("objectDetails").text(name) for name in OBJECT_DETAILS},
    }
    return call.done("SBX1303", "The label was processed.", labelResponseData=data)
