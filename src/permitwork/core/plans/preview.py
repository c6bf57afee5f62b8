"""Shows staged changes to the agent."""

from collections.abc import Sequence
from typing import Any

from permitwork.core.call import Call
from permitwork.core.plans import guards
from permitwork.core.plans.diff import Diff, Line, diff_of
from permitwork.core.plans.parts import staged_spans
from permitwork.core.plans.review import Review, some_of, summarised
from permitwork.core.plans.steps import Step
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, paged
from permitwork.core.system import Connector
from permitwork.store.rows import WorkingSet

_COLUMNS = ("op", "field", "before", "after", "count", "records")
_SHORT_PREVIEW_LINES = 12
_OFFSET_OF_A_PART = 1_000_000


async def preview(
    call: Call,
    connector: Connector,
    ws_id: str,
    steps: Sequence[Step],
    facts: dict[str, Any],
    offset: int | None = None,
) -> Result:
    """A short preview, or the full one from `offset` on."""
    review = await guards.review(connector, steps)
    findings, diff = review.findings, diff_of(review.steps)
    text_limit, labels, most = (80, 3, _SHORT_PREVIEW_LINES) if offset is None else (600, 10, None)

    def cell(value: Value) -> Value:
        return shortened(value, text_limit) if isinstance(value, str) else value

    rows = [
        (line.op, line.field, cell(line.before), cell(line.after), len(records), some_of(records, labels))
        for line, records in (_removed_rows_folded(diff) if offset is None else diff).items()
    ]
    facts = {"wsId": ws_id, "staged": findings.records} | facts
    facts |= given(
        connection=connector.connection.name not in ("default", "sandbox") and connector.connection.title,
        skipped=sum(map(len, findings.skipped.values())),
        skipped_because=summarised(findings.skipped),
        **remarks_of(review),
    )
    limit = call.settings.max_result_chars
    rest = call.runtime.next_steps(connector.connection.system).preview_tool
    return paged(facts, Table(_COLUMNS, rows, "changes"), offset or 0, limit, rest, most)


def _removed_rows_folded(diff: Diff) -> Diff:
    """A line for each child row that goes, so that its values do not crowd out the other changes."""
    folded: dict[Line, dict[str, None]] = {}
    for line, records in diff.items():
        row, found, _ = line.field.rpartition("].")
        shown = Line(line.op, f"{row}]", None, None) if found and line.op == "delete" else line
        folded.setdefault(shown, {}).update(dict.fromkeys(records))
    return {line: diff.get(line) or list(records) for line, records in folded.items()}


async def preview_staged(
    call: Call, connector: Connector, working_set: WorkingSet, facts: dict[str, Any], offset: int | None
) -> Result:
    """In a working set of several parts, the millions of `offset` say which part."""
    spans = await call.store.read(lambda tx: staged_spans(tx, working_set))
    part = min((offset or 0) // _OFFSET_OF_A_PART, len(spans) - 1)
    staged = await call.store.read(lambda tx: tx.working_sets.staged(working_set.id, spans[part]))
    steps, base = [Step.model_validate(step) for step in staged], part * _OFFSET_OF_A_PART
    if len(spans) == 1:
        return await preview(call, connector, working_set.id, steps, facts, offset)
    facts = facts | {"staged": spans[-1].stop, "part": f"{part + 1} of {len(spans)}"}
    result = await preview(call, connector, working_set.id, steps, facts, offset and offset - base)
    rest = call.runtime.next_steps(connector.connection.system).preview_tool
    if "more" in result.facts:
        result.facts["more"] = f"{rest} offset={(offset or 0) + len(result.tables[0].rows)}"
    elif part + 1 < len(spans):
        result.facts["more"] = f"{rest} offset={base + _OFFSET_OF_A_PART}"
    return result


def remarks_of(review: Review) -> dict[str, list[str]]:
    return given(
        validation_warnings=summarised(review.findings.warnings),
        guard_violations=summarised(review.violations),
        cannot_undo=summarised(review.findings.cannot_undo),
    )
