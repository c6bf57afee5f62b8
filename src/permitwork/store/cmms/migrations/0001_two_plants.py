"""The two plants' tables, and what they share."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_BYTEWISE = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    for prefix in ("cmms", "cmms_sample"):
        _create_plant(prefix)
    op.create_table(
        "cmms_counters",
        sa.Column("plant", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("value", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "cmms_receipts", sa.Column("token", sa.Text(), primary_key=True), sa.Column("reply", sa.JSON(), nullable=False)
    )
    op.create_table(
        "cmms_bookmarks",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column("sort_key", sa.Text(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False, index=True),
    )


def _create(table: str, indexes: list[str], **columns: str) -> None:
    """Each keyword is a type, with the names of its columns."""
    types = {
        "bytewise": _BYTEWISE,
        "text": sa.Text,
        "integer": sa.BigInteger,
        "double": sa.Double,
        "boolean": sa.Boolean,
    }
    op.create_table(
        table,
        sa.Column("id", _BYTEWISE, primary_key=True),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        *(sa.Column(name, types[kind]) for kind, names in columns.items() for name in names.split()),  # type: ignore[arg-type]
    )
    for names in map(str.split, indexes):
        op.create_index("_".join(["ix", table, *names]), table, names)


def _create_plant(prefix: str) -> None:
    _create(
        f"{prefix}_assets",
        ["sort_key", "status", "type", "location", "fingerprint"],
        text="name type location manufacturer model serial criticality status description",
        bytewise="installed_on parent_id fingerprint sort_key",
        integer="meter_hours",
        double="age cost",
    )
    _create(f"{prefix}_locations", ["fingerprint"], text="name description", bytewise="parent_id fingerprint")
    _create(f"{prefix}_users", ["fingerprint"], text="display_name", bytewise="role fingerprint", double="hourly_rate")
    _create(
        f"{prefix}_work_orders",
        [
            "sort_key",
            "stage sort_key",
            "asset_id stage sort_key",
            "asset_id completed_at",
            "assignee stage sort_key",
            "active_due_date sort_key",
            "source_alarm_id",
            "revision",
            "fingerprint",
        ],
        bytewise="asset_id stage assignee created_by created_at updated_at started_at completed_at due_date "
        "source_alarm_id parent_id pm_id fingerprint sort_key active_due_date",
        text="title description wo_type priority status location component failure_code cause resolution",
        boolean="preventive",
        double="labour_hours duration_hours downtime_hours cost",
    )
    _create(
        f"{prefix}_alarms",
        ["sort_key", "state sort_key", "asset_id state sort_key", "raised_at", "fingerprint"],
        bytewise="asset_id raised_at state acknowledged_by acknowledged_at cleared_at fingerprint sort_key",
        text="severity code message",
        double="duration_hours",
    )
    _create(
        f"{prefix}_meters",
        ["asset_id", "fingerprint"],
        bytewise="asset_id fingerprint",
        text="name unit",
        boolean="cumulative",
    )
    _create(
        f"{prefix}_readings",
        ["meter_id read_at", "asset_id", "fingerprint"],
        bytewise="meter_id asset_id read_at limit_state fingerprint",
        text="name",
        double="value lower_limit upper_limit score",
    )
    _create(
        f"{prefix}_pm_schedules",
        ["fingerprint"],
        bytewise="asset_id next_due meter_id fingerprint",
        text="title description wo_type priority",
        integer="interval_days lead_days",
        double="meter_interval next_reading",
        boolean="active",
    )
    _create(
        f"{prefix}_labour",
        ["work_order_id", "fingerprint"],
        bytewise="work_order_id username worked_on fingerprint",
        double="hours hourly_rate",
        boolean="adds_to_totals",
        text="note",
    )
    _create(
        f"{prefix}_failure_codes",
        ["fingerprint"],
        text="description category parent_code parent_description",
        bytewise="fingerprint",
    )
    _create(
        f"{prefix}_events",
        ["work_order_id"],
        bytewise="work_order_id at actor action from_status to_status",
        text="note",
    )
