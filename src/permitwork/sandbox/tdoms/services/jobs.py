"""Batch jobs. One ends after a few polls, or after a few seconds if nobody is polling."""

from collections.abc import Callable
from dataclasses import replace

from ...common import Row
from ..call import Call
from . import logs

WORK: dict[str, Callable[[Call, Row], None]] = {}


def submit(call: Call, kind: str, name: str, subject: Row) -> Row:
    log = logs.open_log(call, subject, name)
    return call.store.insert("Job", log, kind=kind, subject=subject["_id"], submitted=int(call.now.timestamp()))


def advance(call: Call, *, is_poll: bool) -> None:
    for job in call.store.rows("Job", ended=0):
        call.store.update("Job", job, polls=job["polls"] + is_poll)
        waited = call.now.timestamp() - job["submitted"]
        if job["polls"] > call.switches.job_polls or waited > call.switches.job_seconds:
            call.store.update("Job", job, ended=1)
            WORK[job["kind"]](replace(call, user=job["userIDOrUserClass"]), job)
