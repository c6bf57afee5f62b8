"""The write requests: create, update, delete, SYNC and BULK."""

from collections.abc import Callable
from typing import Any

from ...common import Reply
from .. import errors
from ..call import Call, Json
from ..dictionary.model import Node, Structure
from ..errors import MaximoError
from ..reading.members import Renderer
from ..reading.selection import parse_selection
from ..records import Record, find_by_href
from .drafts import new_record
from .writer import Writer, key_in, readable_body, stale


def create(call: Call, structure: Structure, node: Node, parent: Record | None = None) -> Reply:
    return _created(_writer(call).create(structure, node, readable_body(call, call.body()), parent))


def update(record: Record) -> Reply:
    call = record.call
    expected = call.header("if-match")
    if expected and (call.switches.dialect == "7.6" or expected not in ("*", str(record.row["rowstamp"]))):
        raise stale(record)
    return _change(_writer(call), record, readable_body(call, call.body()))


def delete(record: Record) -> Reply:
    _writer(record.call).delete(record)
    return Reply(None, record.call.switches.delete_status)


def sync(call: Call, structure: Structure) -> Reply:
    def sync_row(given: Any) -> Reply:
        body = readable_body(call, given)
        record = _find_by_key(call, structure, body)
        writer = _writer(call)
        return _change(writer, record, body) if record else _created(writer.create(structure, structure.root, body))

    body = call.body()
    return each_row(call, sync_row) if isinstance(body, list) else sync_row(body)


def bulk(call: Call, structure: Structure) -> Reply:
    def bulk_row(given: Json) -> Reply:
        meta = given.get("_meta") if isinstance(given.get("_meta"), dict) else {}
        return _bulk_row(call, structure, readable_body(call, given.get("_data", given)), meta or {})

    return each_row(call, bulk_row)


def each_row(call: Call, handle: Callable[[Json], Reply]) -> Reply:
    """Handle each row of the body on its own. The reply is 200 whatever becomes of them."""
    rows = call.body()
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise errors.refused("The request body must be a JSON array of objects.")
    failing = {fault.row for fault in call.faults if fault.kind == "fail_row"}
    results = []
    failures = []
    call.store.sql("savepoint all_rows")
    for index, row in enumerate(rows):
        try:
            with call.store.savepoint():
                if index in failing:
                    raise errors.not_allowed("SAVE", "this record", "A site rule refused it.")
                reply = handle(row)
        except MaximoError as error:
            failures.append(error)
            reply = call.error_reply(error)
        results.append(_row_result(row, reply))
    if failures and call.header("allornothing") == "1":
        call.store.sql("rollback to all_rows")
        if call.switches.all_or_nothing_is_one_error:
            raise failures[0]
    return Reply(results)


def echo(record: Record, status_with_body: int = 200, status_without: int = 204) -> Reply:
    """The record comes back only if the `properties` header asks for it."""
    properties = record.call.header("properties")
    if not properties:
        return Reply(None, status_without)
    record.reload()
    return Reply(Renderer(record.call).record(record, parse_selection(properties)), status_with_body)


def _writer(call: Call) -> Writer:
    whole = call.verb == "PUT"
    return Writer(call, merge=call.header("patchtype") == "MERGE" and not whole, whole=whole)


def _created(record: Record) -> Reply:
    reply = echo(record, 201, 201)
    reply.headers["location"] = record.call.link(record.path)
    return reply


def _change(writer: Writer, record: Record, body: Json) -> Reply:
    if body.get("_action") == "Delete":
        if "_rowstamp" in body and str(body["_rowstamp"]) != str(record.row["rowstamp"]):
            raise stale(record)
        return delete(record)
    writer.update(record, body)
    return echo(record)


def _find_by_key(call: Call, structure: Structure, body: Json) -> Record | None:
    record = new_record(call, structure, structure.root)
    row = call.store.find(record.object.name, key_in(record, body), structure.restriction)
    return Record(call, structure, structure.root, row) if row else None


def _bulk_row(call: Call, structure: Structure, body: Json, meta: Json) -> Reply:
    """A row is flat, with `_action` and `href`, or is wrapped, with `method` and `uri` under `_meta`."""
    merge = meta.get("patchtype", call.header("patchtype")) == "MERGE" and call.switches.bulk_honours_merge
    writer = Writer(call, merge=merge)
    href = meta.get("uri", body.get("href"))
    wrapped_action = {"PATCH": "Update", "DELETE": "Delete"}.get(str(meta.get("method")), "Add")
    action = body.get("_action", wrapped_action)
    if action == "Add":
        return _created(writer.create(structure, structure.root, body))
    if action not in ("Update", "Change", "Delete"):
        raise errors.refused(f"{action} is not an action for a BULK row.")
    if href is None:
        raise errors.refused(f"A row to {action.lower()} needs an href.")
    return _change(writer, find_by_href(call, structure, href), body | {"_action": action})


def _row_result(row: Json, reply: Reply) -> Json:
    meta: Json = {"status": str(reply.status)}
    if "location" in reply.headers:
        meta["Location"] = reply.headers["location"]
    if "_bulkid" in row:
        meta["_bulkid"] = row["_bulkid"]
    return {"_responsemeta": meta} if reply.body is None else {"_responsedata": reply.body, "_responsemeta": meta}
