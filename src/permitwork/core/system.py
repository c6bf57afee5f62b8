"""What a system of record provides. Approval, policy, journal, read-back and audit are not its concern."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import cached_property
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, NamedTuple

from permitwork.core.diagnostics.findings import Finding
from permitwork.core.errors import Failure
from permitwork.core.metadata import MetadataCache
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Field, Shape
from permitwork.core.records.values import Value
from permitwork.core.settings import Settings, SettingsGroup, Sources
from permitwork.core.tools.definition import Prompt, Resource, Tool
from permitwork.core.upstream_pool import UpstreamPool
from permitwork.store.rows import PERSONAL, Json, WorkingSet

if TYPE_CHECKING:
    from permitwork.core.call import Call
    from permitwork.core.kpis.jobs import History
    from permitwork.core.kpis.request import KpiArguments
    from permitwork.core.plans.review import Review
    from permitwork.core.runtime import Runtime
    from permitwork.core.sheets.table import Sheets
    from permitwork.core.tools.site import SiteToolSource


PRODUCTION_MARK = " (PRODUCTION)"


@dataclass(frozen=True)
class Connection:
    system: str
    name: str
    address: str
    secret: str = field(repr=False)
    is_personal: bool = False  # The secret is one caller's own.
    is_production: bool = False

    @property
    def title(self) -> str:
        return self.name + PRODUCTION_MARK * self.is_production

    @property
    def key(self) -> str:
        """What working sets, plans and metadata belong to. It outlives a change of credential."""
        return f"{self.system} {self.name} {self.address}"

    @cached_property
    def fingerprint(self) -> str:
        """Ties a plan to its requester's credential without storing that."""
        hashed = hashlib.pbkdf2_hmac("sha256", self.secret.encode(), self.key.encode(), 10_000)
        return (PERSONAL if self.is_personal else "") + hashed.hex()[:16]


@dataclass(slots=True)
class Wanted:
    """What to read of a record. Child rows come with all their fields."""

    fields: set[str] = field(default_factory=set)
    children: set[ChildPath] = field(default_factory=set)

    @classmethod
    def for_steps(cls, steps: Iterable[Step]) -> "Wanted":
        wanted = cls()
        for step in steps:
            wanted.fields.update(step.fields, step.expects, step.watched)
            wanted.children.update(path for path, _ in step.walk() if path)
        return wanted


@dataclass(slots=True)
class Page:
    records: list[Record]  # Holding just what is to be shown.
    total: int | None
    has_more: bool
    cursor: Json | None = None  # Given back with the working set when the reading goes on.
    hint: str | None = None


class Dispatch(NamedTuple):
    step: Step
    current: Record | None  # As read a moment ago, with the stamp to send.
    token: str  # Unique to this step of this plan.
    answers: Mapping[str, str] = {}  # The person's, by the id of the question.
    earlier: Sequence[Reply] = ()  # To the steps before it in its line.


class Stale(Exception):
    """What an action was planned on no longer holds. The message says what changed."""


Guard = Callable[[Any, "Review"], Awaitable[None]]
"""Takes the connector and a review. It may repair the review's steps, warn or block."""


@dataclass(frozen=True)
class Services:
    connection: Connection
    settings: Settings
    policy: Policy
    cache: MetadataCache
    sources: Sources
    pool: UpstreamPool


