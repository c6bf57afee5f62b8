"""What a caller may do."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from permitwork.core.errors import Failure


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"  # Stage changes and ask to commit them.
    APPROVE = "approve"
    ADMIN = "admin"  # Everyone's audit entries, the logs and the metrics.


@dataclass(frozen=True)
class Grants:
    scopes: frozenset[Scope]
    roles: frozenset[str] = frozenset()
    is_machine: bool = False
    acts_for: str | None = None  # The person whose agent a machine client is.
    is_remote: bool = True


class Identity(NamedTuple):
    caller: str
    grants: Grants


# Whoever starts the process on their own machine.
LOCAL = Grants(frozenset(Scope), is_remote=False)


def require_scope(grants: Grants, scope: Scope, what: str) -> None:
    if scope not in grants.scopes:
        raise Failure("insufficient_scope", f"{what} needs the scope {scope}", "ask the administrator for it")
