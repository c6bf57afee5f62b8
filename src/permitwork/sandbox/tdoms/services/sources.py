"""OMRSRC: source, in base64 pages."""

import base64
import re
from itertools import accumulate

from ...common import Row
from ..call import USER, Call, operation
from ..messages import Message, Refusal, invalid
from . import components, spool

LINE_LENGTHS = {"RPGLE": 100, "SQLRPGLE": 100}
UTF8_CCSID = 1208


@operation("OMRSRC/object/get")
def get(call: Call) -> Row:
    component = spool.as_source(call, call.body.text("path")) or _named(call)
    pages = _pages(call, component["_source"].encode(_encoding(call, component), "replace"))
    number = call.body.number("pageNumber", 1)
    if number == 0 and not call.switches.page_zero_is_metadata:
        number = 1
    if not 0 <= number <= len(pages):
        raise invalid("pageNumber", number, f"The source has {len(pages)} page(s).")
    return {
        "canEdit": _can_edit(call, component),
        "sourceCode": base64.b64encode(pages[number - 1]).decode() if number else "",
        "includes": [],
        "references": [],
        "ccsid": component["_ccsid"],
        "sourceType": component["memberAttributeMBSEU"],
        "pageNumber": number,
        "numberOfPages": len(pages),
        "maximumLineLength": _line_length(component),
        "lastChangeDate": "" if component["objectClass"] == components.IFS else component["_changed"],
    }


@operation("OMRSRC/object/save")
def save(call: Call) -> Row:
    """IFS files have no change date, so nothing guards them."""
    component = _named(call)
    if not _can_edit(call, component):
        raise Refusal("SBX0701", "This source is read-only.", "Check it out to an open task, and name that task.")
    is_member = component["objectClass"] != components.IFS
    if is_member and not call.body.boolean("forceSave") and call.body.text("lastChangeDate") != component["_changed"]:
        raise Refusal("SBX0702", "The source has changed since it was read.", "Read it again, or force the save.")
    content = _collect(call, component)
    if content is not None:
        try:
            text = content.decode(_encoding(call, component))
        except UnicodeDecodeError:
            raise Refusal("SBX0703", "The source is not UTF-8 text.") from None
        stamps = components.change_stamps(call, component["_changed"])
        stored = _as_records(call, component, text) if is_member else text
        call.store.update("Component", component, _source=stored, **stamps)
    reply = call.envelope.render(Message("OMQF209", "The source is saved."))
    return reply | {"lastChangeDate": component["_changed"] if is_member else ""}


def _collect(call: Call, component: Row) -> bytes | None:
    number, total = call.body.number("pageNumber"), call.body.number("numberOfPages")
    upload = {"component": component["_id"], "user": call.user}
    if number == 1:
        call.store.delete("SourcePage", **upload)
    earlier = [page["sourceCode"] for page in call.store.rows("SourcePage", **upload)]
    if number != len(earlier) + 1 or number > total:
        raise invalid("pageNumber", number, "Send the pages in order, from 1 to numberOfPages.")
    page = call.body.text("sourceCode")
    try:
        content = base64.b64decode(page, validate=True)
    except ValueError:
        raise Refusal("SBX0704", "sourceCode is not base64.", field="sourceCode") from None
    if number == total:
        call.store.delete("SourcePage", **upload)
    else:
        call.store.insert("SourcePage", upload, pageNumber=number, sourceCode=page)
        if call.switches.saved_pages_wait:
            return None
    return b"".join([*map(base64.b64decode, earlier), content])


def _as_records(call: Call, component: Row, text: str) -> str:
    """A member is fixed-width records in a single-byte code page: it keeps no line ends and no trailing blanks."""
    width = _line_length(component)
    lines = [line.rstrip(" ") for line in re.split(r"\r?\n", text.removesuffix("\n").removesuffix("\r"))]
    if not call.switches.long_text_is_cut and any(len(line) > width for line in lines):
        raise Refusal("SBX0705", f"A line is longer than {width} characters.", "Break the line.")
    return "".join(f"{line[:width]}\r\n" for line in lines).encode("cp037", "replace").decode("cp037")


def _pages(call: Call, content: bytes) -> list[bytes]:
    size = call.switches.source_page_bytes
    line_ends = set(accumulate(map(len, content.splitlines(keepends=True))))
    pages, start = [], 0
    while start < len(content):
        end = start + size
        if call.switches.pages_end_at_lines:
            end = next((stop for stop in range(end, start, -1) if stop in line_ends), end)
        pages.append(content[start:end])
        start = end
    return pages or [b""]


def _named(call: Call) -> Row:
    body = call.body
    if body.text("path"):
        component = components.at_path(call, body.text("path"))
    else:
        key = (body.text(name) for name in ("objectLibrary", "objectCode", "objectType", "memberCode"))
        component = components.find(call, *key)
    call.application(component["applicationCode"], USER)
    if not component["_ccsid"]:
        raise Refusal("OMQB325", f"{component['objectCode']} has no source.")
    return component


def _can_edit(call: Call, component: Row) -> bool:
    if call.body.text("applicationCode") != component.get("applicationCode"):
        return False
    role = call.store.row("Role", applicationCode=component["applicationCode"], user=call.user)
    where = components.copy_key(component) | {"fixNumber": call.body.text("taskNumber"), "statusField": "*ACT"}
    is_checked_out = bool(call.store.row("OMXSolutionExtended", **where)) and components.is_workplace(call, component)
    return is_checked_out and role is not None and role["authorizationCode"] != USER


def _encoding(call: Call, component: Row) -> str:
    return "utf-8" if call.switches.source_is_utf8 or component["_ccsid"] == UTF8_CCSID else "latin-1"


def _line_length(component: Row) -> int:
    return 0 if component["objectClass"] == components.IFS else LINE_LENGTHS.get(component["memberAttributeMBSEU"], 80)
