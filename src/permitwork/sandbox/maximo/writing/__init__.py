"""Writes and the business rules that they meet."""
