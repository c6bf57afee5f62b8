"""Reads a query into a working set, a page at a time, and shows what is there."""

from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure, UnknownName
from permitwork.core.results import Result, given, largest_that_fits
from permitwork.core.system import Connector, Page
from permitwork.core.working_sets.access import Opened, new_working_set, numbered, owned, record_of
from permitwork.core.working_sets.tables import fitted
from permitwork.store.rows import Json, LoadedRow, WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction


async def open_query(call: Call, connector: Connector, subject: str, query: Json, *, lean: bool) -> Result:
    working_set = new_working_set(call, connector, subject)
    working_set.query = query
    page = await connector.page(working_set, {})
    working_set.cursor, working_set.total = page.cursor, page.total
    result, rows = _present(call, working_set, page, known=[], position=0, lean=lean)

    def save(tx: "Transaction") -> None:
        tx.working_sets.add(working_set)
        tx.working_sets.save_rows(working_set.id, rows)

    await call.note(save)
    return result


async def load(call: Call, ws_id: str, *, go_on: bool, lean: bool) -> Result:
    opened = await Opened.by_id(call, ws_id)
    working_set = opened.working_set
    if working_set.query is None:
        return await show(call, ws_id, offset=0, lean=lean)
    seen = {row.ref: row.stamp for row in opened.rows if row.position is not None} if go_on else {}
    if not go_on:
        working_set.cursor = None
    page = await opened.connector.page(working_set, seen)

    def save(tx: "Transaction") -> Result:
        # Rows are numbered under the lock, since another call may have loaded some meanwhile.
        owned(tx, call, ws_id)
        result, rows = _present(call, working_set, page, tx.working_sets.rows(working_set.id), len(seen), lean=lean)
        if not go_on:
            tx.working_sets.restart_reading(working_set.id)
            tx.working_sets.update(working_set.id, cursor=page.cursor)
        tx.working_sets.update(working_set.id, total=page.total)
        tx.working_sets.save_rows(working_set.id, rows)
        return result

    # Row numbers must not be lost and then given to other records.
    return await call.store.write(save)


def _present(
    call: Call, working_set: WorkingSet, page: Page, known: list[LoadedRow], position: int, *, lean: bool
) -> tuple[Result, list[LoadedRow]]:
    rows = numbered(known, page.records, position)

    def facts(shown: int) -> dict[str, Any]:
        more = (page.has_more or shown < len(rows)) and "ws_load next=true"
        return _facts(working_set.id, page.total, shown, more) | given(hint=page.hint)

    pairs = [(row.number, record) for row, record in zip(rows, page.records, strict=True)]
    result, shown = fitted(pairs, facts, call.settings.max_result_chars, lean=lean)
    return result, rows[:shown]


def _facts(ws_id: str, total: int | None, shown: int, more: str | bool) -> dict[str, Any]:
    return {"wsId": ws_id, **({} if total is None else {"total": total}), "shown": shown, "more": more}


async def show(call: Call, ws_id: str, *, offset: int, lean: bool) -> Result:
    opened = await Opened.by_id(call, ws_id)
    working_set = opened.working_set
    listed = [row for row in opened.rows if row.position is not None or working_set.query is None]
    listed.sort(key=lambda row: row.position or 0)
    staged = await call.store.read(lambda tx: tx.working_sets.count_staged(working_set.id))

    def facts(shown: int) -> dict[str, Any]:
        more: str | bool = len(listed) < (working_set.total or 0) and "ws_load next=true"
        if offset + shown < len(listed):
            more = f"ws_get_records offset={offset + shown}"
        return _facts(working_set.id, working_set.total, shown, more) | given(staged=staged)

    limit = call.settings.max_result_chars
    pairs = [(row.number, record_of(row)) for row in listed[offset : offset + limit // 4]]
    return fitted(pairs, facts, limit, lean=lean)[0]


async def show_one(call: Call, ws_id: str, rest_id: str, *, lean: bool) -> Result:
    row = (await Opened.by_id(call, ws_id)).row_of(rest_id)
    pairs = [(row.number, record_of(row))]
    return fitted(pairs, lambda shown: {"wsId": ws_id, "shown": shown}, call.settings.max_result_chars, lean=lean)[0]


async def show_text(call: Call, ws_id: str, rest_id: str, field: str, offset: int) -> Result:
    """One field of a row, or of a child row such as `#3.2` with `worklog.description`."""
    number, *places = rest_id.split(".") if rest_id.startswith("#") else [rest_id]
    record = record_of((await Opened.by_id(call, ws_id)).row_of(number))
    name = field.lower()
    for place in places:
        child, _, name = name.partition(".")
        rows = record.children.get(child, [])
        if not (place.isdecimal() and len(place) < 10 and 1 <= int(place) <= len(rows)):
            raise Failure("row_not_found", "no such child row is loaded", "write restId #3.2 with field child.field")
        record = rows[int(place) - 1]
    if name not in record.values:
        raise UnknownName("unknown_field", "the query did not select", field, record.values, "query again with it")
    text = "" if record.values[name] is None else str(record.values[name])

    def build(length: int) -> Result:
        more = offset + length < len(text) and f"ws_get_records offset={offset + length}"
        return Result({"wsId": ws_id, "chars": len(text), "more": more, "text": text[offset : offset + length]})

    return build(largest_that_fits(max(len(text) - offset, 0), build, call.settings.max_result_chars))


async def set_active(call: Call, ws_id: str, rest_id: str) -> Result:
    opened = await Opened.by_id(call, ws_id)
    is_index = rest_id.isdecimal() and len(rest_id) < 10 and int(rest_id) < len(opened.rows)
    row = opened.rows[int(rest_id)] if is_index else opened.row_of(rest_id)
    await call.store.write(lambda tx: tx.working_sets.update(opened.working_set.id, active=row.ref))
    return await show_one(call, ws_id, "active", lean=True)
