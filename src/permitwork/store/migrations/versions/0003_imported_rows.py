"""The records that rows without an id became, taken from the journal, so that old plans can be removed."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    imported_rows = op.create_table(
        "imported_rows",
        sa.Column("connection", sa.Text(), primary_key=True),
        sa.Column("subject", sa.Text(), primary_key=True),
        sa.Column("draft", sa.Text(), primary_key=True),
        sa.Column("record", sa.Text(), nullable=False),
    )
    plans = sa.table("plans", sa.column("id"), sa.column("connection"), sa.column("created_at"))
    steps = sa.table("plan_steps", sa.column("plan_id"), sa.column("step", sa.JSON), sa.column("journal", sa.JSON))
    oldest_first = (
        sa.select(plans.c.connection, steps.c.step, steps.c.journal)
        .join_from(plans, steps, plans.c.id == steps.c.plan_id)
        .order_by(plans.c.created_at)
        .execution_options(yield_per=1000)
    )
    made = {
        (connection, step["subject"], step["ref"]): journal["ref"]
        for connection, step, journal in op.get_bind().execute(oldest_first)
        if step.get("ref", "").startswith("new:row-") and journal.get("ref")
    }
    names = ("connection", "subject", "draft", "record")
    op.bulk_insert(imported_rows, [dict(zip(names, (*key, ref), strict=True)) for key, ref in made.items()])
