"""Finds the records that a create could have made, for when its reply is lost."""

from collections.abc import Sequence

from permitwork.core.filters.tree import Condition, Op, all_of, any_of
from permitwork.core.plans.comparing import rare_texts, texts_by_length
from permitwork.core.plans.steps import Step
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.systems.maximo.api.replies import listing
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.reader import Reader, TooManyRows
from permitwork.systems.maximo.query.selection import Selection

_MOST_ROWS = 3000


async def lookalikes(
    reader: Reader, selection: Selection, policy: Policy, creates: Sequence[Step]
) -> list[Record] | None:
    by_names: dict[tuple[str, ...], list[Step]] = {}
    for step in creates:
        for names in _searches(selection.shape, step):
            by_names.setdefault(names, []).append(step)
    tree = any_of(*(all_of(*(_one_of(name, steps) for name in names)) for names, steps in by_names.items()))
    return await _all_or_none(reader, Criteria(selection, policy, tree, fields=selection.shape.fields))


async def newest_number(reader: Reader, selection: Selection) -> int | None:
    if (unique_id := selection.shape.numbered_by) is None:
        return None
    highest = {"oslc.select": unique_id.name, "oslc.orderBy": f"-{unique_id.name}", "oslc.pageSize": "1"}
    members = listing(await reader.get(f"os/{selection.structure.lower()}", highest)).members
    return members[0].get(unique_id.name) if members else 0


async def made_after(reader: Reader, selection: Selection, policy: Policy, number: int) -> list[Record] | None:
    tree = Condition(str(selection.shape.unique_id), Op.GT, (number,))
    return await _all_or_none(reader, Criteria(selection, policy, tree, fields=selection.shape.fields))


async def _all_or_none(reader: Reader, criteria: Criteria) -> list[Record] | None:
    try:
        return await reader.scan(criteria, criteria.remote(case_is_known=True), {}, _MOST_ROWS)
    except TooManyRows:
        return None


def _searches(shape: Shape, step: Step) -> list[tuple[str, ...]]:
    """Sets of fields to search by. Each rare text is one, so that a record shows even if Maximo dropped another."""
    texts = [name for name in texts_by_length(step) if shape.fields[name].searchable]
    if step.keys_are_whole:
        return [tuple(sorted(name for name in texts if name in step.keys))]
    site = [name for name in texts if name == shape.site_field]
    return [(name, *site) for name in rare_texts(step) if name in texts] or [tuple(sorted(texts[:2]))]


def _one_of(name: str, steps: Sequence[Step]) -> Condition:
    return Condition(name, Op.IN, tuple(dict.fromkeys(str(step.fields[name].after).strip() for step in steps)))
