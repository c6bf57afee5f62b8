"""Plays the two SQL scripts on the sandbox's SQLite, which itself refuses writes and credentials."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..call import Call, Json

MOST_ROWS = 200
LONGEST_VALUE = 500
TIMEOUT_SECONDS = 10  # Every other request waits meanwhile.

_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_SECRET_TABLES = ("apikeytoken", "sandbox_", "sqlite_")
# The commonest forms that SQLite lacks, with what it says instead.
_RESPELLINGS = (
    (r"\b(maximo|dbo)\.", ""),
    (r"\b(sysibm\.sysdummy1|dual)\b", "(select 1)"),
    (r"\bwith (ur|cs|\(nolock\))|\bfor (read|fetch) only\b|\boptimize for \d+ rows?\b", ""),
    (r"\boffset (\d+) rows? fetch (?:first|next) (\d+) rows? only\b", r"limit \2 offset \1"),
    (r"\bfetch (?:first|next) (\d+) rows? only\b", r"limit \1"),
    (r"\bfetch first rows? only\b", "limit 1"),
    (r"^select top \(?(\d+)\)? (.*)", r"select \2 limit \1"),
    (r"\b(?:current[ _]timestamp|sysdate)\b|\bgetdate\(\)", "datetime('now')"),
    (r"\bcurrent[ _]date\b", "date('now')"),
    (r"(date|datetime)\('now'\) ?([+-]) ?(\d+) (year|month|day|hour|minute)s?\b", r"\1('now', '\2\3 \4s')"),
    (r"\byear\(([\w.]+)\)", r"cast(substr(\1, 1, 4) as integer)"),
    (r"\bmonth\(([\w.]+)\)", r"cast(substr(\1, 6, 2) as integer)"),
    (r"\b(nvl|isnull)\(", "ifnull("),
)


def run_sql_query(call: Call) -> Json:
    return refusal_without(call, "AUTOSCRIPT", "READ") or _run(call)


def sql_utility(call: Call) -> Json:
    return refusal_without(call, "CONFIGUR", "MCPSQLREAD") or run_sql_query(call)


def refusal_without(call: Call, app: str, name: str) -> Json | None:
    option = {"app": app, "optionname": name}
    if call.store.find("SIGOPTION", option) and call.store.find("APPLICATIONAUTH", option):
        return None
    return {"error": f"Not authorized: an administrator must grant the option {name} of {app}.", "code": "not_granted"}


def _run(call: Call) -> Json:
    sql = str((call.query | call.body_object()).get("query") or "").strip()
    if not re.match(r"[( ]*(select|with)\b", sql, re.IGNORECASE):
        return {"error": "Only SELECT statements can be run.", "code": "sql_refused"}
    try:
        with _reading_only(call) as connection:
            cursor = connection.execute(_for_sqlite(sql))
            labels, found = _labels(cursor), cursor.fetchmany(MOST_ROWS + 1)
            cursor.close()
    except sqlite3.Error as error:
        is_refusal = re.search("prohibited|not authorized|one statement", str(error))
        return {"error": f"SQL error: {error}", "code": "sql_refused" if is_refusal else "sql_error"}
    rows = [dict(zip(labels, map(_as_text, row), strict=True)) for row in found[:MOST_ROWS]]
    return {"rowcount": len(rows), "truncated": len(found) > MOST_ROWS, "columns": labels, "rows": rows}


def _for_sqlite(sql: str) -> str:
    """Text in quotes is set aside meanwhile, so that it stays as it is."""
    texts = iter(re.findall(r"'(?:[^']|'')*'", sql))
    sql = re.sub(r"'(?:[^']|'')*'", "\0", sql)
    for pattern, replacement in _RESPELLINGS:
        sql = re.sub(pattern, replacement, sql, flags=re.IGNORECASE)
    return re.sub("\0", lambda _: next(texts, ""), sql)


@contextmanager
def _reading_only(call: Call) -> Iterator[sqlite3.Connection]:
    connection, deadline = call.store.connection, time.monotonic() + TIMEOUT_SECONDS

    def authorize(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        is_secret = action == sqlite3.SQLITE_READ and _is_secret(call, table or "", column or "")
        return sqlite3.SQLITE_OK if action in _HARMLESS and not is_secret else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    try:
        yield connection
    finally:
        connection.set_authorizer(None)
        connection.set_progress_handler(None, 0)


def _is_secret(call: Call, table: str, column: str) -> bool:
    owner = call.dictionary.objects.get(table.upper())
    attribute = owner.attributes.get(column) if owner else None
    return table.startswith(_SECRET_TABLES) or bool(attribute and attribute.maxtype.startswith("CRYPTO"))


def _labels(cursor: sqlite3.Cursor) -> list[str]:
    labels: list[str] = []
    for number, (name, *_) in enumerate(cursor.description, 1):
        labels.append(f"{name.upper()}_{number}" if name.upper() in labels else name.upper())
    return labels


def _as_text(value: object) -> str | None:
    text = None if value is None else "(binary)" if isinstance(value, bytes) else str(value)
    return f"{text[:LONGEST_VALUE]}..." if text and len(text) > LONGEST_VALUE else text
