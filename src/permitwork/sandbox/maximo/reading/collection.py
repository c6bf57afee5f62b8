"""Reads a page of a collection, or one record."""

import math
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlencode

from ...common import Reply, Row
from .. import errors
from ..call import Call, Json
from ..errors import MaximoError
from ..records import Record
from .filters import row_order
from .groups import distinct_values, grouped
from .members import Renderer
from .schemas import bare_object_schema, node_schema
from .selection import Selection, parse_selection
from .source import Source


@dataclass
class Page:
    number: int
    size: int | None
    rows: list[Row] = field(default_factory=list)
    has_more: bool = False
    stable_id: str | None = None

    @property
    def offset(self) -> int:
        return (self.number - 1) * (self.size or 0)


def read_record(record: Record) -> Reply:
    call = record.call
    selection = parse_selection(call.query.get("oslc.select") or call.query.get("oslc.properties") or "*")
    etag = "0" if call.switches.dialect == "7.6" else str(record.row["rowstamp"])
    return Reply(Renderer(call).record(record, selection), headers={"etag": etag})


def read_collection(source: Source) -> Reply:
    call = source.call
    if call.flag("count"):
        return Reply({"totalCount": source.count()})
    if "distinct" in call.query:
        return Reply(distinct_values(source))
    if "gbcols" in call.query:
        return Reply(grouped(source))
    select = call.query.get("oslc.select")
    selection = parse_selection(select) if select else None
    page = _page(source)
    info = _response_info(source, page)
    if call.flag("addschema"):
        info["schema"] = _schema(source, selection or Selection())
    return Reply(
        {
            call.spell("member", "rdfs:member"): _members(source, page, selection),
            call.spell("href", "rdf:about"): call.link(source.path),
            call.spell("responseInfo", "oslc:responseInfo"): info,
        }
    )


def _page(source: Source) -> Page:
    call = source.call
    size = call.whole_number("oslc.pageSize")
    if size and call.switches.max_page_size and size > call.switches.max_page_size:
        raise errors.refused(f"The page size {size} exceeds the maximum page size {call.switches.max_page_size}.")
    size = size or call.switches.auto_page_size
    page = Page((call.whole_number("pageno") or 1) if size else 1, size)
    order = f"order by {row_order(call, source.object)}"
    if size and (call.flag("stablepaging") or "stableId" in call.query):
        _fill_stable_page(source, page, size, order)
    else:
        rows = source.select("*", f"{order} limit {size + 1 if size else -1} offset {page.offset}")
        page.rows, page.has_more = rows[:size], bool(size and len(rows) > size)
    if not page.rows and page.number > 1 and call.switches.past_end_is_error:
        raise errors.refused(f"Page {page.number} is past the end of the collection.")
    return page


def _fill_stable_page(source: Source, page: Page, size: int, order: str) -> None:
    """The rows are chosen once and kept in the session, which hands out each page once."""
    call, unique_id = source.call, source.object.unique_id
    page.stable_id = call.query.get("stableId") or secrets.token_hex(6)
    if "stableId" not in call.query:
        ids = [row[unique_id] for row in source.select(unique_id, order)][page.offset :]
    elif (kept := call.store.recall(page.stable_id, call.session)) is None:
        raise MaximoError("BMXAA8807E", "The stable page has expired.", 410)
    elif kept["next"] != page.number:
        raise MaximoError("BMXAA9510E", "A stable page cannot be loaded again or out of turn.", 404)
    else:
        ids = kept["ids"]
    call.store.remember(page.stable_id, call.session, {"next": page.number + 1, "ids": ids[size:]})
    found = (call.store.find(source.object.name, {unique_id: each}) for each in ids[:size])
    page.rows, page.has_more = [row for row in found if row], len(ids) > size


def _members(source: Source, page: Page, selection: Selection | None) -> list[Json]:
    renderer = Renderer(source.call)
    members = []
    for position, row in enumerate(page.rows, page.offset):
        record = Record(source.call, source.structure, source.node, row, source.parent, position)
        if source.is_lookup:
            href = source.call.link(f"{source.path}/{position}-{record.unique_id}")
            members.append(renderer.plain(source.object, row, selection or Selection()) | {renderer.href: href})
        elif selection:
            members.append(renderer.record(record, selection))
        else:
            members.append(renderer.links(record) if source.call.lean else {"rdf:resource": record.href})
    return members


def _response_info(source: Source, page: Page) -> Json:
    call = source.call
    own_address = f"{call.origin}/{call.route}" if not call.flag("relativeuri") else "oslc"
    info: Json = {
        call.spell("href", "rdf:about"): f"{own_address}/{source.path}?{urlencode(call.query)}",
        "pagenum": page.number,
    }
    if page.has_more:
        info[call.spell("nextPage", "oslc:nextPage")] = _page_link(call, source.path, page, +1)
    if page.number > 1 and not page.stable_id:
        info[call.spell("previousPage", "oslc:previousPage")] = _page_link(call, source.path, page, -1)
    if call.flag("collectioncount") or call.switches.always_counts:
        total = source.count()
        info[call.spell("totalCount", "oslc:totalCount")] = total
        info["totalPages"] = math.ceil(total / page.size) if page.size else min(total, 1)
    return info


def _page_link(call: Call, path: str, page: Page, step: int) -> Json:
    kept = {name: value for name, value in call.query.items() if name not in ("addschema", "pageno")}
    query = {"pageno": str(page.number + step)} | kept | ({"stableId": page.stable_id} if page.stable_id else {})
    return {call.spell("href", "rdf:resource"): call.link(path, query)}


def _schema(source: Source, selection: Selection) -> Json:
    if source.is_lookup:
        return bare_object_schema(source.call, source.object.name, selection)
    return node_schema(source.call, source.structure, source.node, selection, inline=False)
