"""The CMMS's current schema. Every change to it needs a migration.

The sample plant and the user's own have a set of tables each, so no query can mix their rows.
Times are UTC text such as `2026-10-09T06:00:00Z`, which sorts alike in both databases.
"""

from typing import Any

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

metadata = MetaData()

_BYTEWISE = Text().with_variant(Text(collation="C"), "postgresql")
_TYPES: dict[str, TypeEngine[Any]] = {
    "code": _BYTEWISE,  # Compared exactly, where "text" ignores case.
    "text": Text(),
    "date": _BYTEWISE,
    "datetime": _BYTEWISE,
    "integer": BigInteger(),
    "decimal": Double(),
    "boolean": Boolean(),
}

# Each table also has `id`, and `revision`, which counts the plant's writes.
KINDS: dict[str, dict[str, str]] = {
    "assets": {
        **dict.fromkeys(("name", "type", "location", "manufacturer", "model", "serial"), "text"),
        **dict.fromkeys(("criticality", "status", "description"), "text"),
        "installed_on": "date",
        "meter_hours": "integer",
        "age": "decimal",
        "cost": "decimal",
        "parent_id": "code",
        **dict.fromkeys(("fingerprint", "sort_key"), "code"),
    },
    "locations": {"name": "text", "description": "text", "parent_id": "code", "fingerprint": "code"},
    "users": {"display_name": "text", "role": "code", "hourly_rate": "decimal", "fingerprint": "code"},
    "work_orders": {
        "asset_id": "code",
        **dict.fromkeys(("title", "description", "wo_type", "priority", "status"), "text"),
        **dict.fromkeys(("stage", "assignee", "created_by"), "code"),
        **dict.fromkeys(("created_at", "updated_at", "started_at", "completed_at"), "datetime"),
        "due_date": "date",
        **dict.fromkeys(("source_alarm_id", "parent_id", "pm_id"), "code"),
        "preventive": "boolean",
        **dict.fromkeys(("location", "component", "failure_code", "cause", "resolution"), "text"),
        **dict.fromkeys(("labour_hours", "duration_hours", "downtime_hours", "cost"), "decimal"),
        **dict.fromkeys(("fingerprint", "sort_key", "active_due_date"), "code"),
    },
    "alarms": {
        "asset_id": "code",
        **dict.fromkeys(("severity", "code", "message"), "text"),
        "raised_at": "datetime",
        **dict.fromkeys(("state", "acknowledged_by"), "code"),
        **dict.fromkeys(("acknowledged_at", "cleared_at"), "datetime"),
        "duration_hours": "decimal",
        **dict.fromkeys(("fingerprint", "sort_key"), "code"),
    },
    "meters": {"asset_id": "code", "name": "text", "unit": "text", "cumulative": "boolean", "fingerprint": "code"},
    "readings": {
        **dict.fromkeys(("meter_id", "asset_id"), "code"),
        "name": "text",
        "read_at": "datetime",
        **dict.fromkeys(("value", "lower_limit", "upper_limit", "score"), "decimal"),
        **dict.fromkeys(("limit_state", "fingerprint"), "code"),
    },
    "pm_schedules": {
        "asset_id": "code",
        **dict.fromkeys(("title", "description", "wo_type", "priority"), "text"),
        **dict.fromkeys(("interval_days", "lead_days"), "integer"),
        "next_due": "date",
        "meter_id": "code",
        **dict.fromkeys(("meter_interval", "next_reading"), "decimal"),
        "active": "boolean",
        "fingerprint": "code",
    },
    "labour": {
        **dict.fromkeys(("work_order_id", "username"), "code"),
        "worked_on": "date",
        **dict.fromkeys(("hours", "hourly_rate"), "decimal"),
        "note": "text",
        "adds_to_totals": "boolean",
        "fingerprint": "code",
    },
    "failure_codes": {
        **dict.fromkeys(("description", "category", "parent_code", "parent_description"), "text"),
        "fingerprint": "code",
    },
    "events": {
        "work_order_id": "code",
        "at": "datetime",
        **dict.fromkeys(("actor", "action", "from_status", "to_status"), "code"),
        "note": "text",
    },
}

_INDEXES = {
    "assets": ["sort_key", "status", "type", "location"],
    "work_orders": [
        "sort_key",
        "stage sort_key",
        "asset_id stage sort_key",
        "asset_id completed_at",
        "assignee stage sort_key",
        "active_due_date sort_key",
        "source_alarm_id",
        "revision",
    ],
    "alarms": ["sort_key", "state sort_key", "asset_id state sort_key", "raised_at"],
    "meters": ["asset_id"],
    "readings": ["meter_id read_at", "asset_id"],
    "labour": ["work_order_id"],
    "events": ["work_order_id"],
}


def _table(prefix: str, name: str) -> Table:
    indexed = [*_INDEXES.get(name, ()), *({"fingerprint"} & KINDS[name].keys())]
    return Table(
        f"{prefix}_{name}",
        metadata,
        Column("id", _BYTEWISE, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        *(Column(column, _TYPES[kind]) for column, kind in KINDS[name].items()),
        *(Index("_".join(["ix", prefix, name, *names.split()]), *names.split()) for names in indexed),
    )


OWN = {name: _table("cmms", name) for name in KINDS}
SAMPLE = {name: _table("cmms_sample", name) for name in KINDS}

# For each plant: its revision, and the highest number that follows each prefix of its ids.
counters = Table(
    "cmms_counters",
    metadata,
    Column("plant", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
)

# Written in the transaction of the change itself, so it shows for certain whether a step was stored.
receipts = Table(
    "cmms_receipts", metadata, Column("token", Text, primary_key=True), Column("reply", JSON, nullable=False)
)

# Where a caller's last page ended. `sort_key` holds, as a JSON list, what its last row was ordered by.
bookmarks = Table(
    "cmms_bookmarks",
    metadata,
    Column("key", Text, primary_key=True),
    Column("sort_key", Text, nullable=False),
    Column("made_at", Double, nullable=False, index=True),
)
