"""One tool call: who makes it, and how to reach the person behind it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from permitwork.core.plans.steps import Question
from permitwork.core.settings import Settings

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.database import Store


class Decision(NamedTuple):
    approved: bool
    reason: str | None = None
    answers: Mapping[str, str] = {}  # To the system's questions, by their ids.


class CannotAsk(Exception):
    """The host failed to show the question."""


class Interruption(Exception):
    """The transport must end this call and have it made again. It passes through the core untouched."""


class Person(Protocol):
    """A channel to the person that the model does not control."""

    @property
    def answered_topic(self) -> str | None:
        """Set when this call is the host's repeat of one that was interrupted to ask."""

    async def decide(self, topic: str, message: str, questions: Sequence[Question] = ()) -> Decision | None:
        """None if they put it off. An answer counts only for the same `topic`."""


@dataclass(frozen=True)
class Call:
    runtime: "Runtime"
    caller: str
    person: Person | None = None
    report_progress: Callable[[int, int], Awaitable[None]] | None = None

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def store(self) -> "Store":
        return self.runtime.store
