"""One tool call: who makes it, and how to reach the person behind it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from permitwork.core.callers.credentials import CredentialSettings, Variables
from permitwork.core.callers.grants import LOCAL, Grants
from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Question
from permitwork.core.settings import Settings

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.core.system import Connector
    from permitwork.store.database import Store, Transaction


class Decision(NamedTuple):
    approved: bool
    reason: str | None = None
    answers: Mapping[str, str] = {}  # To the system's questions, by their ids.
    roles: frozenset[str] = frozenset()  # Of whoever decides.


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
    grants: Grants = LOCAL
    own_credentials: Mapping[str, Variables] = field(default_factory=dict, repr=False)  # By the connection's key.

    def connector(self, system: str) -> "Connector":
        return self.connector_for(self.runtime.connections[system].key)

    def connector_for(self, connection_key: str) -> "Connector":
        """Under the caller's own credential, if they have one."""
        connections, own = self.runtime.connections, self.own_credentials.get(connection_key)
        if own is None and self.grants.is_remote and self.runtime.load(CredentialSettings).require_own:
            connection = connections.holding(connection_key)
            if connection and connections.personal_variables(connection):
                remedy = (
                    f"add it in the console, or have an administrator run `permitwork credentials set {self.caller}`"
                )
                raise Failure("no_credential", f"this server needs your own credential for {connection.system}", remedy)
        return connections.connector(connection_key, own)

    async def note(self, work: Callable[["Transaction"], None]) -> None:
        """Stores what a read brought. On stdio the next call comes to this process, so the answer need not wait."""
        if self.runtime.transport == "stdio":
            self.store.note_soon(work)
        else:
            await self.store.note(work)

    @property
    def approval(self) -> str:
        return self.settings.approval or ("console" if self.grants.is_remote else "ask")

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def store(self) -> "Store":
        return self.runtime.store
