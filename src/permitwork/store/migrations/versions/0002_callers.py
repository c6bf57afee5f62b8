"""Accounts, callers' own credentials, and the keys that replicas share."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("caller", sa.Text(), primary_key=True),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("roles", sa.JSON(), nullable=False),
        sa.Column("acts_for", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "credentials",
        sa.Column("caller", sa.Text(), primary_key=True),
        sa.Column("connection", sa.Text(), primary_key=True),
        sa.Column("sealed", sa.Text(), nullable=False),
    )
    op.create_table(
        "shared_keys",
        sa.Column("purpose", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False),
    )
