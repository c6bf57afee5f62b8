"""Looks over staged steps before anyone is asked: at the preview, and again at the commit."""

import asyncio
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pydantic import Field

from permitwork.core.errors import Failure, printable
from permitwork.core.plans.steps import Document, Step
from permitwork.core.records.shapes import Shape

if TYPE_CHECKING:
    from permitwork.core.system import Connector, Guard

log = logging.getLogger(__name__)

_COPIED_AT_ONCE = 200

Remarks = dict[str, list[str]]  # What is said, and the labels of the records that it is said of.


class Findings(Document):
    """What an approver should know besides the diff."""

    warnings: Remarks = Field(default_factory=dict)
    cannot_undo: Remarks = Field(default_factory=dict)
    skipped: Remarks = Field(default_factory=dict)
    records: int = 0
    subjects: list[str] = Field(default_factory=list)
    title: str = ""  # What is asked for, where a count of records would not say it.
    undoes: str = ""  # The plan of which every step is an inverse.
    titles: dict[str, str] = Field(default_factory=dict)  # What people call a subject or field, if not by its name.
    part_size: int | None = None  # For a plan that is kept in parts, which has one step for each record.
    overview: dict[str, int] = Field(default_factory=dict)  # Of such a plan: records by `op subject` and by field.
    audited: bool = True
    only_reads: bool = False
    second_person: list[str] = Field(default_factory=list)  # The rules that demand one.
    roles: list[str] = Field(default_factory=list)  # The approver must hold them all.
    barred: list[str] = Field(default_factory=list)  # Who cannot approve.

    def bars(self, approver: str, roles: Collection[str]) -> str | None:
        """Why this person cannot approve the plan, if so."""
        if approver in self.barred:
            rules = ", ".join(self.second_person)
            return f"policy ({rules}) demands a second person" if rules else "a machine cannot approve its own plan"
        lacking = [role for role in self.roles if role not in roles]
        return f"policy demands an approver with the role {', '.join(lacking)}" if lacking else None


@dataclass
class Review:
    steps: list[Step]
    shapes: dict[str, Shape] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    violations: Remarks = field(default_factory=dict)

    def warn(self, text: str, step: Step) -> None:
        self.findings.warnings.setdefault(text, []).append(step.label)

    def block(self, text: str, step: Step | None = None) -> None:
        self.violations.setdefault(text, []).extend([step.label] if step else [])

    def absorb(self, part: "Review") -> None:
        """Takes in all of one part's review but its steps."""
        findings, theirs = self.findings, part.findings
        findings.undoes = theirs.undoes if not findings.records or findings.undoes == theirs.undoes else ""
        findings.records += theirs.records
        findings.subjects = list(dict.fromkeys([*findings.subjects, *theirs.subjects]))
        findings.audited = theirs.audited
        findings.titles |= theirs.titles
        for remarks, more in (
            (self.violations, part.violations),
            (findings.warnings, theirs.warnings),
            (findings.cannot_undo, theirs.cannot_undo),
            (findings.skipped, theirs.skipped),
        ):
            for text, labels in more.items():
                remarks.setdefault(text, []).extend(labels)
        overview = Counter(findings.overview)
        for step in part.steps:
            kind = f"{step.op} {step.subject}"
            overview.update([kind, *(f"{kind}.{name}" for name in step.fields if step.op != "delete")])
        findings.overview = dict(overview)


async def review_steps(connector: "Connector", staged: Sequence[Step], guards: Sequence["Guard"]) -> Review:
    """Guards repair copies, so what is staged stays as the agent left it."""
    steps = []
    for start in range(0, len(staged), _COPIED_AT_ONCE):
        part = staged[start : start + _COPIED_AT_ONCE]
        steps += [Step.model_validate(step.as_json()) for step in part if not step.skipped]
        await asyncio.sleep(0)  # Other calls go on meanwhile.
    review = Review(sorted(steps, key=lambda step: step.op == "action"))  # An action may lock its record.
    findings = review.findings
    findings.subjects = list(dict.fromkeys(step.subject for step in steps))
    findings.records = len({step.counted_as for step in steps})
    findings.undoes = steps[0].undoes if len({step.undoes for step in steps}) == 1 else ""
    findings.only_reads = bool(steps) and all(step.only_reads for step in steps)
    findings.audited = connector.settings.audit_enabled
    for subject in findings.subjects:
        children = {path for step in steps if step.subject == subject for path, _ in step.walk() if path}
        review.shapes[subject] = await connector.shape(subject, children)
    for guard in guards:
        await _run_guard(guard, connector, review)
        await asyncio.sleep(0)
    for step in staged:
        if step.skipped:
            findings.skipped.setdefault(step.skipped, []).append(step.label)
    for step in review.steps:
        if step.irreversible:
            findings.cannot_undo.setdefault(step.irreversible, []).append(step.label)
        for path, change in step.walk():
            if change.op == "create" and (shape := review.shapes[step.subject].descend(path)[1]).is_ledger:
                findings.cannot_undo.setdefault(posting(shape), []).append(step.label)
    return review


def posting(shape: Shape) -> str:
    return f"a {shape.object} row is a posting, which only another posting can correct"


async def _run_guard(guard: "Guard", connector: "Connector", review: Review) -> None:
    try:
        await guard(connector, review)
    except Exception as error:
        if not isinstance(error, Failure):
            log.exception("the guard %s failed", guard.__name__)
        cause = error if isinstance(error, Failure) else type(error).__name__
        review.block(f"the guard {guard.__name__} could not decide ({cause})")


def summarised(remarks: Remarks, most: int = 10) -> list[str]:
    lines = [text + (f" [{some_of(labels)}]" if labels else "") for text, labels in list(remarks.items())[:most]]
    return lines + ([f"and {len(remarks) - most} more"] if len(remarks) > most else [])


def some_of(labels: Iterable[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(labels))
    named = ", ".join(printable(label[:80]) for label in distinct[:most])
    return named + (f" +{len(distinct) - most}" if len(distinct) > most else "")
