"""The filter tree. It has no `not`: parsing pushes negation down into the conditions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from permitwork.core.records.values import Value


class Op(StrEnum):
    IN = "in"  # Equality is `in` with one value.
    NOT_IN = "not in"
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="
    LIKE = "like"
    NOT_LIKE = "not like"
    NULL = "is null"
    NOT_NULL = "is not null"


_PAIRS = ((Op.IN, Op.NOT_IN), (Op.LT, Op.GE), (Op.GT, Op.LE), (Op.LIKE, Op.NOT_LIKE), (Op.NULL, Op.NOT_NULL))
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}


@dataclass(frozen=True, slots=True)
class Condition:
    name: str
    op: Op
    values: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Filter", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Filter", ...]


Filter = Condition | And | Or
EVERYTHING = And(())


def all_of(*parts: Filter) -> Filter:
    flat = tuple(inner for part in parts for inner in (part.parts if isinstance(part, And) else (part,)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(*parts: Filter) -> Filter:
    """Also merges `a = 1 or a = 2` into one list, which most systems can answer in one request."""
    listed: dict[str, list[Value]] = {}
    others: list[Filter] = []
    for part in (inner for outer in parts for inner in (outer.parts if isinstance(outer, Or) else (outer,))):
        if isinstance(part, Condition) and part.op is Op.IN:
            listed.setdefault(part.name, []).extend(part.values)
        else:
            others.append(part)
    flat = (*(Condition(name, Op.IN, tuple(values)) for name, values in listed.items()), *others)
    return flat[0] if len(flat) == 1 else Or(flat)


def negated(node: Filter) -> Filter:
    if isinstance(node, Condition):
        return replace(node, op=_OPPOSITE[node.op])
    join = any_of if isinstance(node, And) else all_of
    return join(*map(negated, node.parts))


def conditions(node: Filter) -> Iterator[Condition]:
    if isinstance(node, Condition):
        yield node
    else:
        for part in node.parts:
            yield from conditions(part)


def rewritten(node: Filter, rewrite: Callable[[Condition], Filter]) -> Filter:
    if isinstance(node, Condition):
        return rewrite(node)
    join = all_of if isinstance(node, And) else any_of
    return join(*(rewritten(part, rewrite) for part in node.parts))
