"""Messages and refusals. Ids that start with SBX are the sandbox's own: the real ones are not published."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    recovery: str = ""
    field: str = ""
    type: str = ""

    @property
    def help(self) -> str:
        """Second-level text, with IBM i's `&N` line marks."""
        return f"&N Recovery  . . . :   {self.recovery}" if self.recovery else ""


class Refusal(Exception):
    """Bad input: HTTP 400, in the service's own envelope."""

    def __init__(self, message_id: str, text: str, recovery: str = "", field: str = "") -> None:
        super().__init__(text)
        self.message = Message(message_id, text, recovery, field, "E")


class BrokenRule(Refusal):
    """Good input that the state of things forbids. It may come behind HTTP 200."""


class Answer(Exception):
    """A failure with a body of its own."""

    def __init__(self, status: int, body: Any) -> None:
        self.status = status
        self.body = body


class NotModelled(Exception):
    """Something that TD/OMS does and the sandbox does not: HTTP 501."""


def invalid(field: str, value: object, recovery: str = "Correct the value.") -> Refusal:
    return Refusal("OMQ5030", f"{field} cannot be {str(value)[:40]!r}.", recovery, field)


def missing(what: str, field: str = "") -> Refusal:
    return Refusal("OMQ5112", f"There is no {what}.", "Name one that exists.", field)


def duplicate(what: str) -> Refusal:
    return BrokenRule("SBX0001", f"{what} exists already.", "Choose another name.")
