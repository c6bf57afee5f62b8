"""What OpenPages would get silently wrong, or would take with it."""

import asyncio
from collections.abc import Iterator
from datetime import UTC
from typing import TYPE_CHECKING

from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import FieldChange, Step
from permitwork.core.plans.wording import counted
from permitwork.core.records.values import EXPECTED, Kind, parse
from permitwork.store.rows import Json
from permitwork.systems.openpages.schema.fields import NAME, currency_in
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT, ObjectType, listed_by
from permitwork.systems.openpages.writes.actions import check_parent

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

_MOST_DESCENDANTS = 100
_ALSO_DELETES = "objects below it"


async def titles(openpages: "OpenPages", review: Review) -> None:
    """The approver reads the labels that are on OpenPages' screens, and the currency of each amount."""
    for subject in review.findings.subjects:
        kind = await openpages.catalogue.type(subject)
        review.findings.titles[subject] = kind.entry.label
        changed = {name for step in review.steps if step.subject == subject for name in step.fields}
        for own in (own for name, own in kind.columns.items() if name in changed):
            unit = f" ({await openpages.catalogue.currency(kind) or 'base currency'})" if own.is_amount else ""
            review.findings.titles[own.name] = kind.title_of(own) + unit


async def field_rules(openpages: "OpenPages", review: Review) -> None:
    for step in (step for step in review.steps if step.op in ("create", "update")):
        kind = await openpages.catalogue.type(step.subject)
        for name, change in step.fields.items():
            if own := kind.columns.get(name):
                if listed_by(openpages.policy.freezes, kind.entry, own):
                    review.block(f"policy does not allow writing {kind.object}.{name}", step)
                try:
                    parse(own.kind, change.after, UTC)
                except ValueError:
                    review.block(f"{name} takes {EXPECTED[own.kind]}", step)
            elif name != PRIMARY_PARENT:
                review.block(f"{kind.object} no longer has the field {name}", step)
        for warning in _warnings(kind, step):
            review.warn(warning, step)


def _warnings(kind: ObjectType, step: Step) -> Iterator[str]:
    for name, own in kind.columns.items():
        value = step.fields[name].after if name in step.fields else None
        if step.op == "create" and own.required and not own.read_only and value is None:
            yield f"{kind.title_of(own)} is required" + (
                ", unless this type names its objects itself" if name == NAME else ""
            )
        if any(choice.hidden and choice.name in own.names_in(value) for choice in own.choices):
            yield f"{kind.title_of(own)} is set to a value that OpenPages no longer offers"
        low, high = own.bounds
        if isinstance(value, int | float) and not low <= value <= high:
            yield f"{kind.title_of(own)} is outside its range"
    if step.op == "create" and PRIMARY_PARENT not in step.fields:
        yield "it has no parent, so it will be an orphan"


async def foreign_amounts(openpages: "OpenPages", review: Review) -> None:
    """Amounts are shown and written in the base currency, whichever they were entered in."""
    overwriting: dict[tuple[str, str], dict[str, Step]] = {}
    for step in (step for step in review.steps if step.op == "update"):
        columns = (await openpages.catalogue.type(step.subject)).columns
        for name, change in step.fields.items():
            if name in columns and columns[name].is_amount and change.before is not None:
                overwriting.setdefault((step.subject, name), {})[step.ref] = step
    for (subject, name), steps in overwriting.items():
        kind = await openpages.catalogue.type(subject)
        title = kind.title_of(kind.columns[name])
        for ref, cell in (await openpages.reader.cells(subject, name, list(steps))).items():
            local, base = currency_in(cell, "local"), currency_in(cell, "base")
            if local and base and local != base:
                steps[ref].irreversible = f"{title} was entered in {local}, and will be held in {base} alone"


async def primary_parents(openpages: "OpenPages", review: Review) -> None:
    """The approver reads the parent's name, and OpenPages gets its id, so the two must agree."""
    found: dict[tuple[str, str], str] = {}
    for step in (step for step in review.steps if PRIMARY_PARENT in step.fields):
        change = step.fields[PRIMARY_PARENT]
        if step.op == "update":
            review.block("OpenPages ignores a new primary parent: link the new parent, then unlink the old one", step)
        elif step.op == "create":
            key = step.subject, str(change.after)
            if key not in found:
                parent = await openpages.reader.find(key[1])
                await check_parent(openpages, step.subject, parent)
                found[key] = parent.title
            change.after = found[key]


async def linked_parents(openpages: "OpenPages", review: Review) -> None:
    for step in (step for step in review.steps if "parent" in step.arguments):
        openpages.policy.check_structure(step.arguments["parent"].partition("/")[0])


async def descendants(openpages: "OpenPages", review: Review) -> None:
    """A delete takes along whatever has the object as its primary parent. That joins the diff, and so the digest."""
    policy, lost_in_all = openpages.policy, 0
    deletes = [step for step in review.steps if step.op == "delete"]
    below = await asyncio.gather(*(_below(openpages, step.ref) for step in deletes))
    for step, lost in zip(deletes, below, strict=True):
        if lost is None:
            continue  # The stale check reports that it has gone.
        step.fields.pop(_ALSO_DELETES, None)
        entries = [await openpages.catalogue.entry_with_id(one["type_definition_id"]) for one in lost]
        names = {entry.name.upper() for entry in entries if entry}
        if len(lost) > _MOST_DESCENDANTS:
            review.block(
                f"more than {_MOST_DESCENDANTS} objects below it would be deleted too: delete from the bottom up", step
            )
        elif None in entries or any(names & (rule.structures or set()) for rule in policy.second_person):
            review.block("policy guards objects below it that would be deleted too: delete or move those first", step)
        elif lost:
            listed = sorted([await _title(openpages, one) for one in lost])
            step.fields[_ALSO_DELETES] = FieldChange(kind=Kind.TEXT, before=", ".join(listed), readable=False)
            step.needs_person = True
            review.warn(f"this also deletes {counted(len(lost), 'object')} below it", step)
        lost_in_all += len(lost)
    if lost_in_all and policy.max_records and review.findings.records + lost_in_all > policy.max_records:
        review.block(
            f"policy allows {policy.max_records} records in a plan, and this deletes {lost_in_all} more below its own"
        )


async def _title(openpages: "OpenPages", content: Json) -> str:
    kind = await openpages.catalogue.type_with_id(content["type_definition_id"])
    return f"{kind.entry.label}/{content['name'] if NAME in kind.columns else ''} ({content['id']})"


async def _below(openpages: "OpenPages", object_id: str) -> list[Json] | None:
    """Stops a little past the limit."""
    if await openpages.reader.content(object_id) is None:
        return None
    lost: list[Json] = []
    parents = [object_id]
    for parent in parents:
        for link in (link for link in await openpages.reader.links(parent) if link.role == "child"):
            child = await openpages.reader.content(link.id)
            if child and str(child.get("primary_parent_id")) == parent and link.id not in parents:
                lost.append(child)
                parents.append(link.id)
            if len(lost) > _MOST_DESCENDANTS:
                return lost
    return lost


GUARDS = (titles, field_rules, foreign_amounts, primary_parents, linked_parents, descendants)
