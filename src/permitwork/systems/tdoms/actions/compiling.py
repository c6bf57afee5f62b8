"""A compile: queue, release, and the monitor's verdict. TD/OMS answers a release with success whatever follows."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from permitwork.core.errors import Failure, printable
from permitwork.core.plans.review import some_of
from permitwork.core.plans.steps import Journal, Reply
from permitwork.core.records.record import Record
from permitwork.systems.tdoms.actions.action import refused
from permitwork.systems.tdoms.actions.jobs import Job, Progress
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.reads.logs import COMPILED, NOT_COMPILED, compiler_messages, compiles
from permitwork.systems.tdoms.records import matching, name_of

_OBJECTS_EXPLAINED, _ERRORS_SHOWN = 3, 6


class Release(Job):
    async def before(self, current: Record | None) -> dict[str, Any]:
        """The monitor may keep earlier compiles, whose verdicts are not ours."""
        return {"jobs": [row["jobNumber"] for row in await self._rows() if row["jobNumber"]]}

    async def send(self, answers: Mapping[str, str]) -> Reply:
        return (await self.tdoms.client.write("queue.release", self.values)).as_reply()

    async def look(self, journal: Journal) -> Progress:
        earlier = set(journal.survey["jobs"])
        rows = [row for row in await self._rows() if row["jobNumber"] not in earlier]
        if not any(row["jobNumber"] for row in rows):
            return Progress("unseen", "the build queue shows no new job")
        failed = [row for row in rows if row["jobNumber"] and row["createStatus"] == NOT_COMPILED]
        built = [row for row in rows if row["jobNumber"] and row["createStatus"] in COMPILED]
        if waiting := [row for row in rows if row["createStatus"] not in (*COMPILED, NOT_COMPILED)]:
            states = some_of(f"{name_of(row)} is {row['createStatus']}" for row in waiting)
            return Progress("running", f"{len(failed) + len(built)} of {len(rows)} compiles have ended; {states}")
        good = [f"compiled {some_of(map(name_of, built), 10)}"] if built else []
        if not failed:
            return Progress("succeeded", "; ".join(good))
        reasons = [await self._why(row) for row in failed[:_OBJECTS_EXPLAINED]]
        count = f"{len(failed)} of {len(rows)} failed; the option set compileResults lists every message"
        return Progress("partial" if built else "failed", "; ".join([count, *reasons, *good]))

    async def _rows(self) -> list[Row]:
        wanted = {name: self.values.get(name) for name in ("objectCode", "objectType", "objectLibrary")}
        return matching(await compiles(self.tdoms, self.values), wanted)

    async def _why(self, row: Row) -> str:
        errors = []
        with suppress(Failure):
            errors = [one for one in await compiler_messages(self.tdoms, row) if one["severity"] in "EST"]
        lines = (f"line {one['line']} {one['messageId']} {one['message']}" for one in errors[:_ERRORS_SHOWN])
        return printable(f"{name_of(row)}: {' | '.join(lines) or 'see its spool file'}")


class Compile(Release):
    async def send(self, answers: Mapping[str, str]) -> Reply:
        try:
            queued = await self.tdoms.client.write("queue.add", self.values)
        except Failure as failure:
            return refused(f"nothing was compiled, though it may be on the build queue: {failure.problem}")
        if not queued.succeeded:
            return refused(f"nothing was compiled: {queued.words}")
        return await super().send(answers)
