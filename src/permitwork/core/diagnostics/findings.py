"""What `permitwork doctor` reports."""

from enum import StrEnum
from typing import NamedTuple, Self

from permitwork.core.errors import Failure


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"  # Neither good nor bad: how this system behaves.
    WARN = "warn"
    FAIL = "FAIL"


class Finding(NamedTuple):
    verdict: Verdict
    topic: str
    detail: str
    remedy: str = ""

    @classmethod
    def of(cls, topic: str, failure: Failure, verdict: Verdict = Verdict.FAIL) -> Self:
        return cls(verdict, topic, failure.problem, failure.remedy)
