"""One object with its fields, parents, children and workflows."""

from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.records.text import displayed, shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.working_sets.access import Opened
from permitwork.systems.openpages.objects.reader import Found, Link
from permitwork.systems.openpages.objects.workflows import label_of
from permitwork.systems.openpages.query.presenting import currency_of, open_working_set
from permitwork.systems.openpages.schema.fields import ID, NAME, SEPARATOR
from permitwork.systems.openpages.tools.arguments import OneObject
from permitwork.systems.openpages.tools.common import asking

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

_MOST_LINKS = 50  # Of each role.


async def opened_in(call: Call, openpages: "OpenPages", ws_id: str | None) -> Opened | None:
    opened = await Opened.by_id(call, ws_id) if ws_id else None
    if opened and opened.connector is not openpages:
        raise Failure("wrong_working_set", "that working set is not of OpenPages", "give another wsId, or none")
    return opened


async def locate(openpages: "OpenPages", opened: Opened | None, text: str) -> Found:
    if opened is None:
        return await openpages.reader.find(text)
    ref = opened.ref_of(text) if text.strip().startswith("#") else text
    return await openpages.reader.find(ref, await openpages.catalogue.type(opened.working_set.subject))


async def view(call: Call, openpages: "OpenPages", args: OneObject) -> Result:
    kind, record = await locate(openpages, await opened_in(call, openpages, args.ws_id), args.rest_id)
    limit = call.settings.max_result_chars
    if args.field:
        own = kind.field_named(args.field)
        current = (await openpages.reader.by_refs(kind, [record.ref], [own.name])).get(record.ref, record)
        return _whole_text(str(displayed(own.kind, current.values.get(own.name)) or ""), args.offset, limit)
    asked = asking(f"SELECT * FROM [{kind.object}] WHERE [{ID}] = {record.ref}")
    answer = await openpages.answer(asked)
    ws_id, _ = await open_working_set(call, openpages, answer, asked)
    values = [(output.field, answer.shown(output.term, row)) for row in answer.rows for output in answer.outputs]
    links, cut = await _links(openpages, record.ref)
    workflows, said = await _workflows(openpages, kind.object, record.ref)
    facts = {"wsId": ws_id, "restId": "#1", "type": kind.object, "label": kind.entry.label, "id": record.ref}
    facts["link"] = f"{openpages.site.base_url}/app/jspview/react/grc/task-view/{record.ref}"
    facts |= given(currency=await currency_of(openpages.catalogue, answer))

    def build(text_limit: int) -> Result:
        filled = [(own, value) for own, value in values if own and value is not None and own.name != ID]
        rows = [
            (own.title, own.name if own.name != own.title else "", _cut(value, text_limit)) for own, value in filled
        ]
        is_cut = any(row[2] != value for row, (_, value) in zip(rows, filled, strict=True))
        notes = given(cut=cut, shortened=is_cut and "give field for a whole text")
        return Result(facts | said | notes, [Table(("field", "name", "value"), rows, "fields"), links, workflows])

    return build(largest_that_fits(limit // 6, build, limit))


def _cut(value: Value, limit: int) -> Value:
    return shortened(value, limit) if isinstance(value, str) else value


def _whole_text(text: str, offset: int, limit: int) -> Result:
    def build(length: int) -> Result:
        more = offset + length < len(text) and f"offset={offset + length}"
        return Result({"chars": len(text), "more": more, "text": text[offset : offset + length]})

    return build(largest_that_fits(max(len(text) - offset, 0), build, limit))


async def _links(openpages: "OpenPages", object_id: str) -> tuple[Table, str | None]:
    reader = openpages.reader
    links = await reader.links(object_id)
    shown = [link for role in ("parent", "child") for link in [one for one in links if one.role == role][:_MOST_LINKS]]
    primary = str((await reader.content(object_id) or {}).get("primary_parent_id"))
    by_type: dict[str, list[Link]] = {}
    for link in shown:
        type_id = link.type_id or (await reader.content(link.id) or {}).get("type_definition_id")
        if entry := await openpages.catalogue.entry_with_id(type_id):
            by_type.setdefault(entry.name, []).append(link)
    rows = []
    for name, own in by_type.items():
        kind = await openpages.catalogue.type(name)
        records = await reader.by_refs(kind, [link.id for link in own])
        for link in (link for link in own if link.id in records):
            role = "primary parent" if (link.role, link.id) == ("parent", primary) else link.role
            rows.append((role, kind.entry.label, link.id, records[link.id].values.get(NAME)))
    cut = f"{len(links) - len(shown)} more links: query them with a JOIN" if len(shown) < len(links) else None
    return Table(("link", "type", "id", "name"), rows, "links"), cut


async def _workflows(openpages: "OpenPages", type_name: str, object_id: str) -> tuple[Table, dict[str, Any]]:
    """An account may read objects and not workflows."""
    columns = ("workflow", "stage", "assignees", "actions")
    try:
        running = await openpages.workflows.on(type_name, object_id)
        definitions = await openpages.catalogue.workflows(type_name)
    except Failure as failure:
        return Table(columns, [], "workflows"), {"workflows_unknown": failure.problem}
    rows = [
        (one.workflow, one.stage, SEPARATOR.join(one.assignees), SEPARATOR.join(action.label for action in one.actions))
        for one in running
    ]
    idle = [label_of(one) for one in definitions if one.get("is_enabled", True)]
    return Table(columns, rows, "workflows"), given(
        can_start=[name for name in idle if all(name != one.workflow for one in running)]
    )
