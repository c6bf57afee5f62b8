"""What an action is: what is sent, and the way to see what became of it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Document, Evidence, Journal, Reply, Step, Verdict
from permitwork.core.records.record import Record
from permitwork.core.upstream import NoAnswer

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


class Choice(Document):
    """A value from an option set, with the context that it was chosen in."""

    option_set: str
    value: str
    context: dict[str, Any]


class Order(Document):
    """A step's content, which the plan's digest covers. The step's arguments and fields show it to the approver."""

    name: str  # An operation, or transfer.run or queue.compile, which take several.
    values: dict[str, Any]
    choices: list[Choice] = Field(default_factory=list)

    @classmethod
    def of(cls, step: Step) -> Self:
        return cls.model_validate_json(step.content or "")


class Action:
    """One request. With no proof of its own, its step's fields are read back, or it counts as accepted."""

    def __init__(self, tdoms: "Tdoms", order: Order) -> None:
        self.tdoms = tdoms
        self.order = order
        self.name = order.name
        self.values = order.values

    async def survey(self, current: Record | None) -> Any:
        """Just before sending: JSON that `confirm` finds in the journal. May raise Stale."""
        return None

    async def send(self, answers: Mapping[str, str]) -> Reply:
        """One attempt. A Failure that it raises becomes the fitting reply."""
        answer = await self.tdoms.client.write(self.name, self.values)
        return answer.as_reply(self.output_of(answer.body) if answer.succeeded else None)

    def output_of(self, body: Any) -> Any:
        """What the agent should learn from a good reply."""
        return None

    async def confirm(self, journal: Journal) -> Evidence | None:
        if journal.reply and output_in(journal).get("isPartial"):
            return Evidence(seen=False, settled="partial", detail=f"only some entries worked: {journal.reply.message}")
        return None


def reply_to(failure: Failure) -> Reply:
    verdict = Verdict.UNANSWERED if isinstance(failure, NoAnswer) else Verdict.REFUSED
    return Reply(verdict=verdict, message=failure.problem)


def refused(message: str) -> Reply:
    return Reply(verdict=Verdict.REFUSED, message=message)


def was_accepted(journal: Journal) -> bool:
    return journal.reply is not None and journal.reply.verdict is Verdict.ACCEPTED


def output_in(journal: Journal) -> dict[str, Any]:
    return (journal.reply and journal.reply.output) or {}
