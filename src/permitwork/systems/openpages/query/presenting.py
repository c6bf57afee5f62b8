"""Lays an answer out: as a table with both names in its header, or as JSON with both names in every row."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from permitwork.core.call import Call
from permitwork.core.records.record import Record
from permitwork.core.records.text import displayed, shortened
from permitwork.core.records.values import Value
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.working_sets.access import new_working_set, numbered
from permitwork.systems.openpages.query.grammar import parse_statement
from permitwork.systems.openpages.query.running import Answer, Output, Run
from permitwork.systems.openpages.query.terms import Row, Term
from permitwork.systems.openpages.schema.catalogue import Catalogue
from permitwork.systems.openpages.schema.fields import SEPARATOR
from permitwork.systems.openpages.tools.arguments import Statement
from permitwork.systems.openpages.tools.common import asking

if TYPE_CHECKING:
    from permitwork.store.database import Transaction
    from permitwork.systems.openpages.connector import OpenPages

_TEXT_IN_A_LIST = 240


async def execute(call: Call, openpages: "OpenPages", args: Statement) -> Result:
    started = time.perf_counter()
    asked = asking(args.localized_sql, args.parameters, args.language)
    run = openpages.run(asked)
    answer = await run.answer(parse_statement(args.localized_sql, call.settings), args.offset, args.max_rows)
    facts: dict[str, Any] = {}
    numbers: list[Value] | None = None
    if answer.subject:
        facts["wsId"], numbers = await open_working_set(call, openpages, answer, asked)
        facts |= given(rows_are=len(answer.binder.scope.tables) > 1 and answer.subject.title)
    if args.language and (used := await run.catalogue.language_used()) != args.language:
        facts["language_used"] = used
    facts |= given(currency=await currency_of(run.catalogue, answer))
    facts |= {} if answer.total is None else {"total": answer.total}
    limit = call.settings.max_result_chars
    texts = sum(output.term.kind.is_text for output in answer.outputs) or 1
    layout = _Layout(answer, args, _TEXT_IN_A_LIST if len(answer.rows) > 1 else limit // 4 // texts)

    def build(count: int) -> Result:
        more = (answer.has_more or count < len(answer.rows)) and f"offset={args.offset + count}"
        notes = given(shortened=layout.has_shortened and "wxo_op_get_object gives a whole text")
        if args.response_format != "json":
            return Result(facts | {"shown": count, "more": more} | notes, [layout.table(count, numbers)])
        shape = {"success": True, "query_resolved": _resolved(run), "results": layout.objects(count)}
        elapsed = round((time.perf_counter() - started) * 1000)
        counts = {"row_count": count, "has_more": bool(more), "execution_time_ms": elapsed}
        return Result(shape | counts | facts | given(more=more) | notes)

    return build(largest_that_fits(len(answer.rows), build, limit))


async def open_working_set(
    call: Call, openpages: "OpenPages", answer: Answer, asked: dict[str, Any]
) -> tuple[str, list[Value]]:
    """Its id, and each row's number. An object that a join repeats keeps one number."""
    subject = answer.subject
    assert subject
    records = records_of(answer)
    if asked["language"] not in (None, openpages.site.language):
        records = [Record(record.ref) for record in records]  # Staging would take their labels for changed values.
    working_set = new_working_set(call, openpages, subject.type.object)
    working_set.query = asked
    rows = numbered([], records, 0)

    def save(tx: "Transaction") -> None:
        tx.working_sets.add(working_set)
        tx.working_sets.save_rows(working_set.id, rows)

    await call.note(save)
    numbers = {row.ref: row.number for row in rows}
    return working_set.id, [numbers.get(str(subject.id.of(row))) for row in answer.rows]


async def currency_of(catalogue: Catalogue, answer: Answer) -> str | None:
    """Of the amounts in an answer, if it has any."""
    used = (inner.field for output in answer.outputs for inner in output.term.walk())
    amounts = {own.name for own in used if own and own.is_amount}
    types = (table.type for table in answer.binder.scope.tables if amounts & table.type.columns.keys())
    kind = next(types, None)
    return await catalogue.currency(kind) if kind and answer.rows else None


