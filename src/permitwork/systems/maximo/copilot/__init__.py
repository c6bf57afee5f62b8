"""Copilot mode: an agent configures Maximo itself, and a person approves each change."""
