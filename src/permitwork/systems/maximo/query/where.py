"""Compiles a bound filter to `oslc.where`, which has only `and` and no verified escaping.

What it cannot say exactly becomes one or more clauses for a superset, to be narrowed here.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import product
from typing import NamedTuple
from urllib.parse import quote

from permitwork.core.filters.patterns import segments
from permitwork.core.filters.tree import And, Condition, Filter, Op
from permitwork.core.records.shapes import Field
from permitwork.core.records.values import Kind, Value
from permitwork.systems.maximo.query.selection import INTERNAL_VALUE

# Quotes, commas, wildcards and leading operators may act as syntax, and databases differ on other letters' case.
_PLAIN = re.compile(r"[A-Za-z0-9#(](?:[A-Za-z0-9 ./#&:()@+-]*[A-Za-z0-9.#)])?")
_MOST_CLAUSES = 64
_LONGEST_LIST = 3200  # Encoded characters. Web servers commonly refuse an address of over 8,000.
_LONGEST_CLAUSE = 4500
_LONGEST_FRAGMENT = 100


class Term(NamedTuple):
    name: str
    text: str
    is_match: bool = False  # As opposed to a bound or an exclusion, which Maximo is known to combine.

    @property
    def is_internal(self) -> bool:
        return self.name.endswith(INTERNAL_VALUE)


Clause = tuple[Term, ...]


class Remote(NamedTuple):
    clauses: list[Clause]  # Their union holds every matching record.
    exact: bool  # And no other.

    @property
    def is_one_exact_clause(self) -> bool:
        """Only then can Maximo count, group or page the matches: several clauses may share rows."""
        return self.exact and len(self.clauses) == 1


_ANYTHING = Remote([()], exact=False)


def is_plain(text: str) -> bool:
    return len(text) < 300 and _PLAIN.fullmatch(text) is not None


def as_params(clause: Clause, prefix: str = "oslc") -> dict[str, str]:
    params = {
        f"{prefix}.where": " and ".join(term.text for term in clause if not term.is_internal),
        "domaininternalwhere": "".join(term.text for term in clause if term.is_internal),
    }
    return {name: text for name, text in params.items() if text}


@dataclass
class Compiler:
    fields: Mapping[str, Field]
    remote_name: Callable[[str], str]
    case_is_known: bool = False  # The values are spelt just as they are stored.
    related_rows_limited: bool = False  # Policy hides some related rows, which Maximo would count.
    takes_offsets: bool = True

    def compile(self, tree: Filter) -> Remote:
        clauses, exact = self._node(tree)
        sendable = [_sendable(clause) for clause in clauses]
        return Remote(
            list(dict.fromkeys(clause for clause, _ in sendable)), exact and all(same for _, same in sendable)
        )

    def _node(self, node: Filter) -> Remote:
        if isinstance(node, Condition):
            remote = self._condition(node)
            return remote if len(remote.clauses) <= _MOST_CLAUSES else _ANYTHING
        if isinstance(node, And):
            return _intersection([self._node(part) for part in _with_lists_merged(node.parts)])
        parts = [self._node(part) for part in node.parts]
        clauses = [clause for part in parts for clause in part.clauses]
        if () in clauses or len(clauses) > _MOST_CLAUSES:
            return _ANYTHING
        return Remote(clauses, all(part.exact for part in parts))

    def _condition(self, condition: Condition) -> Remote:
        field, is_related = self.fields[condition.name], "." in condition.name
        if condition.op is Op.IN and not condition.values:
            return Remote([], exact=True)
        if condition.name.endswith(INTERNAL_VALUE) and not is_related:
            return _internal(condition, field)
        if not field.searchable or field.kind is Kind.TIME or (is_related and condition.op is Op.NULL):
            return _ANYTHING
        clauses, exact = self._on_field(self.remote_name(condition.name), field, condition.op, condition.values)
        return Remote(clauses, exact and not (is_related and self.related_rows_limited))

    def _on_field(self, name: str, field: Field, op: Op, values: Sequence[Value]) -> Remote:
        filled = () if field.required and "." not in name else (Term(name, f'{name}="*"'),)
        match op:
            case Op.NULL:
                return Remote([(Term(name, f'{name}!="*"'),)], exact=True)
            case Op.NOT_NULL:
                return Remote([(Term(name, f'{name}="*"'),)], exact=True)
            case Op.LIKE:
                return _like(name, str(values[0]))
            case Op.NOT_LIKE:
                return Remote([filled], exact=False)
        if field.kind is Kind.DATETIME and not self.takes_offsets:
            return _roughly_at(name, op, str(values[0]))
        literals = {value: self._literal(field, value) for value in values}
        sayable = [literal for literal in literals.values() if literal]
        if op is Op.NOT_IN:
            # Whether != keeps empty values is unverified, so they are left out explicitly.
            excluded = tuple(Term(name, f"{name}!={literal}") for literal in sayable)
            return Remote([filled + excluded], exact=len(sayable) == len(values))
        if op is Op.IN:
            others = [_like(name, None, str(value)) for value, literal in literals.items() if not literal]
            clauses = [(term,) for term in _lists(name, sayable)] + [other.clauses[0] for other in others]
            return _ANYTHING if others and not field.kind.is_text else Remote(clauses, exact=not others)
        # Each database orders text in its own way.
        is_sayable = sayable and (not field.kind.is_text or str(values[0]).isdecimal())
        return Remote([(Term(name, f"{name}{op}{sayable[0]}"),)], exact=True) if is_sayable else _ANYTHING

    def _literal(self, field: Field, value: Value) -> str | None:
        """None if Maximo cannot be trusted to match just this value."""
        if isinstance(value, bool):
            return str(int(value))
        if isinstance(value, int | float):
            if value == int(value):
                return str(int(value))
            return format(Decimal(str(value)), "f") if field.kind is Kind.DECIMAL else None
        text = str(value)
        if not field.kind.is_text:
            return f'"{text}T00:00:00"' if field.kind is Kind.DATE else f'"{text}"'
        case_is_moot = field.kind is Kind.UPPER or self.case_is_known or text.lower() == text.upper()
        return f'"{text}"' if is_plain(text) and case_is_moot else None


def _with_lists_merged(parts: Sequence[Filter]) -> list[Filter]:
    """`a in (1,2) and a = 2` becomes `a = 2`, as when policy's sites meet the agent's."""
    lists: dict[str, tuple[Value, ...]] = {}
    others = []
    for part in parts:
        if isinstance(part, Condition) and part.op is Op.IN and "." not in part.name:
            allowed = set(map(_folded, part.values))
            lists[part.name] = tuple(value for value in lists.get(part.name, part.values) if _folded(value) in allowed)
        else:
            others.append(part)
    return [*(Condition(name, Op.IN, values) for name, values in lists.items()), *others]


def _folded(value: Value) -> Value:
    return value.lower() if isinstance(value, str) else value


def _intersection(parts: list[Remote]) -> Remote:
    chosen, count, exact = [], 1, True
    for part in sorted(parts, key=lambda part: len(part.clauses)):
        if count * len(part.clauses) > _MOST_CLAUSES:
            exact = False
        else:
            chosen.append(part.clauses)
            count, exact = count * len(part.clauses), exact and part.exact
    return Remote([tuple(term for clause in choice for term in clause) for choice in product(*chosen)], exact)


def _sendable(clause: Clause) -> tuple[Clause, bool]:
    """Drops terms that Maximo might not combine as meant, or that do not fit. Says whether it means the same still."""
    kept: list[Term] = []
    length, distinct = 0, sorted(dict.fromkeys(clause), key=lambda term: (not term.is_match, len(term.text) > 200))
    matched: set[str] = set()
    for term in distinct:
        group = "internal" if term.is_internal else term.name
        size = len(quote(term.text)) + len("%20and%20")
        if group not in matched and length + size <= _LONGEST_CLAUSE:
            kept.append(term)
            length += size
            matched.update([group] if term.is_match or term.is_internal else [])
    relations = [term.name.partition(".")[0] for term in kept if "." in term.name]
    # Two conditions on one relationship must hold for one row, and Maximo may test them apart.
    return tuple(kept), len(kept) == len(distinct) and len(relations) == len(set(relations))


def _lists(name: str, literals: Sequence[str]) -> Iterator[Term]:
    chunks: list[list[str]] = []
    length = _LONGEST_LIST
    for literal in literals:
        size = len(quote(f"{literal},"))
        if length + size > _LONGEST_LIST:
            chunks.append([])
            length = 0
        chunks[-1].append(literal)
        length += size
    for chunk in chunks:
        yield Term(name, f"{name}={chunk[0]}" if len(chunk) == 1 else f"{name} in [{','.join(chunk)}]", is_match=True)


def _like(name: str, pattern: str | None, literal: str = "") -> Remote:
    """Maximo's wildcards ignore case. Anything but plain text between end wildcards is sought by its longest run."""
    parts = ["".join(char or "\0" for char in part) for part in segments(pattern)] if pattern else [literal]
    filled = [part for part in parts if part]
    if len(parts) > 1 and len(filled) == 1 and is_plain(filled[0]):
        text = f"{'' if parts[0] else '%'}{filled[0]}{'' if parts[-1] else '%'}"
        return Remote([(Term(name, f'{name}="{text}"', is_match=True),)], exact=True)
    runs = (run for part in filled for run in _PLAIN.findall(part[:_LONGEST_FRAGMENT]))
    run = max(runs, key=len, default="")
    text = "*" if not run else f"{run}%" if parts[0].startswith(run) else f"%{run}%"
    return Remote([(Term(name, f'{name}="{text}"', is_match=bool(run)),)], exact=False)


def _roughly_at(name: str, op: Op, bound: str) -> Remote:
    """Without an offset we cannot know Maximo's zone, so the bound is eased by more than any zone could move it."""
    try:
        eased = datetime.fromisoformat(bound).astimezone(UTC) + timedelta(hours=15 if op is Op.LT else -15)
    except OverflowError:
        return _ANYTHING
    return Remote([(Term(name, f'{name}{op}"{eased.replace(tzinfo=None).isoformat()}"'),)], exact=False)


def _internal(condition: Condition, field: Field) -> Remote:
    values = [str(value) for value in condition.values]
    if not all(map(is_plain, values)) or condition.op not in ((Op.IN, Op.NOT_IN) if field.required else (Op.IN,)):
        return _ANYTHING
    text = f"{condition.name.removesuffix(INTERNAL_VALUE)}{'=' if condition.op is Op.IN else '!='}{','.join(values)}"
    return Remote([(Term(condition.name, text),)], exact=True)
