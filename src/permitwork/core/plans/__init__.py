"""The write path: review, approve, commit once, read back, undo."""
