"""Signing in to OpenPages and reading its replies."""
