"""Alembic's entry point: runs migrations in the transaction that the caller has open."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True)
context.run_migrations()
