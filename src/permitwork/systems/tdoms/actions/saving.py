"""Saves a source, if it is still the one whose diff was approved."""

import base64
from collections.abc import Iterator, Mapping
from typing import Any

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Evidence, Journal, Reply, Verdict
from permitwork.core.records.record import Record
from permitwork.core.results import given
from permitwork.core.system import Stale
from permitwork.systems.tdoms.actions.action import Action, reply_to
from permitwork.systems.tdoms.reads.source import digest, read_source

_PAGE_BYTES = 48_000  # As base64, within the 65,535 characters that a page may hold.


class Save(Action):
    async def survey(self, current: Record | None) -> Any:
        source = await read_source(self.tdoms, self.values)
        if digest(source.content) != self.values["basedOn"]:
            raise Stale("the source has been changed since the preview")

    async def send(self, answers: Mapping[str, str]) -> Reply:
        pages = list(_pages(base64.b64decode(self.values["sourceCode"])))
        values = self.values | {"numberOfPages": len(pages), "forceSave": False}
        for number, page in enumerate(pages, 1):
            values |= {"sourceCode": base64.b64encode(page).decode(), "pageNumber": number}
            try:
                answer = await self.tdoms.client.write("source.save", values)
            except Failure as failure:
                return _stopped_at(number, reply_to(failure))
            # A good save has no status, and is told from a bare refusal only by reading the source back.
            if answer.status != 200 or "*TERM" in answer.statuses or not isinstance(answer.body, dict):
                return _stopped_at(number, answer.as_reply())
            # If TD/OMS stores each page as it comes, the next must carry the date that this one left.
            values |= given(lastChangeDate=answer.body.get("lastChangeDate"))
        return answer.as_reply() if answer.succeeded else Reply(verdict=Verdict.ERRORED, message=answer.words)

    async def confirm(self, journal: Journal) -> Evidence | None:
        stored = digest((await read_source(self.tdoms, self.values)).content)
        if stored == digest(base64.b64decode(self.values["sourceCode"])):
            return Evidence(seen=True)
        if stored == self.values["basedOn"]:
            return Evidence(seen=False, detail="the source is unchanged")
        return Evidence(
            seen=False, settled="partial", detail="the source has changed, but is not what was sent: read it"
        )


def _stopped_at(page: int, reply: Reply) -> Reply:
    """A refusal means that nothing was written only while no earlier page has gone."""
    is_half_sent = page > 1 and reply.verdict is Verdict.REFUSED
    return Reply(verdict=Verdict.ERRORED, message=reply.message) if is_half_sent else reply


def _pages(content: bytes) -> Iterator[bytes]:
    """Pages end at line ends where they can, in case TD/OMS decodes each by itself."""
    start = 0
    while len(content) - start > _PAGE_BYTES:
        end = content.rfind(b"\n", start, start + _PAGE_BYTES) + 1 or start + _PAGE_BYTES
        yield content[start:end]
        start = end
    yield content[start:]
