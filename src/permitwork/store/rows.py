"""The store's rows as plain data. Free of SQLAlchemy, so that a server can list its tools before loading it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

Json = dict[str, Any]

PERSONAL = "own:"  # Begins the fingerprint of a caller's own credential.


class PlanState(StrEnum):
    AWAITING_APPROVAL = "awaiting_approval"
    APPROVED = "approved"
    RUNNING = "running"
    NEEDS_INPUT = "needs_input"
    APPLIED = "applied"
    PARTIAL = "partial"
    FAILED = "failed"
    UNKNOWN = "unknown"
    STALE = "stale"
    REJECTED = "rejected"
    EXPIRED = "expired"

    @property
    def is_open(self) -> bool:
        return self in OPEN_STATES


OPEN_STATES = (PlanState.AWAITING_APPROVAL, PlanState.APPROVED, PlanState.RUNNING, PlanState.NEEDS_INPUT)


class StepState(StrEnum):
    PENDING = "pending"
    SENT = "sent"
    APPLIED = "applied"
    ACCEPTED = "accepted"  # The system took it, but there was nothing to read back.
    FAILED = "failed"
    UNKNOWN = "unknown"
    STALE = "stale"


@dataclass(slots=True)
class WorkingSet:
    id: str
    caller: str
    connection: str
    subject: str  # What its records are: an object structure, a type or a table.
    touched_at: float
    query: Json | None = None  # Both belong to the connector.
    cursor: Json | None = None
    total: int | None = None
    active: str | None = None
    plan_id: str | None = None  # The plan made from what is staged now.


@dataclass(slots=True)
class LoadedRow:
    number: int
    ref: str
    stamp: str | None
    record: Json
    position: int | None  # Its place in the current reading of the query, if it is part of it.


@dataclass(slots=True)
class Plan:
    id: str
    caller: str
    system: str
    connection: str
    connection_name: str
    address: str
    credential: str  # A fingerprint, never the secret.
    ws_id: str
    digest: str
    review: Json
    state: PlanState
    created_at: float
    expires_at: float
    open_key: str | None = None  # Unique while the plan is open, so that equal requests share it.
    decided_by: str | None = None
    decided_how: str | None = None
    decided_at: float | None = None
    reason: str | None = None
    lease_owner: str | None = None
    lease_until: float | None = None
    finished_at: float | None = None

    def __post_init__(self) -> None:
        self.state = PlanState(self.state)


@dataclass(slots=True)
class PlanStep:
    position: int
    step: Json
    state: StepState = StepState.PENDING
    journal: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.state = StepState(self.state)


@dataclass(slots=True)
class ContextSession:
    id: str
    caller: str
    data: Json
    lifetime: float  # Seconds from its last use.
    touched_at: float


@dataclass(slots=True)
class AuditEntry:
    at_ms: int
    operation: str
    caller: str
    system: str
    subject: str
    ws_id: str
    plan_id: str
    record: str
    state: str
    detail: str  # JSON, kept as text because its exact bytes are hashed.
    seq: int = 0
    hash: str = ""


@dataclass(slots=True)
class AuditSearch:
    caller: str | None = None
    system: str | None = None
    subject: str | None = None
    ws_id: str | None = None
    plan_id: str | None = None
    operation: str | None = None
    from_ms: int | None = None
    to_ms: int | None = None
    text: str | None = None


@dataclass(slots=True)
class Account:
    caller: str
    secret_hash: str
    scopes: list[str]
    roles: list[str]
    acts_for: str | None
    created_at: float


@dataclass(slots=True)
class Credential:
    caller: str
    connection: str
    sealed: str
