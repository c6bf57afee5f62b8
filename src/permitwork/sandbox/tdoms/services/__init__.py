"""The operations, a module to a subject. Importing a module registers its operations."""

from . import (
    branches,
    builds,
    comments,
    conflicts,
    deployments,
    events,
    impact,
    info,
    labels,
    login,
    logs,
    objects,
    overrides,
    reading,
    requests,
    solutions,
    sources,
    spool,
    tasks,
    transfers,
)

__all__ = [
    "branches", "builds", "comments", "conflicts", "deployments", "events", "impact", "info", "labels", "login",
    "logs", "objects", "overrides", "reading", "requests", "solutions", "sources", "spool", "tasks", "transfers",
]  # fmt: skip
