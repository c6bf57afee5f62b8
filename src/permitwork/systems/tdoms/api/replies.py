"""Judges a reply. TD/OMS has a dozen envelopes, and any of them can carry a failure behind HTTP 200."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from permitwork.core.errors import Failure, printable
from permitwork.core.plans.steps import Reply, Verdict
from permitwork.core.records.text import shortened

_CARRIERS = ("returnStatus", "messages", "message", "extendedMessage", "errorMessages", "fieldMessages")
_MULTI = re.compile(r"multi\w+Response\d+")
_EXPLANATION = re.compile(r"\s*(&N)?\s*Cause[ .]+:")
_BOILERPLATE = re.compile(r"&[NPB]\b|(?<=\w)( *\.){3,} *(?=:)")
_TURNED_AWAY = (404, 405, 413, 429, 501)


@dataclass(frozen=True)
class Answer:
    status: int
    body: Any  # None where it is not JSON.

    @property
    def statuses(self) -> list[str]:
        """One for the call or, in a call for several solutions, one for each."""
        if isinstance(self.body, str):
            return [self.body]
        return [part["status"] for part in _parts(self.body) if isinstance(part.get("status"), str)]

    @property
    def succeeded(self) -> bool:
        """A message's own type says nothing: a good release has been seen with type E."""
        if self.status == 204:
            return True
        if self.status not in (200, 201) or self.body is None or "*TERM" in self.statuses:
            return False
        if not isinstance(self.body, dict):
            return True
        is_only_a_message = self.body.keys() & {"messageText", "errorMessages"} and not self.statuses
        return not is_only_a_message or bool(self.body.get("lastChangeDate"))  # As a good save of source has.

    @property
    def is_partial(self) -> bool:
        return self.status == 207 or (self.status == 200 and {"*TERM", "*NORM"} <= set(self.statuses))

    @property
    def words(self) -> str:
        """TD/OMS's own message ids and texts. Their explanations are kept only for a failure."""
        texts = (message_text(part, explained=not self.succeeded) for part in _parts(self.body))
        return shortened("; ".join(dict.fromkeys(filter(None, texts))), 1200) or f"HTTP {self.status}"

    def failure(self, activity: str) -> Failure:
        remedy = "try again later" if self.status >= 500 or self.status == 429 else "correct the request"
        if self.body is None and self.status < 500:
            remedy = "check TDOMS_URL, which should end in the TD/OMS library"
        return Failure("tdoms_error", f"TD/OMS refused {activity}: {self.words}", remedy)

    def as_reply(self, output: Any = None) -> Reply:
        if self.succeeded:
            return Reply(verdict=Verdict.ACCEPTED, message=self.words, output=output)
        if self.is_partial:
            return Reply(verdict=Verdict.ERRORED, message=self.words, output={"isPartial": True})
        if self.status in _TURNED_AWAY or (self.status < 500 and (self.body is not None or self.status >= 400)):
            return Reply(verdict=Verdict.REFUSED, message=self.words)
        # A gateway's page or a crash says nothing of what was done, nor of a job that may have been submitted.
        return Reply(verdict=Verdict.UNANSWERED, message=f"no usable reply came ({self.words})")


def message_text(message: dict[str, Any], *, explained: bool = False) -> str:
    text = message.get("messageText") or message.get("err_msg") or message.get("message")
    if not isinstance(text, str):
        return ""
    text = text if explained else _EXPLANATION.split(text)[0]
    code = message.get("messageId") or message.get("messageID") or message.get("fieldName") or ""
    return printable(" ".join(_BOILERPLATE.sub("", f"{code} {text}").split()))


def _parts(node: Any) -> Iterator[dict[str, Any]]:
    """The envelope and its messages, but none of the data, which may have a `status` of its own."""
    if isinstance(node, list):
        for item in node:
            yield from _parts(item)
    elif isinstance(node, dict):
        yield node
        for key, value in node.items():
            if key in _CARRIERS or _MULTI.fullmatch(key):
                yield from _parts(value)


def data_in(body: Any) -> dict[str, Any]:
    """What a reply holds besides its envelope."""
    if not isinstance(body, dict):
        return {"rows": body}
    return {key: value for key, value in body.items() if key not in (*_CARRIERS, "status")}
