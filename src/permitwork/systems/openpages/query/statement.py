"""Writes the statement that is sent: only forms that every OpenPages is known to take.

Its WHERE matches at least the wanted rows, and says whether it matches exactly those. It holds no parentheses round
conditions, which one site refuses, and no apostrophe or backslash inside a text, since their escaping is unproven.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from permitwork.core.filters.patterns import segments
from permitwork.core.filters.tree import And, Condition, Filter, Op
from permitwork.core.records.values import Kind, Value
from permitwork.systems.openpages.query.terms import Table, Term, Test
from permitwork.systems.openpages.schema.fields import TypeField

LONGEST_LIST = 500
_MOST_CLAUSES = 32
_ZONE_SLACK = timedelta(days=2)  # We do not know in which zone OpenPages reads a date.
_EARLIEST, _LATEST = date(1900, 1, 3), date(9000, 1, 1)


class Where(NamedTuple):
    clauses: list[list[str]]  # Joined by OR, and each by AND within. With none, nothing matches.
    is_exact: bool = True

    def also(self, condition: str) -> "Where":
        return Where([[*clause, condition] for clause in self.clauses], self.is_exact)


_ANYTHING = Where([[]], is_exact=False)


@dataclass
class Writer:
    tables: Sequence[Table]
    withheld: Collection[Table] = ()  # Conditions on these cannot be judged before their rows are joined here.

    def statement(
        self, columns: Iterable[str], where: Where, groups: Sequence[str] = (), order: Sequence[str] = ()
    ) -> str:
        first, *joined = self.tables
        words = ["SELECT", ", ".join(columns), "FROM", _declared(first), *map(_joined, joined)]
        clauses = {
            "WHERE": " OR ".join(" AND ".join(clause) for clause in where.clauses),
            "GROUP BY": ", ".join(groups),
            "ORDER BY": ", ".join(order),
        }
        return " ".join([*words, *(f"{keyword} {text}" for keyword, text in clauses.items() if text)])

    def name(self, column: Term) -> str:
        assert column.table and column.field
        return f"{_known_as(column.table)}.[{column.field.name}]" if len(self.tables) > 1 else f"[{column.field.name}]"

    def where(self, test: Test) -> Where:
        return self._where(test.tree, test)

    def _where(self, node: Filter, test: Test) -> Where:
        if isinstance(node, Condition):
            return self._condition(node, test.terms[node.name])
        parts = [self._where(part, test) for part in node.parts]
        if not isinstance(node, And):
            return _either(parts)
        clauses: list[list[str]] = [[]]
        is_exact = all(part.is_exact for part in parts)
        for part in sorted(parts, key=lambda part: len(part.clauses)):
            if len(clauses) * len(part.clauses) > _MOST_CLAUSES or (clauses and len(clauses[0]) > LONGEST_LIST):
                is_exact = False
            else:
                clauses = [[*one, *other] for one in clauses for other in part.clauses]
        return Where(clauses, is_exact)

    def _condition(self, condition: Condition, term: Term) -> Where:
        column = term.parts[0] if term.is_day or term.is_rating or term.members else term
        own, op, values = column.field, condition.op, condition.values
        if column.table is None or own is None or own.computed or column.table in self.withheld:
            return _ANYTHING
        name = self.name(column)
        if term.members:
            return _listed(name, _choices(own, term.members), always_in=True) if op is Op.IN else _ANYTHING
        if term.is_rating:
            test = Test(condition, {term.key: term})
            return _listed(
                name, _choices(own, [one.name for one in own.ratings if test.holds({column.key: one.shown})])
            )
        if op in (Op.NULL, Op.NOT_NULL):
            return _ANYTHING if own.is_multi or own.kind is Kind.RICH_TEXT else Where([[f"{name} {op.upper()}"]])
        if own.is_enum:
            return _compared(name, op, _choices(own, [one.name for one in own.choices if one.shown in values]))
        if own.kind in (Kind.DATE, Kind.DATETIME):
            day = max(_EARLIEST, min(date.fromisoformat(str(values[0])[:10]), _LATEST))
            bound = day + _ZONE_SLACK if op is Op.LT else day - _ZONE_SLACK
            return Where([[f"{name} {op} '{bound}'"]] if _EARLIEST < day < _LATEST else [[]], is_exact=False)
        if own.kind.is_text:
            return _text(name, own, op, [str(value) for value in values])
        if own.kind is Kind.BOOLEAN and op not in (Op.IN, Op.NOT_IN):
            return _ANYTHING
        if own.kind is Kind.INTEGER and any(isinstance(value, float) for value in values):
            return _ANYTHING
        literals = [_number(value) for value in values]
        if op is Op.IN and own.data_type not in ("id", "integer"):
            return _either([Where([[f"{name} = {literal}"]]) for literal in literals])
        return _compared(name, op, literals)


def _known_as(table: Table) -> str:
    return f"[t{table.number}]" if table.is_repeated else f"[{table.type.object}]"


def _declared(table: Table) -> str:
    """Some sites refuse aliases, so only a self join gets them."""
    return f"[{table.type.object}]" + (f" AS {_known_as(table)}" if table.is_repeated else "")


def _joined(table: Table) -> str:
    assert table.anchor
    level = "" if table.level is None else f", {table.level}"
    join = "OUTER JOIN" if table.is_outer else "JOIN"
    return f"{join} {_declared(table)} ON {table.relation}({_known_as(table.anchor)}{level})"


def _either(parts: Sequence[Where]) -> Where:
    clauses = [clause for part in parts for clause in part.clauses]
    if [] in clauses or len(clauses) > _MOST_CLAUSES:
        return _ANYTHING
    return Where(clauses, all(part.is_exact for part in parts))


def _listed(name: str, literals: Sequence[str], *, always_in: bool = False) -> Where:
    if len(literals) > LONGEST_LIST:
        return _ANYTHING
    if len(literals) == 1 and not always_in:
        return Where([[f"{name} = {literals[0]}"]])
    return Where([[f"{name} IN ({', '.join(literals)})"]] if literals else [])


def _compared(name: str, op: Op, literals: Sequence[str]) -> Where:
    if op is Op.IN:
        return _listed(name, literals)
    sign = "<>" if op is Op.NOT_IN else op
    return (
        Where([[f"{name} {sign} {literal}" for literal in literals]])
        if 0 < len(literals) <= _MOST_CLAUSES
        else _ANYTHING
    )


def _choices(own: TypeField, names: Collection[str]) -> list[str]:
    return [f"'{one.name}'" if _is_plain(one.name) else str(int(one.id)) for one in own.choices if one.name in names]


def _number(value: Value) -> str:
    return str(value).upper() if isinstance(value, bool) else f"{Decimal(str(value)):f}"


def _is_plain(text: str) -> bool:
    """Beyond ASCII, we cannot count on the database to ignore a letter's case."""
    return all(
        char not in "'\\" and char.isprintable() and (char.isascii() or char.lower() == char.upper()) for char in text
    )


def _text(name: str, own: TypeField, op: Op, values: list[str]) -> Where:
    is_long = own.kind is Kind.RICH_TEXT
    if op in (Op.IN, Op.NOT_IN) and not is_long and all(map(_is_plain, values)):
        return _compared(name, op, [f"'{value}'" for value in values])
    if is_long or op not in (Op.IN, Op.LIKE):  # Long text is judged without its markup.
        return _ANYTHING
    patterns = [segments(values[0])] if op is Op.LIKE else [[list(value)] for value in values]
    likes = []
    for pattern in patterns:
        kept = [[char if char and char not in "%_[" and _is_plain(char) else "%" for char in part] for part in pattern]
        text = re.sub("%+", "%", "%".join(map("".join, kept)))
        likes.append(Where([[f"{name} LIKE '{text}'"]], is_exact=all("%" not in part for part in kept)))
    return _either(likes)
