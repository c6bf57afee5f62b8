"""What a statement is made of once its names are resolved: tables, values worked out from a row, and tests."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any

from permitwork.core.aggregates.request import Function
from permitwork.core.errors import Failure, quoted
from permitwork.core.filters.evaluate import predicate
from permitwork.core.filters.tree import And, Condition, Filter, Op, all_of, any_of, conditions, negated
from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind, Value, comparable
from permitwork.systems.openpages.query.grammar import Node
from permitwork.systems.openpages.schema.fields import ID, TypeField
from permitwork.systems.openpages.schema.types import ObjectType

Row = dict[str, Value]  # By the keys of terms.


@dataclass(eq=False)
class Table:
    number: int
    type: ObjectType
    alias: str | None = None
    relation: str = ""  # PARENT, CHILD or ANCESTOR, said of the anchor.
    anchor: "Table | None" = None
    level: int | None = None
    is_outer: bool = False
    is_repeated: bool = False  # Its type occurs twice.
    conditions: list[Node] = field(default_factory=list)  # What its ON says besides the relation.

    @property
    def title(self) -> str:
        return self.alias or self.type.object

    @cached_property
    def id(self) -> "Term":
        return self.column(ID)

    def column(self, name: str) -> "Term":
        own = self.type.columns[name]
        return Term(key_for("column", self.number, name), own.kind, field=own, table=self)

    def hangs_on(self, other: "Table") -> bool:
        return self is other or (self.anchor is not None and self.anchor.hangs_on(other))


@dataclass(eq=False)
class Term:
    """A column, a constant, an aggregate, or something computed from `parts`. Equal terms have equal keys."""

    key: str
    kind: Kind
    compute: Callable[[Row], Value] = lambda row: None
    parts: tuple["Term", ...] = ()
    field: TypeField | None = None  # Whose values it takes.
    table: Table | None = None  # For a column.
    is_constant: bool = False
    function: Function | None = None  # For an aggregate, of its one part.
    is_distinct: bool = False
    is_day: bool = False  # The day of its one part, which is a time.
    is_rating: bool = False  # The place of its one part on that part's scale.
    members: tuple[str, ...] = ()  # Whether its one part, a multi-choice field, holds any of these.

    def of(self, row: Row) -> Value:
        return row[self.key] if self.key in row else self.compute(row)

    def walk(self) -> Iterator["Term"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts)

    @property
    def holds_choices(self) -> bool:
        """Even by way of COALESCE or the like. The alphabet says nothing of their order."""
        return self.kind.is_text and any(inner.field and inner.field.is_enum for inner in self.walk())

    def rank(self, value: Value) -> Any:
        """Ratings go from low to high, with the unrated as empty. Other choices go in the order of their list."""
        if value is not None and self.field and self.field.data_type == "enum":
            return self._places.get(value, None if self.field.ratings else len(self._places))
        return comparable(self.kind, value)

    @cached_property
    def _places(self) -> dict[Value, int]:
        assert self.field
        return {choice.shown: place for place, choice in enumerate(self.field.ratings or self.field.choices)}


def key_for(*structure: object) -> str:
    return blake2b(repr(structure).encode(errors="backslashreplace"), digest_size=10).hexdigest()


def constant(value: Value, kind: Kind | None = None) -> Term:
    kinds = {bool: Kind.BOOLEAN, int: Kind.INTEGER, float: Kind.DECIMAL}
    return Term(
        key_for("constant", value), kind or kinds.get(type(value), Kind.TEXT), lambda row: value, is_constant=True
    )


def computed(name: str, kind: Kind, work: Callable[..., Value], *parts: Term, takes_empty: bool = False) -> Term:
    """As in SQL, an empty part makes the whole empty."""

    def compute(row: Row) -> Value:
        values = [part.of(row) for part in parts]
        return work(*values) if takes_empty or None not in values else None

    key = key_for(name, *(part.key for part in parts))
    return Term(key, kind, compute, parts, is_constant=all(part.is_constant for part in parts))


def rating_of(term: Term) -> Term:
    """Its place on its scale, as a number."""
    if not (term.field and term.field.ratings):
        own = next(inner.field for inner in term.walk() if inner.field and inner.field.is_enum)
        listed = ", ".join(quoted(choice.shown) for choice in own.choices[:40])
        subject = own.name if term.field else f"what is worked out from {own.name}"
        raise Failure("bad_filter", f"{subject} has no known order from low to high", f"use IN with some of {listed}")
    place = computed("rating", Kind.INTEGER, term.rank, term)
    place.is_rating = True
    return place


def columns_in(terms: Iterable[Term]) -> list[Term]:
    return list({inner.key: inner for term in terms for inner in term.walk() if inner.table}.values())


@dataclass(frozen=True)
class Test:
    """A filter of the core's, whose conditions name terms by their keys."""

    tree: Filter
    terms: Mapping[str, Term]

    @classmethod
    def that(cls, term: Term, op: Op, *values: Value) -> "Test":
        return cls(Condition(term.key, op, values), {term.key: term})

    @classmethod
    def unknown(cls) -> "Test":
        """Neither it nor its opposite holds."""
        return cls.that(constant(None), Op.NOT_IN)

    @classmethod
    def all(cls, *tests: "Test") -> "Test":
        return cls(all_of(*(test.tree for test in tests)), _terms_of(tests))

    @classmethod
    def any(cls, *tests: "Test") -> "Test":
        return cls(any_of(*(test.tree for test in tests)), _terms_of(tests))

    def unless(self, is_negated: object) -> "Test":
        return Test(negated(self.tree), self.terms) if is_negated else self

    @property
    def conjuncts(self) -> list["Test"]:
        parts = self.tree.parts if isinstance(self.tree, And) else (self.tree,)
        return [Test(part, {one.name: self.terms[one.name] for one in conditions(part)}) for part in parts]

    def holds(self, row: Row) -> bool:
        return self._predicate(Record("", values={key: term.of(row) for key, term in self.terms.items()}))

    @cached_property
    def _predicate(self) -> Callable[[Record], bool]:
        return predicate(self.tree, {key: term.kind for key, term in self.terms.items()})


def _terms_of(tests: Iterable[Test]) -> dict[str, Term]:
    return {key: term for test in tests for key, term in test.terms.items()}
