"""Read-only SQL that a person approves."""
