"""Applies a bound filter, or a sort, to records that are already here."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from permitwork.core.filters.patterns import matcher
from permitwork.core.filters.tree import And, Condition, Filter, Op, all_of, conditions
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Kind, Value, comparable

Row = Mapping[str, Value]
Ordering = Sequence[tuple[str, bool]]  # A name, and whether it descends.

_ORDERED = {Op.LT: operator.lt, Op.LE: operator.le, Op.GT: operator.gt, Op.GE: operator.ge}


def predicate(tree: Filter, kinds: Mapping[str, Kind]) -> Callable[[Record], bool]:
    """As in SQL, an empty value meets no comparison, and conditions on one relation hold for one related row."""
    if not isinstance(tree, Condition) and len(_relations(tree)) > 1:
        # Tested apart, so that the rows of one relation are not multiplied by another's.
        parts = _independent(tree.parts) if isinstance(tree, And) else tree.parts
        if len(parts) > 1:
            tests, combine = [predicate(part, kinds) for part in parts], all if isinstance(tree, And) else any
            return lambda record: combine(test(record) for test in tests)
    test = _test(tree, kinds)
    names = {condition.name for condition in conditions(tree)}
    if not any("." in name for name in names):
        return lambda record: test(record.values)
    return lambda record: any(map(test, joined(record, names)))


def _relations(tree: Filter) -> frozenset[str]:
    return frozenset(one.name.partition(".")[0] for one in conditions(tree) if "." in one.name)


def _independent(parts: Sequence[Filter]) -> Sequence[Filter]:
    """Parts that must all hold, gathered so that no two gatherings share a relation."""
    gathered: dict[frozenset[str], list[Filter]] = {}
    for part in parts:
        own = _relations(part)
        shared = [relations for relations in gathered if relations & own]
        merged = gathered.setdefault(own.union(*shared), [])
        for relations in shared:
            if gathered[relations] is not merged:
                merged += gathered.pop(relations)
        merged.append(part)
    return [all_of(*together) for together in gathered.values()]


def joined(record: Record, names: Iterable[str]) -> list[dict[str, Value]]:
    """The record left-joined with the relations that the dotted names go through."""
    own: dict[str, Value] = {}
    related: dict[str, list[str]] = {}
    for name in names:
        relation, dot, rest = name.partition(".")
        if dot:
            related.setdefault(relation, []).append(rest)
        else:
            own[name] = record.values.get(name)
    sides = [
        [
            {f"{relation}.{name}": value for name, value in row.items()}
            for other in record.children.get(relation) or [Record("")]
            for row in joined(other, inner)
        ]
        for relation, inner in related.items()
    ]
    return [own | {name: value for side in choice for name, value in side.items()} for choice in product(*sides)]


def sort(records: list[Record], ordering: Ordering, kinds: Mapping[str, Kind]) -> list[Record]:
    """Empty values go last in either direction."""
    for name, descending in reversed(ordering):
        keyed: list[tuple[Any, Record]]
        keyed = [(comparable(kinds[name], joined(record, [name])[0][name]), record) for record in records]
        filled = sorted((pair for pair in keyed if pair[0] is not None), key=lambda pair: pair[0], reverse=descending)
        records = [record for _, record in filled] + [record for key, record in keyed if key is None]
    return records


def _test(node: Filter, kinds: Mapping[str, Kind]) -> Callable[[Row], bool]:
    if not isinstance(node, Condition):
        tests = [_test(part, kinds) for part in node.parts]
        combine = all if isinstance(node, And) else any
        return lambda row: combine(test(row) for test in tests)

    name, kind, meets = node.name, kinds[node.name], _comparison(node, kinds[node.name])

    def test(row: Row) -> bool:
        value = comparable(kind, displayed(kind, row.get(name)))
        return node.op is Op.NULL if value is None else meets(value)

    return test


def _comparison(condition: Condition, kind: Kind) -> Callable[[Any], bool]:
    op = condition.op
    if op in (Op.NULL, Op.NOT_NULL):
        return lambda _: op is Op.NOT_NULL
    if op in (Op.LIKE, Op.NOT_LIKE):
        matches = matcher(str(condition.values[0]).lower())
        return lambda value: matches(value) == (op is Op.LIKE)
    wanted: set[Any] = {comparable(kind, value) for value in condition.values}
    if op in (Op.IN, Op.NOT_IN):
        return lambda value: (value in wanted) == (op is Op.IN)
    (bound,) = wanted
    return lambda value: bool(_ORDERED[op](value, bound))
