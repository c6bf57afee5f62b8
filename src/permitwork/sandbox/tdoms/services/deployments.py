"""OMQRMD and OMQRRJ: a transfer's deployment to each remote machine, and the job that installs it there."""

import json

from ...common import Row
from ..call import MANAGER, Call, emptied, operation
from ..dates import checked_day, checked_time
from ..messages import BrokenRule, Refusal
from ..storage.tables import TABLES, visible

DEPLOYMENTS, REMOTE_JOBS = "OMXManagedDeploymentExtended", "OMXRemoteJobMonitorExtended"
WAITING = ("*RDY", "*HOLD", "*SCHD")
ENDED = ("*NORM", "*TERM")


def start(call: Call, transfer: Row) -> None:
    schedules = json.loads(transfer["schedules"])
    for address in json.loads(transfer["addresses"]):
        status = "*ERR" if address in call.switches.unreachable_addresses else "*NORM"
        values = {"status": status, "mediumIndicator": "1"} | schedules.get(address, {})
        key = {"applicationCode": transfer["applicationCode"], "userAddressDistribution": address}
        deployment = call.store.insert(DEPLOYMENTS, key, call.income, values, transferCode=transfer["transferNumber"])
        if deployment["status"] in WAITING:
            continue
        job = call.store.insert(REMOTE_JOBS, _job_key(deployment), dateSent=call.today, timeSent=call.time)
        call.store.update(REMOTE_JOBS, job, statusField=status)
        if status == "*NORM":
            call.store.update(REMOTE_JOBS, job, dateProcessingEnded=call.today, timeProcessingEnded=call.time)
            call.store.update(DEPLOYMENTS, deployment, **_completion(call))


@operation("OMQRMD/hold")
def hold(call: Call) -> Row:
    return _set(call, _deployment(call, ("*RDY", "*SCHD")), status="*HOLD")


@operation("OMQRMD/release")
def release(call: Call) -> Row:
    return _set(call, _deployment(call, ("*HOLD", "*SCHD")), status="*RDY", scheduleDate=0, scheduleTime=0)


@operation("OMQRMD/schedule")
def schedule(call: Call) -> Row:
    deployment = _deployment(call, WAITING)
    day = checked_day("scheduleDate", call.body.number("scheduleDate"))
    time = checked_time("scheduleTime", call.body.number("scheduleTime"))
    return _set(call, deployment, status="*SCHD", scheduleDate=day, scheduleTime=time)


@operation("OMQRMD/close")
def close(call: Call) -> Row:
    deployment = _deployment(call, ("*ERR", "*DST"))
    if any(job["statusField"] not in ENDED for job in call.store.rows(REMOTE_JOBS, **_job_key(deployment))):
        raise BrokenRule("SBX0902", "The remote job is still open.", "Close it first.")
    reason = call.body.text("tableValueCharacter", "FAIL")[:5]
    return _set(call, deployment, status="*TERM", tableValueCharacter=reason, **_completion(call))


@operation("OMQRMD/purge")
def purge(call: Call) -> Row:
    """With no transfer named, it purges every one that has ended at all its addresses."""
    call.options("deploymentProcessingOptions")
    application = call.application(call.body.text("applicationCode"), MANAGER)
    rows = call.store.rows(DEPLOYMENTS, applicationCode=application["applicationCode"])
    unfinished = {row["transferCode"] for row in rows if row["status"] not in ENDED}
    wanted = call.body.text("transferCode", "*ALL")
    purged = [row for row in rows if wanted in ("*ALL", row["transferCode"]) and row["transferCode"] not in unfinished]
    if not purged and wanted != "*ALL":
        raise BrokenRule("SBX0903", f"{wanted} is not a deployment that has ended everywhere.")
    call.store.remove(DEPLOYMENTS, *purged)
    return call.done("OMQD600", "The deployments were purged.", managedDeploymentData=emptied(TABLES[DEPLOYMENTS]))


