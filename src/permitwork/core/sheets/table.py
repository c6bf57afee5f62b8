"""What a system provides so that one kind of its records can be imported and exported."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import tzinfo

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind, Value
from permitwork.core.system import Connector, Page, Wanted
from permitwork.core.tools.arguments import Arguments, FilterText

Values = dict[str, Value]
Progress = Callable[[str, int, int | None], Awaitable[None]]  # The stage, the rows done, and the rows in all.


class BadRow(Exception):
    """The message says why the row is set aside."""


class Table(ABC):
    aliases: Mapping[str, str] = {}  # Headings besides names and titles, each with its field.
    durations: Mapping[str, int] = {}  # Fields that hold a length of time, each with the seconds in its unit.
    may_load_unattended = False  # Whether `--yes` may stand in for the person at the terminal.

    def __init__(self, connector: Connector, subject: str, shape: Shape) -> None:
        self.connector = connector
        self.subject = subject
        self.shape = shape

    @abstractmethod
    async def find(self, names: Sequence[str], keys: Collection[tuple[Value, ...]], wanted: Wanted) -> list[Record]:
        """At least every record that holds one of these keys in the named fields, whatever the letter case."""

    def identity(self, values: Values) -> tuple[str, ...]:
        """The fields that tell which record a row means. Empty if it has no id."""
        keys = self.shape.keys
        return keys if all(values.get(name) is not None for name in keys) else ()

    def identifies(self, name: str) -> bool:
        return name in self.shape.keys or name == self.shape.unique_id

    def understand(self, values: Values) -> Values:
        """A row in the system's own words. May raise BadRow."""
        return values

    def complete(self, values: Values) -> Values:
        """What a new record needs besides its row. May raise BadRow."""
        return values

    async def made_from(self, drafts: Collection[str]) -> dict[str, str] | None:
        """The records that these rows without an id made before. None leaves that to the journal of plans."""
        return None

    async def lookalikes(self, creates: Sequence[Step]) -> list[Record] | None:
        """At least every record that holds all the values of one of these. None if there are too many."""
        return await self.connector.lookalikes(self.subject, creates)

    async def vet(self, steps: Sequence[Step]) -> dict[str, str]:
        """Why the system would refuse some of these, by their refs. It may add to the others."""
        return {}

    def groundwork(self, steps: Sequence[Step]) -> list[Step]:
        """Steps that must run before these, such as making the assets that they name."""
        return []


@dataclass
class Extract:
    """A query's rows, on their way to a file."""

    columns: Mapping[str, Kind]  # By heading. A child's field is headed `child.field`.
    own: Collection[str]  # The headings that are fields of the record itself.
    zone: tzinfo
    pages: AsyncIterator[Page]


class Wish(Arguments):
    where: FilterText | None = None
    select: list[str] = Field(default_factory=list)
    order_by: list[str] = Field(default_factory=list)


@dataclass(frozen=True)
class Sheets:
    """How the command line reaches a system's tables, by name."""

    table: Callable[[Call, str], Awaitable[Table]]
    extract: Callable[[Call, str, Wish], Awaitable[Extract]]


def sheets_of(call: Call, system: str) -> Sheets:
    offered = {name: served.sheets for name, served in call.runtime.systems.items() if served.sheets}
    if system.lower() not in offered:
        remedy = f"name {' or '.join(offered) or 'another system'}, or set this one up first"
        raise Failure("not_configured", f"{quoted(system, 40)} is not a configured system with spreadsheets", remedy)
    return offered[system.lower()]
