"""OMQRLH: a log for each job, and its messages."""

from collections.abc import Callable

from ...common import Row
from ..call import USER, Call, operation
from ..fields import Fields
from ..messages import NotModelled, invalid, missing
from ..storage.tables import visible

PAGE_SIZE = 50
NOTE, FAILURE = "SBX1001", "SBX1002"
HELP = {
    NOTE: ("A step ended normally.", "The job did what it was asked.", "Nothing more is needed.", 0),
    FAILURE: ("A step failed.", "The job could not do what it was asked.", "Read its log and its spool files.", 40),
    "OMQ6001": ("There is no such application.", "The code is unknown.", "Name one that exists.", 30),
    "OMQF216": ("The transfer ended abnormally.", "An object was not moved or copied.", "Read the job's log.", 40),
}
HISTORY_FILTERS = ("taskNumber", "requestNumber", "releaseNumber", "jobName", "userIDOrUserClass", "jobNumber")


def open_log(call: Call, subject: Row, job_name: str = "QZRCSRVS") -> Row:
    job = {"jobName": job_name, "jobNumber": call.store.next_number("job", 520_001)}
    about = {"applicationCode": subject["applicationCode"], "taskNumber": subject.get("fixNumber", "")}
    return call.store.insert("OMXLogHistoryExtended", about, job, call.income)


def note(call: Call, job: Row, text: str, *, failed: bool = False) -> None:
    message = {"messageId": FAILURE if failed else NOTE, "messageText": text[:256], "severityCode": 40 * failed}
    call.store.insert("LogMessage", message, call.income, jobNumber=job["jobNumber"])


@operation("OMQRLH/getMessage")
def get_message(call: Call) -> Row:
    message_id = call.body.required("messageId")
    if call.body.text("messageFile") not in ("OMSAPI", "OMSMSG"):
        raise missing(f"message file {call.body.text('messageFile')}", "messageFile")
    if message_id not in HELP:
        raise NotModelled(f"the help text of {message_id}; it has {', '.join(HELP)}")
    names = ("messageText", "cause", "recovery", "severityCode")
    return {"status": "*NORM", **dict(zip(names, HELP[message_id], strict=True))}


@operation("OMQRLH/getLogHistory")
def history(call: Call) -> Row:
    application = call.application(call.body.text("applicationCode"), USER)
    logs = call.store.rows("OMXLogHistoryExtended", applicationCode=application["applicationCode"])
    matches = _matcher(call, "filterRecords", {name: name for name in HISTORY_FILTERS})
    return _page(call, "jobLogsHistory", [visible(log) for log in reversed(logs) if matches(log)])


@operation("OMQRLH/listMessages")
def messages(call: Call) -> Row:
    application = call.application(call.body.text("applicationCode"), USER)
    job = {name: call.body.text(name) for name in ("applicationCode", "jobName", "userIDOrUserClass")}
    log = call.store.row("OMXLogHistoryExtended", **job, jobNumber=call.body.number("jobNumber"))
    rows = call.store.rows("LogMessage", jobNumber=log["jobNumber"]) if log else []
    matches = _matcher(call, "messageFilterRecords", {"messageTexts": "messageText", "messageId": "messageId"})
    severity = max((each.number("severityCode") for each in call.body.parts("messageFilterRecords", 50)), default=0)
    first = call.body.number("relativeRecordNumber")
    listed = [
        {name: row[name] for name in ("messageText", "messageId", "severityCode")}
        | {"startDate": str(row["incomeDate"]), "startTime": f"{row['incomeTime']:06}"}
        | {"messageFile": "OMSMSG", "messageData": "", "isParent": False, "relativeRecordNumber": row["_id"]}
        | {"program": "OMSJOB", "applicationCode": job["applicationCode"]}
        | {"applicationDescription": application["applicationName"]}
        for row in rows
        if matches(row) and row["severityCode"] >= severity and row["_id"] >= first
    ]
    return _page(call, "messageLists", listed)


def _matcher(call: Call, key: str, columns: dict[str, str]) -> Callable[[Row], bool]:
    flags = call.body.part("searchFlags")
    is_exact, keeps_case, is_any = (flags.flag(name) for name in ("exactMatch", "caseSensitive", "isOROperator"))

    def agrees(wanted: str, value: str) -> bool:
        if not keeps_case:
            wanted, value = wanted.upper(), value.upper()
        return wanted == value if is_exact else wanted in value

    def fits(row: Row, record: Fields) -> bool:
        since = f"{record.text('startDate').replace('-', '')}{record.text('startTime').replace(':', '')}"
        logged = f"{row['incomeDate'] + 19_000_000}{row['incomeTime']:06}"
        given = [(record.text(name), str(row[column])) for name, column in columns.items() if record.text(name)]
        return (not record.text("startDate") or logged >= since) and all(agrees(*pair) for pair in given)

    records = call.body.parts(key, 50)
    return lambda row: (any if is_any and records else all)(fits(row, record) for record in records)


def _page(call: Call, key: str, rows: list[Row]) -> Row:
    paging = call.body.part("pagingDetails")
    number, size = paging.number("pageNumber"), min(paging.number("pageSize"), PAGE_SIZE)
    if min(number, size) < 1:
        raise invalid("pagingDetails", paging.values, "Give a page number and a page size.")
    return {"status": "*NORM", "totalRecords": len(rows), key: rows[(number - 1) * size : number * size]}
