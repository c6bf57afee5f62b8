"""The diff that a person approves, with identical changes grouped. Every channel shows these same lines."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest
from typing import Any, NamedTuple

from permitwork.core.plans.steps import Change, FieldChange, Step
from permitwork.core.records.values import Kind, Value
from permitwork.core.results import compact_json

_LINE_END = re.compile(r"(?<=\n)(?=.)", re.DOTALL)
_XML_LINE_END = re.compile(r"(?<=\n)(?=.)|(?<=>)(?=<)", re.DOTALL)  # XML may be stored on one line.
_FEWEST_LINES_SPLIT = 8
_MOST_LINES_MATCHED = 2000  # Matching is quadratic. Beyond this, the whole differing stretch is shown.


class Line(NamedTuple):
    op: str  # An operation, or an action's name.
    field: str  # `description`, or `assetmeter[RUNHOURS].active` in a child row; `+1` is the first added row.
    before: Value
    after: Value

    @property
    def is_input(self) -> bool:
        return False


class Input(Line):
    """What a step is given, in `after`. It has no before, and is never shown as a change."""

    @property
    def is_input(self) -> bool:
        return True


Diff = dict[Line, list[str]]  # Each line, with the labels of the records that it applies to.


def diff_of(steps: Iterable[Step]) -> Diff:
    diff: Diff = {}
    for step in steps:
        for line in lines_of(step):
            diff.setdefault(line, []).append(step.label)
    return diff


def lines_of(step: Step) -> Iterator[Line]:
    yield from changes_of(step)
    for name, value in inputs_of(step).items():
        yield Input(
            step.action or step.op, name, None, compact_json(value) if isinstance(value, dict | list) else value
        )


def changes_of(step: Step) -> Iterator[Line]:
    return _lines(step, step.action or step.op, "")


def inputs_of(step: Step) -> dict[str, Any]:
    """Without those that are shown as the change of a field."""
    return {name: value for name, value in step.arguments.items() if name not in step.fields}


def _split(text: str) -> list[str]:
    return (_XML_LINE_END if text.lstrip().startswith("<") else _LINE_END).split(text)


def _shared_lines(old: list[str], new: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))))


def _field_lines(op: str, name: str, field: FieldChange) -> Iterator[Line]:
    """Long plain text, such as a script or XML, shows the lines that differ: `source[12]` is its twelfth."""
    is_plain = field.kind is Kind.TEXT and op != "delete"
    old, new = (_split(str(text)) if is_plain and text else [] for text in (field.before, field.after))
    if old == new or max(len(old), len(new)) < _FEWEST_LINES_SPLIT:
        yield Line(op, name, field.before, field.after)
        return
    head = _shared_lines(old, new)
    tail = _shared_lines(old[head:][::-1], new[head:][::-1])
    old, new = ([line.removesuffix("\n") for line in lines[head : len(lines) - tail]] for lines in (old, new))
    stretches = [(0, len(old), 0, len(new))]
    if old != new and max(len(old), len(new)) <= _MOST_LINES_MATCHED:
        stretches = [code[1:] for code in SequenceMatcher(None, old, new).get_opcodes() if code[0] != "equal"]
    for old_start, old_end, new_start, new_end in stretches:
        pairs = zip_longest(old[old_start:old_end], new[new_start:new_end])
        for number, (before, after) in enumerate(pairs, head + new_start + 1):
            yield Line(op, f"{name}[{number}]", before, after)


def _lines(change: Change, op: str, prefix: str) -> Iterator[Line]:
    for name, field in change.fields.items():
        yield from _field_lines(op, prefix + name, field)
    if not change.fields and change.op != "update" and not getattr(change, "arguments", None):
        yield Line(op, prefix.rstrip("."), None, None)
    for name, rows in change.children.items():
        added = 0
        for row in rows:
            added += row.op == "create"
            yield from _lines(row, row.op, f"{prefix}{name}[{f'+{added}' if row.op == 'create' else row.label}].")
