"""Stages changes in a working set. A call stages all that it asks for, or nothing."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.lifecycle import release
from permitwork.core.plans.preview import preview
from permitwork.core.plans.steps import DRAFT_PREFIX, Change, Step, StepKey
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.text import displayed
from permitwork.core.records.values import same
from permitwork.core.results import Result, given
from permitwork.core.system import Connector
from permitwork.core.working_sets.access import Opened, new_working_set, numbered, owned
from permitwork.core.working_sets.edits import Edit, read_edit, wanted_for
from permitwork.core.working_sets.merging import deletion, merge, step_for
from permitwork.store.rows import WorkingSet

if TYPE_CHECKING:
    from permitwork.store.database import Transaction

Staged = dict[StepKey, Step]


async def restage(
    call: Call, working_set: WorkingSet, alter: Callable[[Staged, "Transaction"], None], *, is_new: bool = False
) -> list[Step]:
    """Alters the staged steps under the working set's lock, and withdraws any plan made from the old ones."""

    def work(tx: "Transaction") -> list[Step]:
        if is_new:
            tx.working_sets.add(working_set)
        release(tx, owned(tx, call, working_set.id))
        if working_set.query is None and tx.working_sets.count_staged(working_set.id) > call.settings.max_staged:
            remedy = "correct the file and import it again, or ws_discard all of it"
            raise Failure("too_many_records", "this import is too large to be changed record by record", remedy)
        documents = tx.working_sets.staged(working_set.id)
        staged = {step.key: step for step in map(Step.model_validate, documents)}
        alter(staged, tx)
        steps = [step for step in staged.values() if not step.is_empty]
        if len({step.counted_as for step in steps}) > call.settings.max_staged:
            raise too_many_records(call.settings.max_staged)
        tx.working_sets.amend_staged(working_set.id, documents, [step.as_json() for step in steps])
        tx.working_sets.update(working_set.id, touched_at=time.time())
        return steps

    return await call.store.write(work)


def too_many_records(limit: int) -> Failure:
    remedy = "narrow the filter and commit in parts, or raise MCP_MAX_STAGED"
    return Failure("too_many_records", f"a working set holds changes to at most {limit:,} records", remedy)


async def stage_steps(call: Call, connector: Connector, steps: Sequence[Step], into: WorkingSet | None = None) -> str:
    """Stages ready-made steps, in a new working set unless one is given. Returns its id."""
    working_set = into or new_working_set(call, connector, steps[0].subject)
    await restage(call, working_set, lambda staged, _: staged.update({s.key: s for s in steps}), is_new=into is None)
    return working_set.id


async def update(call: Call, ws_id: str, updates: Sequence[tuple[str, Mapping[str, Any]]]) -> Result:
    """`updates` pairs an agent's name for a record with the fields to set."""
    if len(updates) > call.settings.max_staged:
        raise too_many_records(call.settings.max_staged)
    opened = await Opened.by_id(call, ws_id)
    subject = opened.working_set.subject
    edits = []
    for rest_id, fields in updates:
        edit = await read_edit(opened.connector, subject, fields)
        edits += [(ref, edit) for ref in opened.refs_of(rest_id)]
        if len(edits) > call.settings.max_staged:
            raise too_many_records(call.settings.max_staged)
    return await _stage_edits(call, opened, edits)


async def stage_update(call: Call, connector: Connector, subject: str, ref: str, fields: Mapping[str, Any]) -> str:
    """Stages fields of one record in a new working set. Returns its id."""
    working_set = new_working_set(call, connector, subject)
    await call.store.note(lambda tx: tx.working_sets.add(working_set))
    await update(call, working_set.id, [(ref, fields)])
    return working_set.id


async def delete(call: Call, ws_id: str, rest_id: str) -> Result:
    opened = await Opened.by_id(call, ws_id)
    return await _stage_edits(call, opened, [(ref, Edit(action="delete")) for ref in opened.refs_of(rest_id)])


async def remove_child(call: Call, ws_id: str, rest_id: str, child: str, keys: Mapping[str, Any]) -> Result:
    """For `poline.pocost`, each key goes to the deepest row that owns a field of that name."""
    opened = await Opened.by_id(call, ws_id)
    names = tuple(child.split("."))
    root = await opened.connector.shape(opened.working_set.subject, [names])
    remaining, fields = dict(keys), dict[str, Any]()
    for depth in range(len(names), 0, -1):
        path, shape = root.descend(names[:depth])
        own = [name for name in remaining if depth == 1 or name.lower() in shape.fields.keys() - shape.inherited]
        row = {name: remaining.pop(name) for name in own} | fields | {"_action": "Change" if fields else "Delete"}
        fields = {path[-1]: [row]}
    return await update(call, ws_id, [(rest_id, fields)])


async def update_all(call: Call, ws_id: str, fields: Mapping[str, Any], where: str | None) -> Result:
    opened = await Opened.by_id(call, ws_id)
    connector, working_set = opened.connector, opened.working_set
    if working_set.query is None:
        raise Failure("no_query", "this working set was not made by a query", "query the records to change first")
    edit = await read_edit(connector, working_set.subject, fields)
    wanted = wanted_for(await connector.shape(working_set.subject), [edit])
    records = await connector.matching(working_set, where, wanted, call.settings.max_staged)
    edits = [(record.ref, edit) for record in records]
    return await _stage_edits(call, opened, edits, {record.ref: record for record in records})