@operation("OMQRRJ/close")
def close_jobs(call: Call) -> Row:
    jobs = _jobs(call, "*ERR")
    reason = call.code("closing reason", call.body.text("reasonCode2", "*DFT"))
    ended = {"dateProcessingEnded": call.today, "timeProcessingEnded": call.time, "userIdOrUserClass": call.user}
    closed = {"status": "*TERM", "tableValueCharacter": reason, "userWhoGaveConfirmation": call.user}
    return _set_jobs(call, jobs, ended | {"statusField": "*TERM", "reasonCode2": reason}, closed | _completion(call))


@operation("OMQRRJ/reopen")
def reopen_jobs(call: Call) -> Row:
    jobs = _jobs(call, "*TERM")
    ending = ("dateProcessingEnded", "timeProcessingEnded", "userIdOrUserClass", "statusField", "reasonCode2")
    reopened = {"status": call.body.choice("status", ("*HOLD", "*RDY"), "*HOLD")}
    reopened |= {"tableValueCharacter": "", "userWhoGaveConfirmation": ""} | emptied(_completion(call))
    return _set_jobs(call, jobs, {name: TABLES[REMOTE_JOBS][name] for name in ending}, reopened)


def _completion(call: Call) -> Row:
    return {"realizedCompletionDate": call.today, "realizedCompletionTime": call.time}


def _job_key(row: Row, prefix: str = "OR") -> Row:
    """Deployment OM000123 has remote job OR000123."""
    key = {name: row[name] for name in ("applicationCode", "userAddressDistribution")}
    return key | {"transferCode": prefix + row["transferCode"][2:]}


def _named(call: Call) -> Row:
    call.application(call.body.text("applicationCode"), MANAGER)
    return {name: call.body.text(name) for name in ("applicationCode", "transferCode", "userAddressDistribution")}


def _deployment(call: Call, statuses: tuple[str, ...]) -> Row:
    call.options("deploymentProcessingOptions")
    deployment = call.store.row(DEPLOYMENTS, **_named(call))
    if deployment is None:
        raise Refusal("OMQD601", "There is no such deployment.", field="transferCode")
    if deployment["status"] not in statuses:
        raise BrokenRule("SBX0901", f"This cannot be done to a deployment with status {deployment['status']}.")
    return deployment


def _set(call: Call, deployment: Row, **changes: object) -> Row:
    call.store.update(DEPLOYMENTS, deployment, userWhoGaveConfirmation=call.user, **changes)
    return call.done("OMQD600", "The deployment was processed.", managedDeploymentData=visible(deployment))


def _jobs(call: Call, status: str) -> list[Row]:
    """No address means every address."""
    call.options("remoteJobProcessingOptions")
    where = _named(call)
    if call.body.text("userAddressDistribution", "*ALL") == "*ALL":
        del where["userAddressDistribution"]
    call.find(REMOTE_JOBS, f"remote job {where['transferCode']}", **where)
    jobs = [job for job in call.store.rows(REMOTE_JOBS, **where) if (job["statusField"] or "*ERR") == status]
    if not jobs:
        raise BrokenRule("SBX0904", f"No remote job of {where['transferCode']} has a status that allows this.")
    return jobs


def _set_jobs(call: Call, jobs: list[Row], job_changes: Row, deployment_changes: Row) -> Row:
    deployments = [row for job in jobs for row in call.store.rows(DEPLOYMENTS, **_job_key(job, "OM"))]
    for job in jobs:
        call.store.update(REMOTE_JOBS, job, **job_changes)
    for deployment in deployments:
        call.store.update(DEPLOYMENTS, deployment, **deployment_changes)
    data = {"remoteJobMonitorData": [*map(visible, jobs)], "managedDeploymentData": [*map(visible, deployments)]}
    return call.done("OMQD632", "The remote jobs were processed.", **data)
