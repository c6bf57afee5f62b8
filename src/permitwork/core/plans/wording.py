"""A plan in words for the person who decides. Whatever came from a record or an agent is quoted on one line."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from permitwork.core.errors import printable, quoted
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.diff import Line, changes_of, diff_of, inputs_of
from permitwork.core.plans.outcomes import Outcome
from permitwork.core.plans.parts import plan_spans
from permitwork.core.plans.review import Findings, Remarks
from permitwork.core.plans.steps import Step
from permitwork.store.rows import Plan

_RECORDS_DESCRIBED = 10
_ACTIONS_NAMED = 3


class _Limits(NamedTuple):
    """The most that a summary shows. None is no limit."""

    text: int | None = None
    labels: int | None = None
    lines: int | None = None
    whole_steps: int | None = None


_BRIEF = _Limits(text=100, labels=3, lines=12, whole_steps=3)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def title_of(steps: Sequence[Step]) -> str:
    """Such as `delete 1 record, change status on 3 records` or `run SQL`."""
    records = Counter(op for op, _ in {(step.op, step.record_key) for step in steps if step.op != "action"})
    parts = [f"{op} {counted(records[op], 'record')}" for op in ("delete", "create", "update") if records[op]]
    by_action: dict[str, list[Step]] = {}
    for step in steps:
        if step.op == "action":
            by_action.setdefault(step.action or step.op, []).append(step)
    parts += [_action_title(name, alike) for name, alike in list(by_action.items())[:_ACTIONS_NAMED]]
    if len(by_action) > _ACTIONS_NAMED:
        parts.append(f"and {counted(len(by_action) - _ACTIONS_NAMED, 'other kind')} of action")
    return printable(", ".join(parts))


def _action_title(name: str, steps: Sequence[Step]) -> str:
    phrase = name if " " in name else f"run the action {name}"  # One word is an identifier, such as task.add.
    if not any(map(_has_no_record, steps)):
        return f"{phrase} on {counted(len({step.record_key for step in steps}), 'record')}"
    return phrase if len(steps) == 1 else f"{phrase} ({len(steps):,} times)"


def _has_no_record(step: Step) -> bool:
    return step.op == "action" and not step.ref


def title_without_records(steps: Sequence[Step]) -> str:
    """Empty unless an action concerns no record."""
    return title_of(steps) if any(map(_has_no_record, steps)) else ""


def asker(caller: str) -> str:
    kind, _, name = caller.partition(":")
    return f"machine client {name}" if kind == "client" and name else f"{caller.removeprefix('oidc:')}'s agent"


def headline(plan: Plan) -> str:
    findings = Findings.model_validate(plan.review)
    if findings.title:
        asked = f"{findings.title} in"
    elif findings.only_reads:
        asked = "read from"
    else:
        subjects = "/".join(findings.titles.get(name, name) for name in findings.subjects)
        asked = f"change {counted(findings.records, f'{subjects} record')} in"
    place = plan.system if plan.connection_name in ("default", "sandbox") else f"{plan.system} {plan.connection_name}"
    purpose = f", to undo {findings.undoes}" if findings.undoes else ""
    return printable(f"{asker(plan.caller)} asks to {asked} {place} ({plan.address}){purpose}")


def describe(plan: Plan, steps: Sequence[Step], *, brief: bool = False, part: int | None = None) -> str:
    """The whole diff, or with `brief` a summary that says it is one. A plan in parts is brief without `part`."""
    findings, count = Findings.model_validate(plan.review), len(plan_spans(plan))
    brief = brief or (count > 1 and part is None)
    limits = _BRIEF if brief else _Limits()
    parts = [f"{headline(plan)}.", ""]
    if count > 1:
        parts += ["The whole plan:", *(f"- {printable(kind)}: {n:,}" for kind, n in sorted(findings.overview.items()))]
        rest = f"`permitwork plans {plan.id} --part N` shows each"
        parts += ["", f"{'A summary of part' if brief else 'Part'} {part or 1} of {count} ({rest}):"]
    elif brief:
        operations = Counter(step.action or step.op for step in steps)
        parts.append(f"Summary ({', '.join(f'{n:,} {printable(op)}' for op, n in operations.items())}):")
    parts += _whole_steps([step for step in steps if step.op == "delete"], "more deletion", findings.titles, limits)
    parts += _record_changes([step for step in steps if step.op in ("create", "update")], findings.titles, limits)
    parts += _whole_steps([step for step in steps if step.op == "action"], "more action", findings.titles, limits)
    is_lone = len(steps) == 1 and _has_no_record(steps[0])  # Then a remark can only be about that action.
    parts += _section("Cannot be undone", findings.cannot_undo, limits, named=not is_lone)
    parts += _section("Warnings", findings.warnings, limits, named=not is_lone)
    parts += _section("Skipped", findings.skipped, limits)
    return "\n".join(parts)


def describe_pause(plan: Plan, outcomes: Sequence[Outcome]) -> str:
    asked: Remarks = {}
    for outcome in outcomes:
        for question in outcome.journal.questions:
            asked.setdefault(quoted(question.text), []).append(outcome.label)
    start = f"{headline(plan)}. It was approved, and is paused."
    questions = _section(f"{plan.system} asks", asked, _Limits(labels=_RECORDS_DESCRIBED))
    return "\n".join([start, *questions, "", "Answer to go on; decline to stop here."])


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


def _record_changes(steps: Sequence[Step], titles: Mapping[str, str], limits: _Limits) -> list[str]:
    """Each change once, with the records that it applies to."""
    diff, about = diff_of(steps), {step.label: step.about for step in steps}
    parts = []
    for labels, run in groupby(list(diff.items())[: limits.lines], lambda item: list(dict.fromkeys(item[1]))):
        parts += [f"- {_line(line, titles, limits.text)}" for line, _ in run]
        parts += [f"    on {place}" for place in _places(labels, about, limits)]
    return parts + _rest("-", len(diff), limits.lines, "more change")


def _whole_steps(steps: Sequence[Step], noun: str, titles: Mapping[str, str], limits: _Limits) -> list[str]:
    """An action or a deletion makes sense only in one piece: what it is done to, its effects and its inputs."""
    alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for step in steps:
        name = step.action or step.op
        effects = [_line(line, titles, limits.text, under=name) for line in changes_of(step)]
        inputs = [text for key, value in inputs_of(step).items() for text in _input(key, value, limits.text)]
        alike.setdefault((name, tuple(filter(None, effects + inputs))), []).append(step.label)
    about, parts = {step.label: step.about for step in steps}, []
    for (name, details), labels in list(alike.items())[: limits.whole_steps]:
        places, lead = _places(labels, about, limits), name if name == "delete" else f"{name} on"
        if len(places) > 1:
            heading, below = f"{lead} {counted(len(places), 'record')}", [f"on {place}" for place in places]
        else:
            heading, below = name if labels == [name] else f"{lead} {places[0]}", []
        parts += [f"- {printable(heading)}", *(f"    {text}" for text in (*details[: limits.lines], *below))]
        parts += _rest("   ", len(details), limits.lines, "more line")
    shown = sum(map(len, list(alike.values())[: limits.whole_steps]))
    return parts + _rest("-", len(steps), shown, noun)


def _line(line: Line, titles: Mapping[str, str], limit: int | None, under: str = "") -> str:
    """`under` is the operation that a heading has named already."""
    before, after = ("empty" if value is None else quoted(value, limit) for value in (line.before, line.after))
    if line.is_input:
        return f"with {printable(line.field)}: {after}"
    field = titles.get(line.field, line.field)
    start = printable(field if line.op == under else f"{line.op} {field}".strip())
    if line.before is None and line.after is None:
        return start
    if line.op in ("create", "delete"):
        return f"{start}: {after if line.op == 'create' else before}"
    if line.field.endswith("]") and None in (line.before, line.after):  # A line of a long text comes or goes.
        return f"{start}: {f'+ {after}' if line.before is None else f'- {before}'}"
    return f"{start}: {before} → {after}"


def _input(name: str, value: Any, limit: int | None) -> list[str]:
    """A list of objects takes a line for each."""
    if isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
        return [text for number, one in enumerate(value, 1) for text in _input(f"{name}[{number}]", one, limit)]
    text = quoted(value, limit)
    is_long = limit and not isinstance(value, str) and len(text) > limit
    return [f"{printable(name)}: {f'{text[:limit]}…' if is_long else text}"]


def _places(labels: list[str], about: Mapping[str, str], limits: _Limits) -> list[str]:
    if limits.labels or len(labels) > _RECORDS_DESCRIBED:
        return [_records(labels, limits.labels)]
    return [f"{quoted(label)} {quoted(about[label], 70) if about[label] else ''}".rstrip() for label in labels]


def _records(labels: list[str], most: int | None) -> str:
    distinct = list(dict.fromkeys(labels))
    named = ", ".join(quoted(label) for label in distinct[:most])
    rest = f" and {len(distinct) - most:,} more" if most and len(distinct) > most else ""
    return (f"{counted(len(distinct), 'record')}: " if len(distinct) > 1 else "") + named + rest


def _section(title: str, remarks: Remarks, limits: _Limits, *, named: bool = True) -> list[str]:
    listed = [
        f"- {printable(text)}" + (f" ({_records(labels, limits.labels)})" if named else "")
        for text, labels in list(remarks.items())[: limits.lines]
    ]
    return ["", f"{title}:", *listed, *_rest("-", len(remarks), limits.lines, "more remark")] if remarks else []


def _rest(lead: str, count: int, shown: int | None, noun: str) -> list[str]:
    return [f"{lead} and {counted(count - shown, noun)}"] if shown and count > shown else []
