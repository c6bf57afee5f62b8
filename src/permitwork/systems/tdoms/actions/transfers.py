"""A transfer: select, prepare, execute and progress. Only `execute` moves anything."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Journal, Question, Reply, Verdict
from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.systems.tdoms.actions.action import Action, output_in, refused
from permitwork.systems.tdoms.actions.jobs import Job, Progress
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.api.replies import Answer, message_text
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads.logs import job_messages, logged_jobs
from permitwork.systems.tdoms.reads.targets import objections, refusals, targets
from permitwork.systems.tdoms.records import matching, ref_of

_OBJECTED = 409
_TRANSFER_JOB = re.compile(r"OM\d{6}")
# The vendor's schema and its example use different words.
_SUCCEEDED, _FAILED = ("*NORM", "*WARN", "SUCCESS"), ("*TERM", "FAILED")
_ERROR_SEVERITY = 30


class Prepare(Action):
    async def send(self, answers: Mapping[str, str]) -> Reply:
        """TD/OMS's checks always run first, so an answer covers only the objections that the person saw."""
        values = self.values
        found = await targets(self.tdoms, values["select"], values)
        if not found:
            return refused(f"TD/OMS offers no transfer from {values['fromEnvironment']} to {values['toEnvironment']}")
        if reasons := refusals(found[0]):
            return refused("; ".join(reasons))
        answer = await self._prepare(confirmed=False)
        if answer.status != _OBJECTED:
            return answer.as_reply(_number_in(answer))
        question, objected = self._question(found[0]), _number_in(answer)
        if answers.get(question.id) != "yes":
            await self.cancel(objected)
            if question.id in answers:
                return refused(f"the person answered no to: {question.text}")
            return Reply(verdict=Verdict.QUESTION, questions=[question])
        answer = await self._prepare(confirmed=True)
        if _number_in(answer) != objected or not answer.succeeded:
            await self.cancel(objected)
        return answer.as_reply(_number_in(answer))

    async def cancel(self, prepared: Mapping[str, str]) -> None:
        """Only tidies up: a prepared transfer does nothing by itself."""
        if prepared:
            with suppress(Failure):
                await self.tdoms.client.write("transfer.cancel", prepared)

    async def _prepare(self, *, confirmed: bool) -> Answer:
        request = operations()["transfer.prepare"].request(self.values)
        body = (request.body or {}) | {"confirmation": confirmed}
        return await self.tdoms.client.send("transfer.prepare", request._replace(body=body))

    def _question(self, target: Row) -> Question:
        reasons = "; ".join(objections(target)) or "it gives no reason here; see the task's log"
        transfer = f"{ref_of('task', self.values)} to {target['toEnvironment']}"
        text = f"The pre-transfer checks object to taking {transfer}: {reasons}. Transfer all the same?"
        return Question(
            id=f"transfer {hashlib.sha256(text.encode()).hexdigest()[:12]}", text=text, choices=["yes", "no"]
        )


def _number_in(answer: Answer) -> dict[str, str]:
    number = answer.body.get("transferNumber") if isinstance(answer.body, dict) else None
    return {"transferNumber": number} if number else {}