async def create(
    call: Call, connector: Connector, subject: str, fields: Mapping[str, Any], ws_id: str | None
) -> Result:
    working_set = (await Opened.by_id(call, ws_id)).working_set if ws_id else new_working_set(call, connector, subject)
    if (working_set.subject, working_set.connection) != (subject, connector.connection.key):
        problem = f"that working set holds {working_set.subject} records"
        raise Failure("wrong_working_set", problem, "leave wsId out to start a new one")
    edit = await read_edit(connector, subject, fields)
    shape = await connector.shape(subject, edit.child_paths())
    facts: dict[str, Any] = {}

    def add_draft(staged: Staged, tx: "Transaction") -> None:
        rows = tx.working_sets.rows(working_set.id)
        number = len(rows) + 1
        draft = Step(subject=subject, op="create", ref=f"{DRAFT_PREFIX}{number}", label=f"new #{number}")
        merge(draft, shape, None, edit)
        staged[draft.key] = draft
        tx.working_sets.save_rows(working_set.id, numbered(rows, [Record(draft.ref, draft.label)], None))
        facts["restId"] = f"#{number}"

    steps = await restage(call, working_set, add_draft, is_new=ws_id is None)
    return await preview(call, connector, working_set.id, steps, facts)


async def update_draft(call: Call, ws_id: str, fields: Mapping[str, Any], rest_id: str | None) -> Result:
    if rest_id is None:
        staged = await call.store.read(lambda tx: tx.working_sets.staged(owned(tx, call, ws_id).id))
        drafts = [step.ref for step in map(Step.model_validate, staged) if step.op == "create"]
        if len(drafts) != 1:
            remedy = "name one with restId" if drafts else "stage a new record first"
            raise Failure("draft_not_found", f"the working set has {len(drafts)} drafts", remedy)
        rest_id = drafts[0]
    return await update(call, ws_id, [(rest_id, fields)])


async def discard(call: Call, ws_id: str, rest_id: str | None) -> Result:
    opened = await Opened.by_id(call, ws_id)

    def drop_all(tx: "Transaction") -> int:
        release(tx, owned(tx, call, ws_id))
        count = tx.working_sets.count_staged(opened.working_set.id)
        tx.working_sets.clear_staged(opened.working_set.id)
        return count

    if not rest_id:
        return Result({"wsId": ws_id, "discarded": await call.store.write(drop_all), "staged": 0})
    ref = opened.ref_of(rest_id)
    dropped: list[Step] = []

    def drop(staged: Staged, _: "Transaction") -> None:
        dropped.extend(staged.pop(key) for key, step in list(staged.items()) if step.ref == ref)
        if not dropped:
            problem = f"nothing is staged for {quoted(rest_id, 60)}"
            raise Failure("nothing_staged", problem, "give its row number, or leave restId out to discard all")

    kept = await restage(call, opened.working_set, drop)
    return Result({"wsId": ws_id, "discarded": len(dropped), "staged": len(kept)})


async def remove(call: Call, ws_id: str) -> Result:
    def work(tx: "Transaction") -> int:
        working_set = owned(tx, call, ws_id)
        release(tx, working_set)
        staged = tx.working_sets.count_staged(working_set.id)
        tx.working_sets.remove(working_set.id)
        return staged

    return Result({"wsId": ws_id, "removed": True} | given(discarded=await call.store.write(work)))


async def _stage_edits(
    call: Call, opened: Opened, edits: Sequence[tuple[str, Edit]], records: Mapping[str, Record] | None = None
) -> Result:
    connector, subject = opened.connector, opened.working_set.subject
    wanted = wanted_for(await connector.shape(subject), (edit for _, edit in edits))
    shape = await connector.shape(subject, wanted.children)
    if records is None:
        refs = dict.fromkeys(ref for ref, _ in edits if not ref.startswith(DRAFT_PREFIX))
        records = await connector.read(subject, refs, wanted)
    current, shown = records, {row.ref: row.record["values"] for row in opened.rows}
    unchanged: set[str] = set()

    def apply(staged: Staged, _: "Transaction") -> None:
        for ref, edit in edits:
            if ref.startswith(DRAFT_PREFIX):
                _edit_draft(staged, StepKey(subject, ref), shape, edit)
                continue
            if ref not in current:
                remedy = "query it, then give its row number, such as #1"
                raise Failure("record_not_found", f"{subject} has no record {quoted(ref.lstrip('?'), 60)}", remedy)
            record = current[ref]
            step = _edited(staged.get(StepKey(subject, record.ref)), subject, shape, record, edit)
            step.notes = _changed_since_shown(shape, record, shown.get(record.ref, {}), step)
            staged[step.key] = step
            if step.is_empty:
                unchanged.add(record.ref)

    steps = await restage(call, opened.working_set, apply)
    return await preview(call, connector, opened.working_set.id, steps, given(unchanged=len(unchanged)))


def _edit_draft(staged: Staged, key: StepKey, shape: Shape, edit: Edit) -> None:
    if key not in staged:
        raise Failure("draft_not_found", "that draft is no longer staged", "stage a new record first")
    if edit.action == "delete":
        del staged[key]
    else:
        merge(staged[key], shape, None, edit)


def _edited(earlier: Step | None, subject: str, shape: Shape, record: Record, edit: Edit) -> Step:
    if edit.action == "delete":
        return step_for(subject, shape, record, deletion(shape, record, shape.summary_fields))
    change = earlier or Change(op="update")
    merge(change, shape, record, edit)
    return step_for(subject, shape, record, change)


def _changed_since_shown(shape: Shape, record: Record, shown: Mapping[str, Any], step: Step) -> list[str]:
    return [
        f"{name} has changed since the agent read it"
        for name, change in step.fields.items()
        if name in shown and name in record.values and shape.fields[name].readable
        if not same(change.kind, shown[name], displayed(change.kind, record.values[name]))
    ]
