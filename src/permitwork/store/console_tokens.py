"""Queries on the console's sign-in tokens."""

from permitwork.store.queries import Queries


class ConsoleTokens(Queries):
    pass
