"""OMQREV: the event file that a compile leaves. It stays until the next compile of that object has run."""

import re

from ...common import Row
from ..call import Call, operation
from ..messages import Answer, Message, invalid
from .compiler import Diagnostic

PAGE_SIZE = 100
SEVERITY_LETTERS = {10: "W", 20: "E", 30: "S", 40: "S"}
LAYOUTS = {
    "TIMESTAMP": ("timestampRecord", "version timestamp"),
    "PROCESSOR": ("processorRecord", "version outputId lineClass"),
    "FILEID": ("fileIdRecord", "version sourceId line length fileName sourcefileTimestamp tempFlag"),
    "FILEEND": ("fileEndRecord", "version fileId expansion"),
    "ERROR": (
        "errorInfoRecord",
        "version fileId annotClass stmtLine startErrLine tokenStart endErrLine tokenEnd "
        "msgId sevChar sevNum length msg",
    ),
}


def write(call: Call, component: Row, diagnostics: list[Diagnostic]) -> None:
    source = f"{component['sourceLibrary']}/{component['sourceFile']}({component['sourceMember']})"
    changed = re.sub(r"\D", "", component["_changed"])[:14]
    records = [
        f"TIMESTAMP  0 {call.now:%Y%m%d%H%M%S}",
        "PROCESSOR  0 000 1",
        f"FILEID     0 001 000000 {len(source):03} {source} {changed} 0",
        *map(_error_record, diagnostics),
        "FILEEND    0 001 000000",
    ]
    where = {"library": component["objectLibrary"], "memberName": component["objectCode"]}
    call.store.delete("EventRecord", **where)
    for record in records:
        call.store.insert("EventRecord", where, record=record)


@operation("OMQREV/getRawRecords")
def raw_records(call: Call) -> Row:
    records, number = _records(call), call.body.number("pageNumber", 1)
    if number < 1:
        raise invalid("pageNumber", number)
    page = records[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    return {"status": "*NORM", "totalNumberOfRecords": len(records), "data": [{"record": record} for record in page]}


@operation("OMQREV/parseEvent")
def parse(call: Call) -> Row:
    parsed: Row = {key: [] for key, _ in LAYOUTS.values()}
    for record in _records(call):
        kind, rest = record.split(maxsplit=1)
        key, names = LAYOUTS[kind]
        values = rest.split(" ", len(names.split()) - 1)
        parsed[key].append(dict(zip(names.split(), values, strict=True)))
    if not parsed["errorInfoRecord"] and call.switches.clean_compile_has_no_events:
        raise _nothing_found(call)
    return {"status": "*NORM", **parsed, "timestampRecord": parsed["timestampRecord"][0], "expansionRecord": []}


def _records(call: Call) -> list[str]:
    rows = call.store.rows("EventRecord", library=call.body.text("library"), memberName=call.body.text("memberName"))
    if not rows:
        raise _nothing_found(call)
    return [row["record"] for row in rows]


def _nothing_found(call: Call) -> Answer:
    message = Message("OMQF236", f"{call.body.text('memberName')} has no event file, or one without errors.", type="E")
    return Answer(400, call.envelope.reply("*WARN", message))


def _error_record(found: Diagnostic) -> str:
    line = f"{found.line:06}"
    severity = f"{SEVERITY_LETTERS[found.severity]} {found.severity}"
    return f"ERROR      0 001 1 {line} {line} 000 {line} 000 {found.id} {severity} {len(found.text):03} {found.text}"
