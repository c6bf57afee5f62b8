"""The current schema. Every change to it needs a migration."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, MetaData, Table, Text

metadata = MetaData()


def _text(name: str, *, index: bool = False) -> Column[str]:
    return Column(name, Text, nullable=False, index=index)


def _owned_by(name: str, table: str) -> Column[str]:
    return Column(name, Text, ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)


working_sets = Table(
    "working_sets",
    metadata,
    Column("id", Text, primary_key=True),
    _text("caller"),
    _text("connection"),
    _text("subject"),
    Column("touched_at", Double, nullable=False, index=True),
    Column("query", JSON),
    Column("cursor", JSON),
    Column("total", Integer),
    Column("active", Text),
    Column("plan_id", Text, index=True),
)

loaded_rows = Table(
    "loaded_rows",
    metadata,
    _owned_by("ws_id", "working_sets"),
    Column("number", Integer, primary_key=True),
    _text("ref"),
    Column("stamp", Text),
    Column("record", JSON, nullable=False),
    Column("position", Integer),
)

staged_steps = Table(
    "staged_steps",
    metadata,
    _owned_by("ws_id", "working_sets"),
    Column("position", Integer, primary_key=True),
    Column("step", JSON, nullable=False),
)

plans = Table(
    "plans",
    metadata,
    Column("id", Text, primary_key=True),
    _text("caller"),
    _text("system"),
    _text("connection"),
    _text("connection_name"),
    _text("address"),
    _text("credential"),
    _text("ws_id"),
    _text("digest"),
    Column("review", JSON, nullable=False),
    _text("state", index=True),
    Column("created_at", Double, nullable=False, index=True),
    Column("expires_at", Double, nullable=False),
    Column("open_key", Text, unique=True),
    Column("decided_by", Text),
    Column("decided_how", Text),
    Column("decided_at", Double),
    Column("reason", Text),
    Column("lease_owner", Text),
    Column("lease_until", Double),
    Column("finished_at", Double),
)

plan_steps = Table(
    "plan_steps",
    metadata,
    _owned_by("plan_id", "plans"),
    Column("position", Integer, primary_key=True),
    Column("step", JSON, nullable=False),
    _text("state"),
    Column("journal", JSON, nullable=False),
)

# The record that each row of a file became, for rows without an id. It outlives the plan that made it.
imported_rows = Table(
    "imported_rows",
    metadata,
    Column("connection", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("draft", Text, primary_key=True),
    _text("record"),
)

workers = Table(
    "workers",
    metadata,
    Column("connection", Text, primary_key=True),
    Column("credential", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
)

audit_entries = Table(
    "audit_entries",
    metadata,
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("at_ms", BigInteger, nullable=False, index=True),
    _text("operation"),
    _text("caller"),
    _text("system"),
    _text("subject"),
    _text("ws_id", index=True),
    _text("plan_id", index=True),
    _text("record"),
    _text("state"),
    _text("detail"),
    _text("hash"),
)

# One row, which shows when entries were cut from the end.
audit_head = Table(
    "audit_head",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    _text("hash"),
)

cached_metadata = Table(
    "cached_metadata",
    metadata,
    Column("connection", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", JSON, nullable=False),
    Column("fetched_at", Double, nullable=False),
)

context_sessions = Table(
    "context_sessions",
    metadata,
    Column("id", Text, primary_key=True),
    _text("caller", index=True),
    Column("data", JSON, nullable=False),
    Column("lifetime", Double, nullable=False),
    Column("touched_at", Double, nullable=False),
)

console_tokens = Table(
    "console_tokens",
    metadata,
    Column("hash", Text, primary_key=True),
    _text("purpose"),
    _text("person"),
    Column("expires_at", Double, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("caller", Text, primary_key=True),
    _text("secret_hash"),
    Column("scopes", JSON, nullable=False),
    Column("roles", JSON, nullable=False),
    Column("acts_for", Text),
    Column("created_at", Double, nullable=False),
)

credentials = Table(
    "credentials",
    metadata,
    Column("caller", Text, primary_key=True),
    Column("connection", Text, primary_key=True),
    _text("sealed"),
)

# Keys that all replicas must agree on. None of them is enough, alone, to get in.
shared_keys = Table("shared_keys", metadata, Column("purpose", Text, primary_key=True), _text("key"))
