"""OMQRSF: spool files. Fetching gives a path, which the source service then reads."""

import re

from ...common import Row
from ..call import Call, operation
from ..messages import Refusal, invalid
from .components import IFS

PAGE_SIZE = 50
FOLDER = "/tmp/spool/"
SAME_FOR_ALL = {
    "spoolFileNumber": 1,
    "status": "READY",
    "priority": 5,
    "userData": "",
    "copies": 1,
    "fileAvailable": "*FILEEND",
    "formType": "*STD",
    "outputQueueLibrary": "QUSRSYS",
    "outputQueue": "QPRINT",
    "aspNumber": 1,
    "system": "SANDBOX1",
}


def write(call: Call, job: Row, name: str, lines: list[str]) -> None:
    text = "".join(f"{line}\r\n" for line in lines)
    call.store.insert("SpoolFile", job, spoolFileName=name, date=f"{call.now:%Y-%m-%dT%H:%M:%SZ}", text=text)


def as_source(call: Call, path: str) -> Row | None:
    if not path.startswith(FOLDER):
        return None
    blank = {"objectClass": IFS, "memberAttributeMBSEU": "", "_ccsid": 1208}
    return next((blank | {"_source": file["text"]} for file in _files(call) if _path(file) == path), None)


@operation("OMQRSF/list")
def list_files(call: Call) -> Row:
    body, number = call.body, call.body.number("pageNumber", 1)
    if number < 1:
        raise invalid("pageNumber", number)
    start = _moment(call, "startingDate", "*BEGIN", "0000-00-00") + _moment(call, "startingTime", "*AVAIL", "00:00:00")
    end = _moment(call, "endingDate", "*END", "9999-99-99") + _moment(call, "endingTime", "*AVAIL", "99:99:99")
    status = body.text("status", "*ALL")
    files = _matching(
        call,
        jobUser=body.text("user", "*CURRENT"),
        qualifiedJobName=body.text("jobName", "*ALL"),
        status=status if status == "*ALL" else status.removeprefix("*"),
        **{name: body.text(name, "*ALL") for name in ("outputQueue", "userData", "formType")},
    )
    entries = [_entry(file) for file in files if start <= re.sub("[TZ]", "", file["date"]) <= end]
    page = entries[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    text = f"{len(page)} of {len(entries)} spool files are listed."
    return call.done("OMQF500", text, totalRecords=len(entries), spoolfileList=page)


@operation("OMQRSF/fetch")
def fetch(call: Call) -> Row:
    name = call.body.required("spoolFileName")
    number = call.body.text("spoolFileNumber", "*LAST").replace("*LAST", "1")
    file, *_ = _matching(
        call, qualifiedJobName=call.body.required("jobName"), spoolFileName=name, spoolFileNumber=number
    )
    return call.done("OMQF504", f"Spool file {name} was fetched.", spoolFilePath=_path(file))


@operation("OMQRSF/delete")
def delete(call: Call) -> Row:
    """The defaults delete every spool file of the caller."""
    body = call.body
    name = body.text("spooledFileName", "*SELECT").replace("*SELECT", "*ALL")
    number = body.text("spooledFileNumber", "*ONLY")
    files = _matching(
        call,
        spoolFileName=name,
        spoolFileNumber="*ALL" if number.startswith("*") else number,
        jobUser=body.text("user", "*CURRENT"),
        **{name: body.text(name, "*ALL") for name in ("qualifiedJobName", "outputQueue", "userData", "formType")},
    )
    call.store.remove("SpoolFile", *files)
    return call.done("OMQF503" if name == "*ALL" else "OMQF502", "The spool files are deleted.")


def _files(call: Call) -> list[Row]:
    return call.store.rows("SpoolFile")[::-1]


def _matching(call: Call, **wanted: str) -> list[Row]:
    wanted = {name: value.replace("*CURRENT", call.user) for name, value in wanted.items() if value != "*ALL"}
    files = [file for file in _files(call) if all(str(_entry(file)[name]) == wanted[name] for name in wanted)]
    if not files:
        raise Refusal("OMQF501", "No spool file matches.")
    return files


def _moment(call: Call, field: str, open_end: str, limit: str) -> str:
    value = call.body.text(field, open_end).replace("*CURRENT", f"{call.now:%Y-%m-%d}")
    if value == open_end:
        return limit
    if re.sub(r"\d", "0", value) != re.sub(r"\d", "0", limit):
        raise Refusal("OMQF505", f"{field} cannot be {value}.", "Write YYYY-MM-DD or HH:MM:SS.", field)
    return value


def _path(file: Row) -> str:
    return f"{FOLDER}{file['jobNumber']}{file['userIDOrUserClass']}{file['jobName']}{file['spoolFileName']}1"


def _entry(file: Row) -> Row:
    return SAME_FOR_ALL | {
        **{name: file[name] for name in ("spoolFileName", "date", "jobName")},
        "jobUser": file["userIDOrUserClass"],
        "jobNumber": str(file["jobNumber"]),
        "qualifiedJobName": f"{file['jobNumber']}/{file['userIDOrUserClass']}/{file['jobName']}",
        "size": len(file["text"]),
        "pages": file["text"].count("\n") // 60 + 1,
        "internetPrintProtocolJobId": file["_id"],
    }
