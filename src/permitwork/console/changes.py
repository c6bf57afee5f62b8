"""Arranges a plan's diff for reading: what is the same on several records is shown once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from permitwork.core.plans.diff import Line, diff_of, lines_of
from permitwork.core.plans.steps import Step
from permitwork.core.plans.wording import counted
from permitwork.core.records.values import Value


class Group(NamedTuple):
    """Each of these lines applies to each of these records."""

    subject: str
    op: str
    lines: Sequence[Line]
    records: list[str]
    number: int = 0
    about: str = ""  # Of its record, if it has only one.

    def mentions(self, text: str, titles: Mapping[str, str]) -> bool:
        in_lines = (part for line in self.lines for part in (*line, titles.get(line.field)))
        parts = (self.op, *self.records, *in_lines)
        return any(text.casefold() in str(part).casefold() for part in parts if part is not None)


@dataclass
class Total:
    """One kind of change across the whole plan, so that nothing on a late page comes as a surprise."""

    op: str
    name: str
    records: set[tuple[str, str]] = field(default_factory=set)
    values: set[Value] = field(default_factory=set)


def groups_of(steps: Sequence[Step]) -> list[Group]:
    """Deletions first, then updates from the widest down, then the rest in the order in which they run."""
    steps = list(_distinctly_labelled(steps))
    updates = _field_groups([step for step in steps if step.op == "update"])
    groups = [
        *_whole_groups([step for step in steps if step.op == "delete"]),
        *sorted(updates, key=lambda group: -len(group.records)),
        *_whole_groups([step for step in steps if step.op in ("create", "action")]),
    ]
    abouts = {(step.subject, step.label): step.about for step in steps}
    return [
        group._replace(number=number, about=abouts[group.subject, group.records[0]] if len(group.records) == 1 else "")
        for number, group in enumerate(groups)
    ]


def _field_groups(updates: Sequence[Step]) -> Iterator[Group]:
    by_subject: dict[str, list[Step]] = {}
    for step in updates:
        by_subject.setdefault(step.subject, []).append(step)
    for subject, steps in by_subject.items():
        by_records: dict[tuple[str, ...], list[Line]] = {}
        for line, records in diff_of(steps).items():
            by_records.setdefault(tuple(records), []).append(line)
        yield from (Group(subject, "update", lines, list(records)) for records, lines in by_records.items())


def _whole_groups(steps: Sequence[Step]) -> Iterator[Group]:
    """A new record, a deletion or an action makes sense only in one piece."""
    alike: dict[tuple[str, str, tuple[Line, ...]], list[str]] = {}
    for step in steps:
        alike.setdefault((step.subject, step.action or step.op, tuple(lines_of(step))), []).append(step.label)
    return (Group(*key, records) for key, records in alike.items())


def _distinctly_labelled(steps: Sequence[Step]) -> Iterator[Step]:
    """Two records with one label must not be read as one."""
    refs_by_label: dict[tuple[str, str], dict[str, int]] = {}
    for step in steps:
        refs = refs_by_label.setdefault((step.subject, step.label), {})
        nth = refs.setdefault(step.ref, len(refs) + 1)
        yield step if nth == 1 else step.model_copy(update={"label": f"{step.label} ({nth})"})


def totals_of(groups: Sequence[Group]) -> list[Total]:
    totals: dict[tuple[str, str], Total] = {}
    for group in groups:
        records = {(group.subject, record) for record in group.records}
        for line in group.lines:
            name = kind_of(group, line)
            total = totals.setdefault((line.op, name), Total(line.op, name))
            total.records |= records
            total.values.add(line.after)
    return list(totals.values())


def kind_of(group: Group, line: Line) -> str:
    """The field, without the child row's own name. What a deleted record held is not a change of its own."""
    if group.op == "delete":
        return ""
    child, in_row, rest = line.field.partition("[")
    return child + rest.rpartition("]")[2] if in_row and line.op != "delete" else child


def title_of_overview(overview: Mapping[str, int]) -> str:
    """For a plan in parts, whose steps are not all at hand."""
    kinds = ((kind.split(" ", 1), count) for kind, count in overview.items() if "." not in kind)
    return ", ".join(f"{op} {counted(count, f'{subject} record')}" for (op, subject), count in kinds)
