"""Connections: those that are stored, and those that a running process holds."""
