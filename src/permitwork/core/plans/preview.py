"""Shows staged changes to the agent."""

from collections.abc import Sequence
from typing import Any

from permitwork.core.call import Call
from permitwork.core.plans import guards
from permitwork.core.plans.diff import diff_of
from permitwork.core.plans.review import some_of, summarised
from permitwork.core.plans.steps import Step
from permitwork.core.records.text import shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, paged
from permitwork.core.system import Connector

_COLUMNS = ("op", "field", "before", "after", "count", "records")
_SHORT_PREVIEW_LINES = 12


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
    findings = review.findings
    text_limit, labels, most = (80, 3, _SHORT_PREVIEW_LINES) if offset is None else (600, 10, None)

    def cell(value: Value) -> Value:
        return shortened(value, text_limit) if isinstance(value, str) else value

    rows = [
        (line.op, line.field, cell(line.before), cell(line.after), len(records), some_of(records, labels))
        for line, records in diff_of(review.steps).items()
    ]
    facts = {"wsId": ws_id, "staged": findings.records} | facts
    facts |= given(
        connection=connector.connection.name not in ("default", "sandbox") and connector.connection.title,
        skipped=sum(map(len, findings.skipped.values())),
        skipped_because=summarised(findings.skipped),
        validation_warnings=summarised(findings.warnings),
        guard_violations=summarised(review.violations),
        cannot_undo=summarised(findings.cannot_undo),
    )
    limit = call.settings.max_result_chars
    rest = call.runtime.next_steps(connector.connection.system).preview_tool
    return paged(facts, Table(_COLUMNS, rows, "changes"), offset or 0, limit, rest, most)
