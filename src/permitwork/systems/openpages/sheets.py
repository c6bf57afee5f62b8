"""A query's rows on their way to a spreadsheet, and a type as a spreadsheet's rows fill it."""

from collections.abc import AsyncIterator, Collection, Sequence
from typing import TYPE_CHECKING

from permitwork.core.errors import Failure
from permitwork.core.plans.steps import Step
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed
from permitwork.core.records.values import Value
from permitwork.core.sheets.table import BadRow, Extract, Table, Values
from permitwork.core.system import Page, Wanted
from permitwork.systems.openpages.query.presenting import labels_of
from permitwork.systems.openpages.query.running import Answer
from permitwork.systems.openpages.query.terms import Term
from permitwork.systems.openpages.schema.fields import ID, NAME
from permitwork.systems.openpages.schema.types import PRIMARY_PARENT, ObjectType
from permitwork.systems.openpages.writes.actions import check_parent

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages


async def extract_of(openpages: "OpenPages", answer: Answer) -> Extract:
    """The fields of the rows' own type go by system name. No other heading can be taken for one of them."""
    subject = answer.subject
    own = {ID: subject.id} if subject else {}
    others: dict[str, Term] = {}
    for (term, *_), label in zip(answer.outputs, labels_of(answer.outputs), strict=True):
        if term.field and term.table and term.table is subject:
            own[term.field.name] = term
        elif term.field and term.table and subject:
            others[f"{term.table.title}.{term.field.name}"] = term
        else:
            others[f"computed {label}" if subject and subject.type.fields_like(label) else label] = term
    terms = own | others

    async def pages() -> AsyncIterator[Page]:
        rows = ({heading: displayed(term.kind, term.of(row)) for heading, term in terms.items()} for row in answer.rows)
        yield Page([Record("", values=values) for values in rows], len(answer.rows), has_more=False)

    return Extract({heading: term.kind for heading, term in terms.items()}, own, await openpages.zone(), pages())


class TypeTable(Table):
    """A row means the object with its Resource ID or, lacking one, its Name."""

    def __init__(self, openpages: "OpenPages", kind: ObjectType) -> None:
        super().__init__(openpages, kind.object, kind)
        self.aliases = {"parent": PRIMARY_PARENT, "id": ID} | {
            one.full_label: one.name for one in kind.columns.values()
        }
        self._openpages = openpages
        self._kind = kind
        self._unresolved: set[str] = set()
        self._parents: dict[str, str] = {}  # Each parent as the file names it, with its title.
        self._bad_parents: dict[str, str] = {}

    def identity(self, values: Values) -> tuple[str, ...]:
        return next(((name,) for name in (ID, NAME) if values.get(name) is not None), ())

    def understand(self, values: Values) -> Values:
        if (parent := values.get(PRIMARY_PARENT)) is not None:
            self._unresolved.add(str(parent))
        return {name: self._as_stored(name, value) for name, value in values.items()}

    def _as_stored(self, name: str, value: Value) -> Value:
        own = self._kind.field_named(name)
        try:
            return str(own.as_meant(value)) if own.is_enum and value is not None else value
        except Failure as failure:
            raise BadRow(f"{failure.problem}: {failure.remedy}") from None

    def complete(self, values: Values) -> Values:
        if values.get(ID) is not None:
            raise BadRow(f"no {self.subject} has this {ID}: empty that cell to create one")
        return values

    async def find(self, names: Sequence[str], keys: Collection[tuple[Value, ...]], wanted: Wanted) -> list[Record]:
        records = await self._openpages.reader.where(self._kind, names[0], [key[0] for key in keys], wanted.fields)
        await self._resolve_parents()
        spellings: dict[Value, str] = {title: text for text, title in self._parents.items()}
        for values in (record.values for record in records if record.values.get(PRIMARY_PARENT) in spellings):
            values[PRIMARY_PARENT] = spellings[values[PRIMARY_PARENT]]  # So that the same parent is no change.
        return records

    async def vet(self, steps: Sequence[Step]) -> dict[str, str]:
        await self._resolve_parents()
        refusals = {}
        for step in steps:
            if step.op == "create" and NAME in step.fields:
                step.label = f"{step.fields[NAME].after} {step.label.strip()}"
            if parent := step.fields.get(PRIMARY_PARENT):
                if step.op == "update":
                    refusals[step.ref] = "an import cannot move an object to another parent"
                elif str(parent.after) in self._bad_parents:
                    refusals[step.ref] = self._bad_parents[str(parent.after)]
        return refusals

    async def _resolve_parents(self) -> None:
        for text in self._unresolved - self._parents.keys() - self._bad_parents.keys():
            try:
                parent = await self._openpages.reader.find(text)
                await check_parent(self._openpages, self.subject, parent)
                self._parents[text] = parent.title
            except Failure as failure:
                self._bad_parents[text] = f"{failure.problem}: {failure.remedy}"
        self._unresolved.clear()
