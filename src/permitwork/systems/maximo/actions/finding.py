"""Finds the structures and records that an action needs, within the policy's limits."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.parse import parse_filter
from permitwork.core.filters.tree import Condition, Op, all_of
from permitwork.core.policy import forbidden
from permitwork.core.records.record import Record
from permitwork.core.records.values import Value
from permitwork.core.system import Wanted
from permitwork.systems.maximo.api.links import UNSETTLED
from permitwork.systems.maximo.metadata.stock import usual_structures
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

NOT_AVAILABLE = ("unknown_structure", "not_authorised", "policy_denied")


async def structure_for(maximo: "Maximo", object_name: str) -> str:
    """The first of an object's usual structures that this site has, and that policy and the user's rights allow."""
    usual = usual_structures(object_name)
    problem = f"this Maximo offers none of {', '.join(usual)}"
    allowed = list(filter(maximo.policy.allows_structure, usual))
    if not allowed:
        raise forbidden(f"the structure {usual[0]}", maximo.policy.structures)
    for structure in allowed:
        try:
            await maximo.shape(structure)
        except Failure as failure:
            if failure.code not in NOT_AVAILABLE:
                raise
        else:
            return structure
    raise Failure("unknown_structure", problem, "an administrator must grant one to the API user's group")


async def optional_structure_for(maximo: "Maximo", object_name: str) -> str | None:
    try:
        return await structure_for(maximo, object_name)
    except Failure as failure:
        if failure.code not in NOT_AVAILABLE:
            raise
        return None


async def selecting(maximo: "Maximo", structure: str, names: Iterable[str]) -> Selection:
    selection = await Selection.of(maximo.dictionary, structure)
    add_known(selection, names)
    return selection


def add_known(selection: Selection, names: Iterable[str]) -> None:
    """A site may lack some of the fields, and policy may hide them."""
    selection.add_all(name for name in names if name in selection.shape.fields)


async def criteria_for(maximo: "Maximo", selection: Selection, where: str | None) -> Criteria:
    """A filter as an agent writes one, within the policy's sites."""
    criteria = Criteria(selection, maximo.policy, takes_offsets=maximo.reader.takes_offsets)
    criteria.limit_to_allowed_sites()
    await criteria.filter_by(parse_filter(where, maximo.settings), time.time())
    return criteria


async def records_with(maximo: "Maximo", selection: Selection, values: Mapping[str, Sequence[Value]]) -> list[Record]:
    """Those in which each named field has one of the values given for it."""
    selection.add_all(values)
    tree = all_of(*(Condition(name, Op.IN, tuple(choices)) for name, choices in values.items()))
    criteria = Criteria(selection, maximo.policy, tree, fields=dict(selection.fields))
    return await maximo.reader.scan(criteria, criteria.remote(case_is_known=True), {})


async def one_record(maximo: "Maximo", structure: str, ref: str, wanted: Wanted | None = None) -> Record:
    if record := (await maximo.read(structure, [ref], wanted or Wanted())).get(ref):
        return record
    raise no_such_record(structure, ref.removeprefix(UNSETTLED))


def no_such_record(structure: str, named: str) -> Failure:
    remedy = "query it, then give its wsId and row number"
    return Failure("record_not_found", f"{structure} has no record {quoted(named, 60)}", remedy)
