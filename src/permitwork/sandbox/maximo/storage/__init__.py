"""The SQLite database behind the sandbox, and how values are kept in it."""
