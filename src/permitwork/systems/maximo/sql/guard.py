"""Lets through one read-only statement that touches no credentials, in Db2's, Oracle's or SQL Server's SQL."""

from functools import lru_cache

from permitwork.systems.maximo.sql.outline import outline
from permitwork.systems.maximo.sql.tokens import as_text, split
from permitwork.systems.maximo.sql.vocabulary import check_vocabulary


@lru_cache(maxsize=16)  # Each is checked when it is planned, frozen and committed.
def checked_statement(sql: str) -> str:
    """What the person approves and Maximo runs: the same tokens, on one line and without comments."""
    from permitwork.systems.maximo.sql.structure import check_structure  # The parser is slow to import.

    tokens = split(sql)
    check_vocabulary(tokens)
    check_structure(outline(tokens))
    return as_text(tokens)
