"""A plan in words for the person who decides. Whatever came from a record or an agent is quoted on one line."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from permitwork.core.errors import printable, quoted
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.diff import Line, diff_of
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.parts import plan_spans
from permitwork.core.plans.review import Findings, Remarks
from permitwork.core.plans.steps import Step
from permitwork.store.rows import Plan

_RECORDS_DESCRIBED = 10


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def headline(plan: Plan) -> str:
    findings = Findings.model_validate(plan.review)
    what = counted(findings.records, f"{'/'.join(findings.subjects)} record")
    place = plan.system if plan.connection_name in ("default", "sandbox") else f"{plan.system} {plan.connection_name}"
    asked = "read from" if findings.only_reads else f"change {what} in"
    return printable(f"{plan.caller}'s agent asks to {asked} {place} ({plan.address})")


def describe(plan: Plan, steps: Sequence[Step], *, brief: bool = False, part: int | None = None) -> str:
    """The whole diff, or with `brief` a summary that says it is one. A plan in parts is brief without `part`."""
    findings, count = Findings.model_validate(plan.review), len(plan_spans(plan))
    brief = brief or (count > 1 and part is None)
    diff = diff_of(steps)
    text_limit, labels, lines = (100, 3, 12) if brief else (None, None, None)
    parts = [f"{headline(plan)}.", ""]
    if count > 1:
        parts += ["The whole plan:", *(f"- {printable(kind)}: {n:,}" for kind, n in sorted(findings.overview.items()))]
        rest = f"`permitwork plans {plan.id} --part N` shows each"
        parts += ["", f"{'A summary of part' if brief else 'Part'} {part or 1} of {count} ({rest}):"]
    elif brief:
        operations = Counter(step.action or step.op for step in steps)
        parts.append(f"Summary ({', '.join(f'{n:,} {printable(op)}' for op, n in operations.items())}):")
    about = {step.label: step.about for step in steps}
    for records, run in groupby(list(diff.items())[:lines], lambda item: list(dict.fromkeys(item[1]))):
        parts += [f"- {_line(line, text_limit)}" for line, _ in run]
        if len(records) <= _RECORDS_DESCRIBED and not brief:
            parts += [
                f"    on {quoted(label)} {quoted(about[label], 70) if about[label] else ''}".rstrip()
                for label in records
            ]
        else:
            parts.append(f"    on {_records(records, labels)}")
    if lines and len(diff) > lines:
        parts.append(f"- and {counted(len(diff) - lines, 'more change')}")
    parts += _section("Cannot be undone", findings.cannot_undo, labels, lines)
    parts += _section("Warnings", findings.warnings, labels, lines)
    parts += _section("Skipped", findings.skipped, labels, lines)
    return "\n".join(parts)


def describe_pause(plan: Plan, outcomes: Sequence[Outcome]) -> str:
    asked: Remarks = {}
    for outcome in outcomes:
        for question in outcome.journal.questions:
            asked.setdefault(quoted(question.text), []).append(outcome.label)
    parts = [f"{headline(plan)}. It was approved, and is paused.", *_section(f"{plan.system} asks", asked, 10, None)]
    return "\n".join([*parts, "", "Answer to go on; decline to stop here."])


def describe_outcome(view: PlanView) -> str:
    plan, counts = view.plan, ", ".join(f"{count:,} {state}" for state, count in view.counts.items())
    lines = [f"{plan.id} is {plan.state}" + (f": {counts}." if plan.lease_owner else ".")]
    if plan.decided_by:
        lines.append(printable(f"Decided by {plan.decided_by} ({plan.decided_how})."))
    if plan.reason:
        lines.append(f"Reason: {quoted(plan.reason)}")
    noted = (outcome for outcome in view.noteworthy if outcome.journal.detail)
    lines += [printable(f"- {one.label}: {one.state}, {one.journal.detail}") for one in noted]
    return "\n".join(lines + ([f"- and {view.unlisted:,} more"] if view.unlisted else []))


def _line(line: Line, limit: int | None) -> str:
    before, after = ("empty" if value is None else quoted(value, limit) for value in (line.before, line.after))
    start = printable(line.op if line.op.endswith(f" {line.field}") else f"{line.op} {line.field}".strip())
    if line.before is None and line.after is None:
        return start
    if line.op in ("create", "delete"):
        return f"{start}: {after if line.op == 'create' else before}"
    return f"{start}: {before} → {after}"


def _records(labels: list[str], most: int | None) -> str:
    distinct = list(dict.fromkeys(labels))
    named = ", ".join(quoted(label) for label in distinct[:most])
    rest = f" and {len(distinct) - most:,} more" if most and len(distinct) > most else ""
    return (f"{counted(len(distinct), 'record')}: " if len(distinct) > 1 else "") + named + rest


def _section(title: str, remarks: Remarks, labels: int | None, lines: int | None) -> list[str]:
    listed = [f"- {printable(text)} ({_records(records, labels)})" for text, records in list(remarks.items())[:lines]]
    more = [f"- and {len(remarks) - lines:,} more"] if lines and len(remarks) > lines else []
    return ["", f"{title}:", *listed, *more] if remarks else []