def records_of(answer: Answer) -> list[Record]:
    """The objects that the rows stand for, each once, with those of its fields that were selected."""
    subject = answer.subject
    assert subject
    own = {out.term.field.name: out.term for out in answer.outputs if out.term.table is subject and out.term.field}
    rows = {str(ref): row for row in answer.rows if (ref := subject.id.of(row))}
    return [
        Record(ref, values={name: displayed(term.kind, term.of(row)) for name, term in own.items()})
        for ref, row in rows.items()
    ]


def _resolved(run: Run) -> dict[str, Any]:
    mappings = [
        {"bracketed_name": written, "technical_name": name, "type": kind, "confidence": "high"}
        for (written, kind), name in run.mappings.items()
    ]
    return {"original_sql": run.text, "technical_sql": "; ".join(run.fetcher.statements), "name_mappings": mappings}


def labels_of(outputs: Sequence[Output]) -> list[str]:
    def label(output: Output) -> str:
        return output.field.title if output.field and not output.has_alias else output.written

    return _distinct_names(outputs, label, labelled=True)


def headings_of(outputs: Sequence[Output]) -> list[str]:
    """The label, then the system name where that says more."""
    names = [out.field.name if out.field and not out.has_alias else "" for out in outputs]
    return [
        label if label.endswith(name) else f"{label} [{name}]"
        for label, name in zip(labels_of(outputs), names, strict=True)
    ]


def _distinct_names(outputs: Sequence[Output], name_of: Callable[[Output], str], *, labelled: bool) -> list[str]:
    """A name that repeats across tables is prefixed with its type. One that still repeats is numbered."""
    owners: dict[str, set[object]] = {}
    for output in outputs:
        owners.setdefault(name_of(output), set()).add(output.term.table)
    names, uses = [], Counter[str]()
    for output in outputs:
        name, table = name_of(output), output.term.table
        if table and len(owners[name]) > 1:
            owner = table.title if table.is_repeated else table.type.entry.label if labelled else table.type.object
            name = f"{owner}.{name}"
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


class _Layout:
    def __init__(self, answer: Answer, args: Statement, text_limit: int) -> None:
        self._answer = answer
        self._outputs = answer.outputs
        self._with_both = args.return_both_names
        self._text_limit = text_limit
        self.has_shortened = False
        self._rows = [[self._cell(output.term, row) for output in answer.outputs] for row in answer.rows]

    def _cell(self, term: Term, row: Row) -> Value:
        value = self._answer.shown(term, row)
        if not isinstance(value, str) or (term.field and term.field.is_enum):
            return value
        short = shortened(value, self._text_limit)
        self.has_shortened |= short is not value
        return short

    def table(self, count: int, numbers: Sequence[Value] | None) -> Table:
        headings = headings_of(self._outputs) if self._with_both else labels_of(self._outputs)
        if numbers is None:
            return Table(headings, self._rows[:count])
        return Table(
            ["#", *headings], [[number, *row] for number, row in zip(numbers[:count], self._rows, strict=False)]
        )

    def objects(self, count: int) -> list[dict[str, Any]]:
        outputs = self._outputs
        localized = _distinct_names(outputs, lambda out: out.written, labelled=True)
        technical = _distinct_names(outputs, lambda out: out.field.name if out.field else out.written, labelled=False)
        objects = []
        for cells, row in zip(self._rows[:count], self._answer.rows, strict=False):
            shown = [_as_json(output.term, cell) for output, cell in zip(outputs, cells, strict=True)]
            named = [_technical(output.term, cell, row) for output, cell in zip(outputs, shown, strict=True)]
            both = {"technical": dict(zip(technical, named, strict=True))} if self._with_both else {}
            objects.append({"localized": dict(zip(localized, shown, strict=True))} | both)
        return objects


def _as_json(term: Term, cell: Value) -> Value:
    return str(cell) if cell is not None and term.field and term.field.data_type == "id" else cell


def _technical(term: Term, shown: Value, row: Row) -> Value:
    if term.field is None or shown is None:
        return shown
    if term.field.is_enum:
        return SEPARATOR.join(term.field.names_in(shown))
    return term.of(row) if term.field.is_user_id else shown
