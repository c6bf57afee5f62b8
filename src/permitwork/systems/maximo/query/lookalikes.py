"""Finds the records that a create could have made, for when its reply is lost."""

from collections.abc import Sequence

from permitwork.core.filters.tree import Condition, Op, all_of, any_of
from permitwork.core.plans.steps import Step
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.reader import Reader, TooManyRows
from permitwork.systems.maximo.query.selection import Selection

_MOST_ROWS = 3000


async def lookalikes(
    reader: Reader, selection: Selection, policy: Policy, creates: Sequence[Step]
) -> list[Record] | None:
    by_names: dict[tuple[str, ...], list[Step]] = {}
    for step in creates:
        by_names.setdefault(_telling_fields(selection.shape, step), []).append(step)
    tree = any_of(*(all_of(*(_one_of(name, steps) for name in names)) for names, steps in by_names.items()))
    criteria = Criteria(selection, policy, tree, fields=selection.shape.fields)
    try:
        return await reader.scan(criteria, criteria.remote(case_is_known=True), {}, _MOST_ROWS)
    except TooManyRows:
        return None


def _telling_fields(shape: Shape, step: Step) -> tuple[str, ...]:
    """The key if it is given; otherwise the longest texts, which are the likeliest to be rare."""
    names = step.keys if step.keys_are_whole else step.fields
    texts = [name for name in names if shape.fields[name].searchable and shape.fields[name].kind.is_text]
    return tuple(sorted(sorted(texts, key=lambda name: -len(str(step.fields[name].after)))[:2]))


def _one_of(name: str, steps: Sequence[Step]) -> Condition:
    return Condition(name, Op.IN, tuple(dict.fromkeys(str(step.fields[name].after).strip() for step in steps)))
