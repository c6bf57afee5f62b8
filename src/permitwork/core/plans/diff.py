"""The diff that a person approves, with identical changes grouped. Every channel shows these same lines."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from permitwork.core.plans.steps import Change, Step
from permitwork.core.records.values import Value
from permitwork.core.results import compact_json


class Line(NamedTuple):
    op: str  # An operation, or an action's name.
    field: str  # `description`, or `assetmeter[RUNHOURS].active` in a child row; `+1` is the first added row.
    before: Value
    after: Value


Diff = dict[Line, list[str]]  # Each line, with the labels of the records that it applies to.


def diff_of(steps: Iterable[Step]) -> Diff:
    diff: Diff = {}
    for step in steps:
        for line in lines_of(step):
            diff.setdefault(line, []).append(step.label)
    return diff


def lines_of(step: Step) -> Iterator[Line]:
    op = step.action or step.op
    yield from _lines(step, op, "")
    for name, value in step.arguments.items():
        if name not in step.fields:
            yield Line(op, name, None, compact_json(value) if isinstance(value, dict | list) else value)


def _lines(change: Change, op: str, prefix: str) -> Iterator[Line]:
    for name, field in change.fields.items():
        yield Line(op, prefix + name, field.before, field.after)
    if not change.fields and change.op != "update" and not getattr(change, "arguments", None):
        yield Line(op, prefix.rstrip("."), None, None)
    for name, rows in change.children.items():
        added = 0
        for row in rows:
            added += row.op == "create"
            yield from _lines(row, row.op, f"{prefix}{name}[{f'+{added}' if row.op == 'create' else row.label}].")
