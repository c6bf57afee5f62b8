"""The guards that every system has: the policy's limits, which block, and validation, which only warns."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC

from permitwork.core.errors import Failure, nearest, quoted
from permitwork.core.metadata import fetched_since
from permitwork.core.plans.review import Review, review_steps
from permitwork.core.plans.steps import Change, FieldChange, Step
from permitwork.core.policy import Policy
from permitwork.core.records.shapes import Field, Shape
from permitwork.core.records.text import displayed
from permitwork.core.records.values import EXPECTED, Value, parse, same
from permitwork.core.system import Connector

_LIST_RECHECK_SECONDS = 60


async def review(connector: Connector, steps: Sequence[Step]) -> Review:
    whole = await review_part(connector, steps)
    limit_size(connector.policy, whole)
    return whole


async def review_part(connector: Connector, steps: Sequence[Step]) -> Review:
    return await review_steps(connector, steps, (policy_limits, *connector.guards, validation, *connector.validators))


async def recheck_part(connector: Connector, steps: Sequence[Step]) -> Review:
    """Without validation, which cannot stop a commit."""
    return await review_steps(connector, steps, (policy_limits, *connector.guards))


def limit_size(policy: Policy, whole: Review) -> None:
    if policy.max_records is not None and whole.findings.records > policy.max_records:
        whole.block(f"policy allows {policy.max_records} records in a plan, not {whole.findings.records}")


async def policy_limits(connector: Connector, review: Review) -> None:
    policy = connector.policy
    for step in review.steps:
        for breach in dict.fromkeys(_breaches(policy, review.shapes[step.subject], step)):
            review.block(f"policy does not allow {breach}", step)


def _breaches(policy: Policy, root: Shape, step: Step) -> Iterator[str]:
    if root.site_field and policy.sites and not policy.allows_site(site_of(root, step) or _no_site(step)):
        yield f"a record outside the sites {', '.join(sorted(policy.sites))}: give {root.site_field}"
    for path, change in step.walk():
        _, shape = root.descend(path)
        for operation in ["read"] if step.only_reads else operations_of(shape, change):
            if policy.operations is not None and operation not in policy.operations:
                yield f"the operation {operation} on {shape.object}"
        for name, field in change.fields.items():
            if change.op != "delete" and (policy.freezes(shape.object, name) or policy.hides(shape.object, name)):
                yield f"writing {shape.object}.{name}"
            if name in shape.fields and shape.fields[name].names_site and not policy.allows_site(field.after):
                yield f"the site {quoted(field.after, 40)} in {name}"


def _no_site(step: Step) -> str | None:
    """The system would give a new record its user's default site, which could be any."""
    return "?" if step.op == "create" else None


def site_of(shape: Shape, step: Step) -> Value:
    if step.op == "create":
        return step.fields[shape.site_field].after if shape.site_field in step.fields else None
    return step.expects.get(shape.site_field or "")


def operations_of(shape: Shape, change: Change) -> list[str]:
    """Giving a new record its status is a status change too."""
    if isinstance(change, Step) and change.amounts_to:
        return [change.op, change.amounts_to]
    return [change.op, "action"] if change.op == "create" and shape.status_field in change.fields else [change.op]


async def validation(connector: Connector, review: Review) -> None:
    for step in review.steps:
        for note in step.notes:
            review.warn(note, step)
        for path, change in step.walk():
            _, shape = review.shapes[step.subject].descend(path)
            for warning in _row_warnings(shape, change):
                review.warn(warning, step)
    await _check_lists(connector, review)


def _row_warnings(shape: Shape, change: Change) -> Iterator[str]:
    if change.op in ("create", "update"):
        for name, field_change in change.fields.items():
            if name in shape.fields:
                yield from _field_warnings(shape.fields[name], field_change)
    for name, rows in change.children.items():
        added = Counter(row.model_dump_json() for row in rows if row.op == "create")
        if any(count > 1 for count in added.values()):
            yield f"identical {name} rows are added"


def _field_warnings(field: Field, change: FieldChange) -> Iterator[str]:
    name, after = field.name, change.after
    if field.read_only:
        yield f"{name} is read-only: the system sets it"
    if after is None and field.required:
        yield f"{name} is required and cannot be cleared"
    try:
        parse(field.kind, after, UTC)
    except ValueError:
        yield f"{name} takes {EXPECTED[field.kind]}, not {quoted(after, 40)}"
    if field.kind.is_text:
        old, new = (len(str(displayed(field.kind, value) or "")) for value in (change.before, after))
        if field.length and len(str(after or "")) > field.length:
            yield f"{name} holds {field.length} characters, not {len(str(after))}"
        if old > 200 and new < old / 2:
            yield f"{name} shrinks from {old} to {new} characters"


async def _check_lists(connector: Connector, review: Review) -> None:
    users: dict[tuple[str, str], list[Step]] = {}
    for step in review.steps:
        for name, change in step.fields.items():
            field = review.shapes[step.subject].fields.get(name)
            if step.op != "action" and change.after is not None and field and field.has_list:
                users.setdefault((step.subject, name), []).append(step)
    for (subject, name), steps in users.items():
        field = review.shapes[subject].fields[name]
        try:
            unlisted, allowed = await _unlisted(connector, subject, field, {step.fields[name].after for step in steps})
        except Failure as failure:
            review.warn(f"{name} could not be checked against its list ({failure.code})", steps[0])
            continue
        hints = {value: ", ".join(nearest(str(value), allowed) or allowed[:12]) for value in unlisted}
        for step in steps:
            if (value := step.fields[name].after) in hints:
                review.warn(f"{name} {quoted(value, 40)} is not in its list: try {hints[value]}", step)


async def _unlisted(
    connector: Connector, subject: str, field: Field, values: Collection[Value]
) -> tuple[list[Value], list[str]]:
    async def check() -> tuple[list[Value], list[str]]:
        allowed = await connector.allowed_values(subject, field)
        if allowed is None:
            return [], []
        unlisted = [value for value in values if not any(same(field.kind, value, choice) for choice in allowed)]
        return unlisted, [str(choice) for choice in allowed]

    unlisted, allowed = await check()
    if not unlisted:
        return unlisted, allowed
    with fetched_since(time.time() - _LIST_RECHECK_SECONDS):
        return await check()
