"""Reads the rows of joined tables that pass a test, asking OpenPages for as few as it safely can."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from permitwork.core.errors import Failure
from permitwork.core.filters.tree import Condition, Filter, Op
from permitwork.core.records.values import Kind
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.client import BadReply, Client, unexpected
from permitwork.systems.openpages.query.statement import LONGEST_LIST, Where, Writer
from permitwork.systems.openpages.query.terms import Row, Table, Term, Test, columns_in

PAGE = 500


class Sort(NamedTuple):
    term: Term
    descends: bool = False
    empty_first: bool = False


@dataclass
class Reading:
    tables: list[Table]
    terms: list[Term]  # Whose columns are wanted.
    test: Test
    join_tests: dict[Table, Test] = field(default_factory=dict)  # What the ON of an outer join says besides.

    def __post_init__(self) -> None:
        tested = (term for test in (self.test, *self.join_tests.values()) for term in test.terms.values())
        self.ids = [table.id for table in self.tables]
        self.columns = columns_in([*self.ids, *self.terms, *tested])
        self.writer = Writer(self.tables, [one for one in self.tables if any(map(one.hangs_on, self.join_tests))])
        self.where = self.writer.where(self.test)
        self.is_direct = len(self.tables) == 1 and self.where.is_exact  # OpenPages can page, sort and count it.


@dataclass
class Fetcher:
    """Serves one call, within one limit on the rows read."""

    client: Client
    most_rows: int
    statements: list[str] = field(default_factory=list)  # The first that was sent for each reading.
    _rows_read: int = 0

    async def all(self, reading: Reading) -> list[Row]:
        return await self.window(reading, 0, self.most_rows + 1)

    async def window(self, reading: Reading, skip: int, count: int) -> list[Row]:
        """In the order of their ids."""
        return await self._window(await self._anchored(reading), skip, count)

    async def _window(self, reading: Reading, skip: int, count: int) -> list[Row]:
        if reading.join_tests:
            joined = _outer_joined([row async for page in self._pages(reading, 0, PAGE) for row in page], reading)
            return [row for row in joined if reading.test.holds(row)][skip : skip + count]
        skipped = skip if reading.is_direct else 0
        end = skip - skipped + count
        rows: list[Row] = []
        async for page in self._pages(reading, skipped, min(end, PAGE) if reading.where.is_exact else PAGE):
            rows += filter(reading.test.holds, page)
            if len(rows) >= end:
                break
        return rows[skip - skipped : end]

    async def sorted_window(self, reading: Reading, order: Sequence[Sort], skip: int, count: int) -> list[Row] | None:
        """None unless OpenPages can sort it. Databases differ on where empty values go, so those are read apart."""
        first, *others = order
        if not reading.is_direct or not all(_is_sortable(sort.term) for sort in order) or first.empty_first:
            return None
        if not all(_is_always_filled(sort.term) for sort in others) or (others and first.term.kind is Kind.DATE):
            return None
        if _is_always_filled(first.term):
            return await self._in_order(reading, reading.where, order, skip, count)
        name = reading.writer.name(first.term)
        filled = reading.where.also(f"{name} IS NOT NULL")
        rows = await self._in_order(reading, filled, order, skip, count)
        if len(rows) == count:
            return rows
        passed = 0
        if skip and not rows:
            passed = skip - sum(number for _, number in await self._counts(reading, filled, []) or ())
        return rows + await self._in_order(
            reading, reading.where.also(f"{name} IS NULL"), others, passed, count - len(rows)
        )

    async def counts(self, reading: Reading, groups: Sequence[Term]) -> list[tuple[Row, int]] | None:
        """How many rows each group has, if OpenPages can count them in one page."""
        can_group = all(term.table and term.field and term.field.data_type == "enum" for term in groups)
        return await self._counts(reading, reading.where, groups) if reading.is_direct and can_group else None

    async def _counts(self, reading: Reading, where: Where, groups: Sequence[Term]) -> list[tuple[Row, int]] | None:
        if not where.clauses:
            return []
        names = [reading.writer.name(term) for term in groups]
        statement = reading.writer.statement([*names, f"COUNT({reading.writer.name(reading.ids[0])})"], where, names)
        self.statements.append(statement)
        rows, has_more = await self._page(reading, statement, 0, PAGE)
        return None if has_more else [(_row(groups, cells[:-1]), int(cells[-1].get("value") or 0)) for cells in rows]

    async def _in_order(
        self, reading: Reading, where: Where, order: Sequence[Sort], skip: int, count: int
    ) -> list[Row]:
        name = reading.writer.name
        keys: dict[str, bool] = {}
        for sort in (*order, Sort(reading.ids[0])):  # Without the id, ties could fall differently on each page.
            keys.setdefault(name(sort.term), sort.descends)
        ordering = [f"{key} DESC" if descends else key for key, descends in keys.items()]
        statement = reading.writer.statement(map(name, reading.columns), where, order=ordering)
        self.statements.append(statement)
        rows: dict[object, Row] = {}
        has_more = bool(where.clauses)
        while has_more and len(rows) < count:
            page, has_more = await self._page(reading, statement, skip, min(count - len(rows), PAGE))
            rows |= {row[reading.ids[0].key]: row for row in (_row(reading.columns, cells) for cells in page)}
            skip += len(page)
        return list(rows.values())

    async def _pages(self, reading: Reading, offset: int, size: int) -> AsyncIterator[list[Row]]:
        """Each page goes on from the last id seen, so that rows added or removed meanwhile shift nothing."""
        writer, where, root = reading.writer, reading.where, reading.ids[0]
        names, ids = [writer.name(term) for term in reading.columns], [writer.name(term) for term in reading.ids]
        self.statements.append(writer.statement(names, where, order=ids))
        seen: set[tuple[object, ...]] = set()
        last, has_more = None, bool(where.clauses)
        while has_more:
            cells, has_more = await self._page(reading, writer.statement(names, where, order=ids), offset, size)
            page = [_row(reading.columns, row) for row in cells]
            fresh = {key: row for row in page if (key := tuple(row[term.key] for term in reading.ids)) not in seen}
            seen.update(fresh)
            yield list(fresh.values())
            if page and len(ids) == 1:
                where, offset = reading.where.also(f"{ids[0]} > {page[-1][root.key]}"), 0
            elif page and page[-1][root.key] == last:
                offset += len(page)  # One object's joined rows fill a page.
            elif page:
                last = page[-1][root.key]
                where, offset = reading.where.also(f"{ids[0]} >= {last}"), 0
            size = PAGE

    async def _page(self, reading: Reading, statement: str, offset: int, size: int) -> tuple[list[list[Json]], bool]:
        has_text = any(
            term.field and term.kind.is_text and not term.field.is_enum for term in reading.test.terms.values()
        )
        try:
            rows, has_more = await self.client.query(statement, offset, size, ignore_case=has_text)
        except BadReply as refusal:
            if refusal.status == 400 and any(table.is_repeated for table in reading.tables):
                remedy = "a self join needs aliases, which some sites refuse: use wxo_op_get_object for the links"
                raise Failure(refusal.code, refusal.problem, remedy) from None
            raise
        self._rows_read += len(rows)
        if self._rows_read > self.most_rows:
            problem = f"the answer has to be worked out from more than {self.most_rows:,} rows"
            raise Failure("too_many_rows", problem, "narrow the WHERE, or raise MCP_MAX_SCAN_ROWS")
        return rows, has_more

    async def _anchored(self, reading: Reading) -> Reading:
        """ANCESTOR needs the ids to start from. If the query names those objects otherwise, they are looked up."""
        for anchor in {table.anchor for table in reading.tables if table.relation == "ANCESTOR" and table.anchor}:
            own = [
                part
                for part in reading.test.conjuncts
                if {term.table for term in columns_in(part.terms.values())} == {anchor}
            ]
            if any(_lists_ids(part.tree, anchor) for part in own):
                continue
            rows = await self._window(Reading([anchor], [], Test.all(*own)), 0, LONGEST_LIST + 1)
            if len(rows) > LONGEST_LIST:
                problem = f"ANCESTOR would start from more than {LONGEST_LIST} {anchor.type.object} objects"
                raise Failure("too_many_rows", problem, "narrow them in WHERE, or join step by step with PARENT")
            among = Test.that(anchor.id, Op.IN, *(row[anchor.id.key] for row in rows))
            reading = Reading(reading.tables, reading.terms, Test.all(among, reading.test), reading.join_tests)
        return reading


def _row(columns: Sequence[Term], cells: list[Json]) -> Row:
    if len(cells) != len(columns):
        raise unexpected(f"rows of {len(columns)} cells")
    return {term.key: term.field.read(cell) for term, cell in zip(columns, cells, strict=True) if term.field}


def _lists_ids(tree: Filter, table: Table) -> bool:
    if not isinstance(tree, Condition) or (tree.name, tree.op) != (table.id.key, Op.IN):
        return False
    return len(tree.values) <= LONGEST_LIST and all(isinstance(value, int) for value in tree.values)


def _is_sortable(term: Term) -> bool:
    own = term.field
    return bool(term.table and own and not (own.is_enum or own.computed) and own.kind is not Kind.RICH_TEXT)


def _is_always_filled(term: Term) -> bool:
    """A field of a site's own may have been made required after it was left empty."""
    return term.field is not None and term.field.required and not term.field.group


def _outer_joined(rows: list[Row], reading: Reading) -> list[Row]:
    """Applies what ON says besides the relation. An object left with no partner keeps one row, with that side empty."""
    for table, test in reading.join_tests.items():
        others = [other.id.key for other in reading.tables if not other.hangs_on(table)]
        empty: Row = {term.key: None for term in reading.columns if term.table and term.table.hangs_on(table)}
        partners: dict[tuple[object, ...], list[Row]] = {}
        for row in rows:
            partners.setdefault(tuple(row[key] for key in others), []).append(row)
        rows = [row for own in partners.values() for row in list(filter(test.holds, own)) or [own[0] | empty]]
    return rows
