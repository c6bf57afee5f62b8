"""An action that submits a job. Its outcome is the job's, and it is never sent twice: a lost job is looked for."""

import asyncio
import time
from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Evidence, Journal
from permitwork.core.records.record import Record
from permitwork.systems.tdoms.actions.action import Action, was_accepted

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 3.0


class Progress(NamedTuple):
    state: Literal["unseen", "running", "succeeded", "partial", "failed"]
    detail: str


class Job(Action, ABC):
    @abstractmethod
    async def before(self, current: Record | None) -> dict[str, Any]:
        """What tells this job from earlier ones."""

    @abstractmethod
    async def look(self, journal: Journal) -> Progress:
        """One poll."""

    async def survey(self, current: Record | None) -> Any:
        return await self.before(current) | {"sentAt": time.time()}

    async def progress(self, journal: Journal) -> Progress:
        try:
            return await self.look(journal)
        except Failure as failure:
            return Progress("running" if was_accepted(journal) else "unseen", f"it cannot be read: {failure.problem}")

    async def confirm(self, journal: Journal) -> Evidence | None:
        """The limits count from times in the journal, so that a second look does not wait all over again."""
        options, pause, was_seen = self.tdoms.options, _FIRST_PAUSE, was_accepted(journal)
        search_ends = journal.survey.setdefault("searchEnds", time.time() + options.job_search_seconds)
        while (progress := await self.progress(journal)).state in ("unseen", "running"):
            was_seen |= progress.state == "running"
            if time.time() > (journal.survey["sentAt"] + options.job_seconds if was_seen else search_ends):
                cause = "the job has not been seen to end" if was_seen else "no reply came and no job was found"
                return Evidence(seen=False, settled="unknown", detail=f"{cause} ({progress.detail})")
            await asyncio.sleep(pause)
            pause = min(pause * 1.6, _LONGEST_PAUSE)
        if progress.state == "succeeded":
            return Evidence(seen=True, detail=progress.detail)
        return Evidence(
            seen=False, settled="partial" if progress.state == "partial" else "failed", detail=progress.detail
        )