class Execute(Job):
    """Runs a transfer that is already prepared."""

    async def before(self, current: Record | None) -> dict[str, Any]:
        return {}

    def output_of(self, body: Any) -> Any:
        """This number differs from the prepared one, and is the one that `progress` knows."""
        return {"transferNumber": body.get("transferNumber"), **(body.get("job") or {})}

    async def look(self, journal: Journal) -> Progress:
        job = output_in(journal)
        return await self.progress_of(job) if job.get("transferNumber") else Progress("unseen", "its job is not known")

    async def progress_of(self, job: Mapping[str, Any]) -> Progress:
        body = await self.tdoms.client.read("transfer.progress", job)
        status, deployment = str(body.get("transferStatus", "")).upper(), body.get("deployment") or {}
        title = f"transfer {job['transferNumber']}"
        done = f"{body.get('objectsProcessed', 0)} of {body.get('objects', 0)} objects"
        if body.get("isJobRunning") or status not in (*_SUCCEEDED, *_FAILED):  # A queued job is not running either.
            return Progress("running", f"{title} has done {done}; its job is {body.get('jobStatus')}")
        if status in _FAILED:
            errors = await self._errors_logged(job)
            if body.get("objectsProcessed"):
                return Progress("partial", f"{title} failed after {done}, as taskObjects shows{errors}")
            return Progress("failed", f"{title} failed{errors}")
        detail = f"{title} ended{' with warnings' * (status == '*WARN')}: {done}"
        if deployment.get("inProgress"):
            detail += (
                f"; {deployment['inProgress']} deployments have not finished: the option set remoteJobs shows them"
            )
        if deployment.get("failed"):
            failed = f"{deployment['failed']} of {deployment.get('deployed')} deployments failed"
            return Progress("partial", f"{detail}, but {failed}: see the option set remoteJobs")
        return Progress("succeeded", detail)

    async def _errors_logged(self, job: Mapping[str, Any]) -> str:
        with suppress(Failure):
            if "applicationCode" in self.values and self.tdoms.policy.allows_structure("log"):
                messages = await job_messages(self.tdoms, self.values["applicationCode"], job)
                errors = [message_text(one) for one in messages if one.get("severityCode", 0) >= _ERROR_SEVERITY]
                return f": {shortened('; '.join(errors), 1000)}" if errors else ""
        return ""


class Transfer(Execute):
    async def before(self, current: Record | None) -> dict[str, Any]:
        """A site that will not show its logs can still transfer."""
        try:
            return {"jobs": [job["jobNumber"] for job in await self._transfer_jobs()]}
        except Failure:
            return {"jobs": None}

    async def send(self, answers: Mapping[str, str]) -> Reply:
        preparation = Prepare(self.tdoms, self.order)
        try:
            prepared = await preparation.send(answers)
        except Failure as failure:
            prepared = refused(failure.problem)
        if prepared.verdict is Verdict.QUESTION:
            return prepared
        if prepared.verdict is not Verdict.ACCEPTED or not prepared.output:
            return refused(f"nothing was transferred: {prepared.message}")
        answer = await self.tdoms.client.write("transfer.execute", self.values | prepared.output)
        reply = answer.as_reply(self.output_of(answer.body) if answer.succeeded else None)
        if reply.verdict is Verdict.REFUSED:
            await preparation.cancel(prepared.output)
        return reply

    async def look(self, journal: Journal) -> Progress:
        if output_in(journal).get("transferNumber"):
            return await super().look(journal)
        found = None
        with suppress(Failure):
            found = await self._lost_job(journal.survey["jobs"])
        if found and found.state in ("running", "failed"):
            return found
        # That job may be another one of this user's, so success needs the objects to have arrived as well.
        if not await self._has_arrived():
            return Progress("unseen", f"the objects are not in {self.values['toEnvironment']}")
        return found or Progress("succeeded", "no reply came and no job was found, but the objects have arrived")

    async def _lost_job(self, earlier: list[int] | None) -> Progress | None:
        new = [job for job in await self._transfer_jobs() if earlier is not None and job["jobNumber"] not in earlier]
        return await self.progress_of(new[0] | {"transferNumber": new[0]["jobName"]}) if len(new) == 1 else None

    async def _transfer_jobs(self) -> list[Row]:
        """In the vendor's example of `execute`, the job is named after its transfer."""
        jobs = await logged_jobs(self.tdoms, self.values)
        return [job for job in jobs if job["userName"] == self.tdoms.user and _TRANSFER_JOB.fullmatch(job["jobName"])]

    async def _has_arrived(self) -> bool:
        """Every object is in the target, and none is left at the origin, where some were when this was planned."""
        solutions, values = await self.tdoms.records.solutions(self.values), self.values
        moved = [matching(solutions, _as_solution(one)) for one in values["expected"]]
        places = [{row.get("environmentCode") for row in rows} for rows in moved]
        return bool(places) and all(
            values["toEnvironment"] in at and values["fromEnvironment"] not in at for at in places
        )


def _as_solution(key: Row) -> Row:
    return key | {"memberCode": key.get("memberCode") or "*NONE"}
