"""sameas-parity. Maximo silently gives a whole Same As family the definition of whichever member was written last."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.filters.tree import Condition, Op, all_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Change, FieldChange
from permitwork.core.plans.wording import counted
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value, same
from permitwork.core.system import Wanted
from permitwork.systems.maximo.actions.finding import structure_for
from permitwork.systems.maximo.copilot.objects import Written, everything_written
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.selection import Selection

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

Values = Mapping[str, Value]

_CHILD = "maxattributecfg"
_DEFINITION = {"maxtype": Kind.UPPER, "length": Kind.INTEGER, "scale": Kind.INTEGER}
_LINK = ("sameasobject", "sameasattribute")


@dataclass
class _Attribute:
    written: Written
    before: Values
    after: Values

    @property
    def name(self) -> str:
        return f"{self.after.get('objectname')}.{self.after.get('attributename')}"

    @property
    def master(self) -> str | None:
        link = ".".join(str(self.after.get(part) or "?") for part in _LINK)
        return None if link in ("?.?", self.name) else link

    @property
    def is_redefined(self) -> bool:
        return not _DEFINITION.keys().isdisjoint(self.written.change.fields)


async def sameas_parity(maximo: "Maximo", review: Review) -> None:
    attributes = [await _attribute(maximo, one) for one in everything_written(review) if _is_concerned(one)]
    redefined = {one.name: one for one in attributes if one.is_redefined}
    for attribute in attributes:
        step = attribute.written.step
        if attribute.master is None:
            if attribute.before and attribute.is_redefined:
                review.warn(await _reach(maximo, attribute), step)
        elif (staged := redefined.get(attribute.master)) and not _is_made_before(staged, attribute):
            review.block(f"sameas-parity: commit the change to {attribute.master} before {attribute.name}", step)
        elif master := staged.after if staged else await _stored(maximo, attribute.master):
            _hold_to(master, attribute, review)
        else:
            problem = f"{attribute.name} is the same as {attribute.master}, which does not exist"
            review.block(f"sameas-parity: {problem}; give both sameasobject and sameasattribute", step)


def _is_concerned(written: Written) -> bool:
    touches = not written.change.fields.keys().isdisjoint((*_DEFINITION, *_LINK))
    return written.object == "MAXATTRIBUTECFG" and written.change.op in ("create", "update") and touches


def _is_made_before(master: _Attribute, follower: _Attribute) -> bool:
    """Only the rows of one request have a sure order."""
    rows = [id(change) for _, change in follower.written.step.walk()]
    is_earlier = id(master.written.change) in rows[: rows.index(id(follower.written.change))]
    return is_earlier and not master.before and all(master.after.get(name) for name in ("maxtype", "length"))


def _hold_to(master: Values, attribute: _Attribute, review: Review) -> None:
    step, fields = attribute.written.step, attribute.written.change.fields
    required = {name: master.get(name) or 0 for name in _DEFINITION}
    values = ", ".join(f"{name}={value}" for name, value in required.items())
    if any(not same(kind, fields[name].after, required[name]) for name, kind in _DEFINITION.items() if name in fields):
        problem = f"{attribute.name} is the same as {attribute.master}, so it must have {values}"
        review.block(f"sameas-parity: {problem}; or change {attribute.master} itself", step)
    elif omitted := [name for name in _DEFINITION if name not in fields]:
        for name in omitted:
            fields[name] = FieldChange(kind=_DEFINITION[name], before=attribute.before.get(name), after=required[name])
        review.warn(f"sameas-parity: {attribute.name} was given the {values} of {attribute.master}", step)


async def _attribute(maximo: "Maximo", written: Written) -> _Attribute:
    """With the values that Maximo holds now, which a change names only where it differs."""
    step, path, change, _ = written
    record = None
    if step.op != "create":
        wanted = Wanted(children={path}) if path else Wanted({*_DEFINITION, *_LINK})
        record = (await maximo.read(step.subject, [step.ref], wanted)).get(step.ref)
    owner = _given(step).get("objectname") or (record.values.get("objectname") if record else None)
    row = record.child(path[0], change.ref) if record and path else record
    before = row.values if row else {}
    if len(path) > 1 or owner is None or (change.op == "update" and row is None):
        raise Failure("child_not_matched", "the attribute or its object is not known", "stage it on DMMAXOBJECTCFG")
    return _Attribute(written, before, before | _given(change) | {"objectname": owner})


def _given(change: Change) -> dict[str, Value]:
    return {name: field.after for name, field in change.fields.items()}


async def _stored(maximo: "Maximo", name: str) -> Values | None:
    object_name, _, attribute = name.partition(".")
    objects = await _objects(maximo, {"objectname": object_name})
    rows = (row for record in objects for row in record.children[_CHILD])
    return next((row.values for row in rows if row.values["attributename"] == attribute), None)


async def _reach(maximo: "Maximo", master: _Attribute) -> str:
    link = master.name.split(".")
    objects = await _objects(maximo, {f"{_CHILD}.{part}": value for part, value in zip(_LINK, link, strict=True)})
    owners = [
        one.ref for one in objects for row in one.children[_CHILD] if [row.values[part] for part in _LINK] == link
    ]
    reach = f"{counted(len(owners), 'other attribute')} in {counted(len(set(owners)), 'object')}"
    return f"sameas-parity: the change to {master.name} reaches {reach}"


async def _objects(maximo: "Maximo", values: Mapping[str, str]) -> list[Record]:
    """From the pending configuration, which is what Maximo compares with."""
    selection = await Selection.of(maximo.dictionary, await structure_for(maximo, "MAXOBJECTCFG"))
    (await selection.branch(_CHILD))[1].add_all((*_DEFINITION, *_LINK))
    criteria = Criteria(selection, maximo.policy)
    await criteria.filter_by(all_of(*(Condition(name, Op.IN, (value,)) for name, value in values.items())), time.time())
    return await maximo.reader.scan(criteria, criteria.remote(case_is_known=True), {})
