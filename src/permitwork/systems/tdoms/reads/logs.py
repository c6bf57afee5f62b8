"""Jobs' logs, and compilers' messages."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from permitwork.systems.tdoms.api.database import Row

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

MONITOR = "OMXCreateMonitor"
COMPILED, NOT_COMPILED = ("*NORM", "*WARN", "*CMP"), "*TERM"
_MOST_PAGES_OF_A_LOG = 10


async def logged_jobs(tdoms: "Tdoms", task: Mapping[str, Any]) -> list[Row]:
    """The task's latest jobs, each named as `transfer.progress` wants it."""
    number = task["taskNumber"]
    query = {"applicationCode": task["applicationCode"], "filterRecords": [{"taskNumber": number}]}
    body = await tdoms.client.read("log.jobs", query)
    return [
        {"jobName": job["jobName"], "userName": job["userIDOrUserClass"], "jobNumber": int(job["jobNumber"])}
        for job in body.get("jobLogsHistory") or ()
        if job.get("taskNumber") == number
    ]


async def job_messages(tdoms: "Tdoms", application: str, job: Mapping[str, Any]) -> list[Row]:
    query = dict(job) | {"applicationCode": application, "userIDOrUserClass": job["userName"]}
    messages: list[Row] = []
    for number in range(1, _MOST_PAGES_OF_A_LOG + 1):
        body = await tdoms.client.read("log.messages", query | {"pageNumber": number})
        messages += body.get("messageLists") or ()
        if len(messages) >= body.get("totalRecords", 0):
            break
    return messages


async def compiles(tdoms: "Tdoms", task: Mapping[str, Any]) -> list[Row]:
    """The task's rows on the build queue, oldest job first. One that is not yet released has no job."""
    where = {"applicationCode": task["applicationCode"], "fixNumber": task["taskNumber"]}
    return await tdoms.database.rows(MONITOR, where, ("jobNumber", "objectCode", "objectType"))


def latest(rows: list[Row]) -> list[Row]:
    return list({(row["objectCode"], row["objectType"]): row for row in rows if row["jobNumber"]}.values())


async def compiler_messages(tdoms: "Tdoms", compiled: Row) -> list[Row]:
    """The gravest first."""
    answer = await tdoms.client.ask(
        "event.parse", {"memberName": compiled["objectCode"], "library": compiled["objectLibrary"]}
    )
    if "*WARN" in answer.statuses and not answer.succeeded:
        return []  # Its way of saying that there are none.
    if not answer.succeeded:
        raise answer.failure("event.parse")
    files = {file["sourceId"]: file["fileName"] for file in answer.body.get("fileIdRecord") or ()}
    messages = [
        {
            "objectCode": compiled["objectCode"],
            "file": files.get(error.get("fileId")),
            "line": int(error.get("startErrLine") or 0),
            "messageId": error.get("msgId"),
            "severity": error.get("sevChar") or "E",
            "message": error.get("msg"),
        }
        for error in answer.body.get("errorInfoRecord") or ()
    ]
    return sorted(messages, key=lambda message: (-"IWEST".find(message["severity"]), message["line"]))
