"""The query route: one page of a statement's rows."""

import sqlite3
import time
from typing import Any
from urllib.parse import urlencode

from ...common import Reply
from ..call import Call, Json, whole_number
from ..cells import cell
from ..errors import OpenPagesError, bad_query
from .scope import Context
from .statement import compile_statement

DEFAULT_PAGE = 50
LARGEST_PAGE = 500
TIMEOUT_SECONDS = 10


def post_query(call: Call) -> Reply:
    return _page(call, call.body())


def get_query(call: Call) -> Reply:
    if not call.switches.query_by_get:
        raise OpenPagesError("The method is not allowed.", 405)
    return _page(call, call.query | {"statement": call.query.get("q", "")})


def _page(call: Call, asked: Json) -> Reply:
    switches = call.switches
    statement = asked.get("statement")
    if not statement or not isinstance(statement, str):
        raise OpenPagesError("A statement is required.")
    offset = whole_number(asked, "offset", 0)
    limit = whole_number(asked, "limit", DEFAULT_PAGE) or DEFAULT_PAGE
    if switches.caps_pages:
        limit = min(limit, LARGEST_PAGE)
    wanted = limit + 1
    if max_rows := whole_number(asked, "max_rows", 0):
        wanted = min(wanted, max_rows if switches.max_rows_counts_from_offset else max(0, max_rows - offset))

    context = Context(call, _is_set(asked, "case_insensitive"), _is_set(asked, "honor_primary"))
    try:
        compiled = compile_statement(context, statement, is_first_page=offset == 0)
        rows = _run(context, f"{compiled.sql} limit {wanted} offset {offset}")
    except (RecursionError, sqlite3.OperationalError) as error:
        raise bad_query() from error

    page: Json = {"offset": offset, "limit": limit}
    if switches.column_definitions:
        page["definitions"] = [{"name": field.name, "data_type": field.kind} for field in compiled.fields]
    if rows or switches.empty_result_has_rows:
        page["rows"] = [
            {"fields": [cell(call, field, value) for field, value in zip(compiled.fields, row, strict=True)]}
            for row in rows[:limit]
        ]
    if len(rows) > limit:
        page["next"] = _next(call, asked, offset + limit)
    return Reply(page)


def _is_set(asked: Json, name: str) -> bool:
    return str(asked.get(name)).lower() == "true"


def _run(context: Context, sql: str) -> list[Any]:
    connection = context.call.store.connection
    connection.execute("pragma automatic_index = off")  # SQLite would prefer one to a join's look-up by key.
    deadline = time.monotonic() + TIMEOUT_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
    try:
        return connection.execute(sql, context.parameters).fetchall()
    finally:
        connection.set_progress_handler(None, 0)


def _next(call: Call, asked: Json, offset: int) -> Json | str:
    kept = {name: asked[name] for name in ("limit", "max_rows", "case_insensitive", "honor_primary") if asked.get(name)}
    href = f"{call.request.path}?{urlencode({'q': asked['statement'], 'offset': offset} | kept)}"
    return {"href": href, "offset": offset} if call.switches.next_is_object else href
