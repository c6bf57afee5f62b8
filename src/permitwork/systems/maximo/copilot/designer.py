"""Shows an application's controls, and stages edits to them as a change of its one MAXPRESENTATION row."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.preview import preview
from permitwork.core.plans.steps import Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, paged
from permitwork.core.system import Wanted
from permitwork.core.working_sets.edits import Edit
from permitwork.core.working_sets.merging import merge, step_for
from permitwork.core.working_sets.staging import stage_steps
from permitwork.systems.maximo.actions.finding import records_with
from permitwork.systems.maximo.actions.staging import opened_in, staged_in
from permitwork.systems.maximo.copilot.presentation import Presentation
from permitwork.systems.maximo.query.selection import Selection

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo
    from permitwork.systems.maximo.tools.copilot import AppEdit, ControlEdit

_STRUCTURE, _CHILD, _FIELD = "DMMAXAPPS", "maxpresentation", "presentation"


async def design(call: Call, maximo: "Maximo", args: "AppEdit") -> Result:
    """Edits go on from whatever the working set holds for that application."""
    record = await _application(maximo, args.app)
    into = (await opened_in(call, maximo, args.ws_id, _STRUCTURE)).working_set if args.ws_id else None
    staged = await staged_in(call, into.id) if into else []
    change: Change = next((step for step in staged if step.key[1:3] == (record.ref, None)), None) or Change(op="update")
    presentation = Presentation(_staged_xml(change) or str(record.children[_CHILD][0].values.get(_FIELD) or ""))
    if not args.ops:
        return _shown(call, presentation, args)
    shape = await maximo.shape(_STRUCTURE, [(_CHILD,)])
    edited = await asyncio.to_thread(_edited, presentation, args.ops)  # Each edit reads the whole XML again.
    row = Edit(values=record.children[_CHILD][0].keys | {_FIELD: edited.xml}, action="change")
    merge(change, shape, record, Edit(children={_CHILD: [row]}))
    step: Step = step_for(_STRUCTURE, shape, record, change)
    ws_id = await stage_steps(call, maximo, [step], into)
    facts = {"next": "ws_commit, then maximo_reload_cache type=presentation"}
    return await preview(call, maximo, ws_id, await staged_in(call, ws_id), facts, offset=0)


async def _application(maximo: "Maximo", app: str) -> Record:
    selection = await Selection.of(maximo.dictionary, _STRUCTURE, Wanted(children={(_CHILD,)}))
    found = await records_with(maximo, selection, {"app": [app.strip().upper()]})
    if not found:
        raise Failure("record_not_found", f"there is no application {quoted(app, 40)}", f"query {_STRUCTURE}")
    if (rows := len(found[0].children[_CHILD])) != 1:
        problem = f"{found[0].label} has {rows} MAXPRESENTATION rows, not one"
        raise Failure("child_not_matched", problem, "an administrator must put that right in Application Designer")
    return found[0]


def _staged_xml(change: Change) -> str | None:
    return next(
        (str(row.fields[_FIELD].after) for row in change.children.get(_CHILD, ()) if _FIELD in row.fields), None
    )


def _edited(presentation: Presentation, edits: Sequence["ControlEdit"]) -> Presentation:
    for edit in edits:
        control = presentation.control(edit.control_id)
        if edit.op == "remove":
            presentation = presentation.removed(control)
        elif edit.op == "replace":
            presentation = presentation.replaced(control, edit.xml)
        else:
            presentation = presentation.inserted(control, edit.position, edit.xml)
    return presentation


def _shown(call: Call, presentation: Presentation, args: "AppEdit") -> Result:
    limit, wanted = call.settings.max_result_chars, (args.find or "").lower()
    if any(control.id == args.find for control in presentation.controls):
        return Result({"xml": shortened(presentation.text_of(presentation.control(args.find or "")), limit // 2)})
    rows = [
        (one.id, one.tag, one.parent.id if one.parent else None, *map(one.attributes.get, ("dataattribute", "label")))
        for one in presentation.controls
        if any(wanted in text.lower() for text in (one.tag, *one.attributes.values()))
    ]
    table = Table(("id", "tag", "parent", "dataattribute", "label"), rows, "controls")
    return paged({"total": len(rows)}, table, args.offset, limit, "maximo_appdesigner_edit")
