"""What a job must change. Each expectation takes its share of the differences, and what is left is collateral."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evaluation.answers import BrokenJobError
from evaluation.data import Differences, RowId, States, Tables
from evaluation.systems import System


@dataclass(frozen=True)
class Meets:
    """A condition in SQL, where `{}` stands for the column."""

    condition: str


Values = Mapping[str, str | float | Meets]


def containing(text: str) -> Meets:
    return Meets(f"{{}} like '%{text}%'")


def result_of(query: str) -> Meets:
    """The query reads the final data. `before.TABLE` reads the first."""
    return Meets(f"{{}} = ({query})")


def days_ahead(days: int, time: str = "%") -> Meets:
    return Meets(f"local({{}}) like date(:today, '+{days} days') || ' {time}'")


def _condition(values: Values) -> str:
    tests = {name: value if isinstance(value, Meets) else Meets(f"{{}} = {value!r}") for name, value in values.items()}
    return " and ".join(test.condition.replace("{}", f'"{name}"') for name, test in tests.items())


def _targets(before: Tables, table: str, where: str) -> set[RowId]:
    if not (rows := before.matching(table, where)):
        raise BrokenJobError(f"no row of {table} has {where}")
    return rows


@dataclass(frozen=True)
class Updated:
    """Every row that met `where` before the job now has the values."""

    table: str
    where: str
    values: Values
    also: Sequence[str] = ()  # Columns that may change along with them.

    def claim(self, states: States, left: Differences) -> str | None:
        targets = _targets(states.before, self.table, self.where)
        for row in targets & left.updated.keys():
            left.updated[row] -= {*self.values, *self.also}
        missed = targets - states.after.matching(self.table, _condition(self.values))
        problem = f"{len(missed)} of {len(targets)} {self.table} rows lack the right {', '.join(self.values)}"
        return problem if missed else None


@dataclass(frozen=True)
class Added:
    """Exactly one new row has the values."""

    table: str
    values: Values

    def claim(self, states: States, left: Differences) -> str | None:
        new = states.after.matching(self.table, _condition(self.values)) & left.added
        left.added -= new
        return None if len(new) == 1 else f"{len(new)} new {self.table} rows have the right {', '.join(self.values)}"


@dataclass(frozen=True)
class Removed:
    table: str
    where: str

    def claim(self, states: States, left: Differences) -> str | None:
        targets = _targets(states.before, self.table, self.where)
        kept = targets - left.removed
        left.removed -= targets
        return f"{len(kept)} {self.table} rows were not removed" if kept else None


@dataclass(frozen=True)
class MayChange:
    """What follows from the job, or is a fair way to do it. With `columns`, rows may not come or go."""

    tables: str
    where: str
    columns: Sequence[str] = ()

    def claim(self, states: States, left: Differences) -> None:
        for table in self.tables.split():
            old, new = states.before.matching(table, self.where), states.after.matching(table, self.where)
            for row in old & left.updated.keys():
                left.updated[row] -= set(self.columns or left.updated[row])
            if not self.columns:
                left.removed -= old
                left.added -= new


Change = Updated | Added | Removed | MayChange


def problems_with(expected: Sequence[Change], states: States, system: System) -> list[str]:
    left = states.differences(system)
    problems = [problem for change in expected if (problem := change.claim(states, left))]
    collateral = sorted(set(_describe(left)))
    return [*problems, f"not asked for: {', '.join(collateral)}"] if collateral else problems


def _describe(left: Differences) -> Iterator[str]:
    yield from (f"added to {table}" for table, _ in left.added)
    yield from (f"removed from {table}" for table, _ in left.removed)
    yield from (f"changed {table}.{column}" for (table, _), columns in left.updated.items() for column in columns)