class Connector(ABC):
    """One connection at work. Whatever it reads has passed the policy's limits."""

    guards: Sequence[Guard] = ()
    validators: Sequence[Guard] = ()  # They only warn, so they are not run again at the commit.
    plan_lifetime: float = 24 * 3600  # Seconds that a plan waits for approval.

    def __init__(self, services: Services) -> None:
        self.connection = services.connection
        self.settings = services.settings
        self.policy = services.policy
        self.cache = services.cache
        self.load = services.sources.load

    @abstractmethod
    async def shape(self, subject: str, children: Iterable[ChildPath] = ()) -> Shape:
        """With the fields of the named children filled in."""

    async def zone(self) -> tzinfo:
        """The time zone of a time that names none."""
        return UTC

    async def allowed_values(self, subject: str, field: Field) -> Collection[Value] | None:
        """None where the system cannot list them all."""
        return None

    def ref_of(self, text: str) -> str:
        """The ref for an id or link, as an agent might give it."""
        return text

    async def page(self, working_set: WorkingSet, seen: Mapping[str, str | None]) -> Page:
        """The next records of the working set's query, after those seen (by ref, with their stamps)."""
        raise self._no_queries()

    async def matching(self, working_set: WorkingSet, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        """Every record of the query that also meets `where`. Refuses if there are more than `limit`."""
        raise self._no_queries()

    def _no_queries(self) -> Failure:
        return Failure(
            "not_supported", f"{self.connection.system} keeps no query in a working set", "use its own tools"
        )

    @abstractmethod
    async def read(self, subject: str, refs: Collection[str], wanted: Wanted) -> dict[str, Record]:
        """Current values, by the refs given. A record that does not exist is left out."""

    async def lookalikes(self, subject: str, creates: Sequence[Step]) -> list[Record] | None:
        """At least every record that one of these steps could have made. None if that cannot be told."""
        return None

    async def newest_number(self, subject: str) -> int | None:
        """The highest number that a record has so far, where the system numbers them as it makes them."""
        return None

    async def made_after(self, subject: str, number: int) -> list[Record] | None:
        """The records with a higher number, holding their keys. None if they are too many to list."""
        return None

    def batches(self, dispatches: Sequence[Dispatch]) -> list[list[Dispatch]]:
        """Groups steps, each for a different record of one subject, into single requests."""
        return [[dispatch] for dispatch in dispatches]

    @abstractmethod
    async def send(self, batch: Sequence[Dispatch]) -> list[Reply]:
        """One attempt, with one reply for each step."""

    async def recall(self, tokens: Collection[str]) -> dict[str, Reply]:
        """For steps whose reply was lost: the replies, by `Dispatch.token`, where the system can tell for certain."""
        return {}

    def built_in_rule(self, review: "Review") -> str | None:
        """The name of the system's own rule that approves this plan. Policy can withdraw or override it."""
        return None

    async def survey(self, step: Step, current: Record | None) -> Any:
        """Just before an action is sent: JSON that `confirm` will need. May raise Stale."""
        return None

    async def confirm(self, step: Step, journal: Journal) -> Evidence | None:
        """Looks for the effect of an action that `step.fields` do not prove. The journal may lack a reply."""
        return None

    async def reverse(self, done: Step, current: Record) -> Step | None:
        """The action that undoes one which is not marked irreversible. `done.fields` holds what was stored."""
        return None

    async def close(self) -> None:  # noqa: B027
        """Frees what it holds besides the pool."""


@dataclass(frozen=True)
class NextSteps:
    """What the agent is told to do with a plan. A system that is not worked through working sets has its own."""

    status_tool: str = "ws_commit_status"
    preview_tool: str = "ws_preview_changes"
    failed: str = "failed rows stay staged: stage a correction (or the same again), then ws_commit"
    stale: str = "stale rows were not written: stage them again to overwrite, or ws_discard"
    unknown: str = "unknown rows may have been written and have left the working set: query before staging again"
    rejected: str = "nothing was written; the changes stay staged: ask the person what to change, or ws_discard"
    expired: str = "nothing was written; ws_commit asks again"


@dataclass(frozen=True)
class System:
    """Registered under the `permitwork.systems` entry point. Importing it must be quick: `connect` may not be."""

    name: str
    settings: type[SettingsGroup]
    credentials: Callable[[Any], tuple[str, str]]  # From its settings: the address and the secret.
    connect: Callable[[Any, Services], Connector]
    tools: Sequence[Tool]
    resources: Sequence[Resource] = ()
    prompts: Sequence[Prompt] = ()
    more_settings: Sequence[type[SettingsGroup]] = ()  # Read with `runtime.load`.
    prepare: Callable[["Runtime"], Awaitable[None]] | None = None  # Finishes before the process serves.
    background: Sequence[Callable[["Runtime"], Awaitable[None]]] = ()  # Run while the process serves.
    status: Callable[["Runtime"], Awaitable[Json]] | None = None  # Facts for mcp_server_status.
    checks: Callable[["Runtime"], AsyncIterator[Finding]] | None = None  # For `permitwork doctor`: reads only.
    instructions: str = ""  # For the host, if the system is not worked through working sets.
    sheets: "Sheets | None" = None  # For `permitwork import` and `permitwork export`.
    work_history: Callable[["Call", "KpiArguments"], Awaitable["History"]] | None = None  # For KPIs.
    handover_steps: str = ""  # Its part of the `shift_handover` prompt.
    next_steps: NextSteps = field(default_factory=NextSteps)
    site_tools: "SiteToolSource | None" = None
    is_fallback: bool = False  # Served when no system is configured.


def installed_systems() -> list[System]:
    return [entry.load() for entry in entry_points(group="permitwork.systems")]
