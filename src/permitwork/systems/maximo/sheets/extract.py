"""Reads every row of a query, a page at a time."""

import sys
from collections.abc import AsyncIterator

from permitwork.core.records.record import Record
from permitwork.core.records.values import Kind
from permitwork.core.sheets.table import Extract
from permitwork.core.system import Page
from permitwork.store.rows import WorkingSet
from permitwork.systems.maximo.connector import Maximo
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.members import records_of
from permitwork.systems.maximo.query.running import QueryRun
from permitwork.systems.maximo.query.view import View

_RECORDS_AT_ONCE = 1000


async def extract(maximo: Maximo, working_set: WorkingSet) -> Extract:
    run = QueryRun(working_set, maximo.dictionary, maximo.reader, maximo.policy, maximo.settings)
    view = await run.view()
    shape = view.selection.shape
    # An import needs the keys to find each record again.
    keys = {name: (name, shape.fields[name].kind) for name in shape.keys if name in shape.fields}
    view.columns = {name: key for name, key in keys.items() if name not in view.columns} | view.columns
    _show_every_child_row(view)
    own = [heading for heading in view.columns if heading in shape.fields]
    pages = _pages(maximo, view, await run.criteria(), await run.params())
    return Extract(_columns(view), own, await maximo.zone(), pages)


def _show_every_child_row(view: View) -> None:
    for table in view.tables.values():
        if table.limit == View.limit:
            table.limit = sys.maxsize
        _show_every_child_row(table)


def _columns(view: View, prefix: str = "") -> dict[str, Kind]:
    columns = {prefix + heading: kind for heading, (_, kind) in view.columns.items()}
    for name, table in view.tables.items():
        columns |= _columns(table, f"{prefix}{name}.")
    return columns


async def _pages(maximo: Maximo, view: View, criteria: Criteria, params: dict[str, str]) -> AsyncIterator[Page]:
    remote = criteria.remote()
    if remote.is_one_exact_clause and criteria.sorts_remotely:
        pager = maximo.reader.pager(view.selection, remote.clauses[0], params | view.child_filters(), criteria.ordering)
        while not pager.exhausted:
            records = records_of(await pager.take_page(), view.selection, maximo.policy)
            yield Page(view.project(records), pager.total, not pager.exhausted)
        return
    # Maximo cannot answer this filter or order itself. Only the ids of the matches are kept.
    refs = [record.ref for record in criteria.sorted(await maximo.reader.scan(criteria, remote, params))]
    for start in range(0, len(refs), _RECORDS_AT_ONCE):
        end = start + _RECORDS_AT_ONCE
        found: dict[str, Record] = await maximo.reader.by_refs(view.selection, refs[start:end], view.child_filters())
        yield Page(view.project(list(found.values())), len(refs), end < len(refs))
