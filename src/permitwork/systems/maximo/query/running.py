"""Runs a working set's query: Maximo pages it where it can answer exactly, and otherwise we narrow a superset."""

from collections.abc import Mapping
from contextlib import suppress

from permitwork.core.errors import Failure, UnknownName, nearest, quoted
from permitwork.core.filters.parse import parse_filter
from permitwork.core.filters.patterns import containing
from permitwork.core.filters.tree import Condition, Op, any_of, conditions
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.settings import Settings
from permitwork.core.system import Page, Wanted
from permitwork.core.tools.arguments import split_outside_braces
from permitwork.core.working_sets.staging import too_many_records
from permitwork.store.rows import WorkingSet
from permitwork.systems.maximo.metadata.dictionary import Dictionary
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.members import records_of
from permitwork.systems.maximo.query.reader import Reader, TooManyRows
from permitwork.systems.maximo.query.request import Query
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.query.view import View
from permitwork.systems.maximo.query.where import Remote

_LARGEST_PAGE = 1000
_USUAL_PAGE = 20


class QueryRun:
    def __init__(
        self, working_set: WorkingSet, dictionary: Dictionary, reader: Reader, policy: Policy, settings: Settings
    ) -> None:
        assert working_set.query is not None
        self._working_set = working_set
        self._query = Query.model_validate(working_set.query["request"])
        self._asked_at: float = working_set.query["asked_at"]  # `now` stands still, so that pages agree.
        self._structure = working_set.subject
        self._dictionary = dictionary
        self._reader = reader
        self._policy = policy
        self._settings = settings

    async def page(self, seen: Mapping[str, str | None]) -> Page:
        view, criteria, params = await self.view(), await self.criteria(), await self.params()
        remote = criteria.remote()
        # A working set that began as a count shows rows when it is loaded.
        size = min(self._query.page_size or (0 if self._working_set.total is None else _USUAL_PAGE), _LARGEST_PAGE)
        if not (remote.is_one_exact_clause and criteria.sorts_remotely):
            page = await self._narrowed_page(view, criteria, remote, params, seen, size)
        elif size == 0:
            total = await self._reader.count(view.selection, remote.clauses[0], params)
            page = Page([], total, total > 0)
        else:
            params |= view.child_filters()
            pager = self._reader.pager(view.selection, remote.clauses[0], params, criteria.ordering, seen)
            records = records_of(await pager.take(size), view.selection, self._policy)
            page = Page(view.project(records), pager.total, not pager.exhausted)
        page.hint = await self._why_nothing_matched(criteria) if page.total == 0 else None
        return page

    async def matching(self, where: str | None, wanted: Wanted, limit: int) -> list[Record]:
        criteria = await self.criteria(wanted)
        await criteria.filter_by(parse_filter(where, self._settings), self._asked_at)
        remote = criteria.remote()
        scan_limit = limit if remote.is_one_exact_clause else None
        try:
            records = await self._reader.scan(criteria, remote, await self.params(), scan_limit)
        except TooManyRows as error:
            raise (too_many_records(limit) if scan_limit else error) from None
        if len(records) > limit:
            raise too_many_records(limit)
        return criteria.sorted(records)

    async def criteria(self, wanted: Wanted | None = None) -> Criteria:
        query = self._query
        criteria = await self._blank_criteria(wanted)
        criteria.limit_to_allowed_sites()
        await criteria.filter_by(parse_filter(query.where, self._settings), self._asked_at)
        if query.search_terms:
            names, pattern = query.search_attributes or ["description"], containing(query.search_terms)
            found_in_any = any_of(*(Condition(name.lower(), Op.LIKE, (pattern,)) for name in names))
            await criteria.filter_by(found_in_any, self._asked_at)
        await criteria.order_by(query.order_by)
        return criteria

    async def params(self) -> dict[str, str]:
        """Maximo ignores a saved query or a parameter that it does not know, and returns too much."""
        asked, given = self._query.saved_query, self._query.saved_query_params
        if asked is None:
            if given:
                raise Failure("bad_arguments", "savedQueryParams needs savedQuery", "name the saved query")
            return {}
        known = await self._dictionary.saved_queries(self._structure)
        name = asked if asked in known else next((name for name in known if name.lower() == asked.lower()), None)
        if name is None:
            remedy = f"use one of: {', '.join(list(known)[:20]) or 'none'}"
            raise UnknownName("unknown_saved_query", f"{self._structure} has no saved query", asked, known, remedy)
        if known[name] and set(given) != set(known[name]):
            problem = f"{name} takes the parameters {', '.join(known[name])}"
            raise Failure("bad_arguments", problem, "give just those in savedQueryParams")
        return {"savedQuery": name} | {f"sqp:{key}": str(value) for key, value in given.items()}

    async def _blank_criteria(self, wanted: Wanted | None = None) -> Criteria:
        selection = await Selection.of(self._dictionary, self._structure, wanted)
        return Criteria(selection, self._policy, takes_offsets=self._reader.takes_offsets)

    async def view(self) -> View:
        query = self._query
        view = View(await self._blank_criteria())
        items = [part for item in (*query.select, query.raw_select or "") for part in split_outside_braces(item)]
        await view.select(items)
        for options in query.child_options:
            table = await view.table(options.relationship.lower().removeprefix("rel.").split("."))
            await table.criteria.filter_by(parse_filter(options.where, self._settings), self._asked_at)
            await table.criteria.order_by(options.order_by)
            table.limit, table.offset = options.limit, options.offset
        await view.fill_in_defaults()
        return view

    async def _narrowed_page(
        self,
        view: View,
        criteria: Criteria,
        remote: Remote,
        params: dict[str, str],
        seen: Mapping[str, str | None],
        size: int,
    ) -> Page:
        """The first page finds every match, for a true total. Later pages read on through that list."""
        at_hand: dict[str, Record] = {}
        cursor = self._working_set.cursor
        if cursor is None:
            is_flat = not view.selection.branches
            criteria.selection.add_all(view.selection.fields if is_flat else ())
            matches = criteria.sorted(await self._reader.scan(criteria, remote, params))
            cursor = {"refs": [record.ref for record in matches]}
            at_hand = {record.ref: record for record in matches[:size] if is_flat}
        unseen = [ref for ref in cursor["refs"] if ref not in seen]
        records = list(at_hand.values())
        position = len(records)
        while len(records) < size and position < len(unseen):
            refs = unseen[position : position + size - len(records)]
            position += len(refs)
            records += await self._reread(view, criteria, refs, is_fresh=self._working_set.cursor is None)
        return Page(view.project(records), len(cursor["refs"]), position < len(unseen), cursor)

    async def _reread(self, view: View, criteria: Criteria, refs: list[str], *, is_fresh: bool) -> list[Record]:
        """Leaves out records that were deleted, or changed so as not to match, since the list was made."""
        if not is_fresh:
            current = await self._reader.by_refs(criteria.selection, refs)
            refs = [record.ref for record in criteria.narrow(list(current.values()))]
        return list((await self._reader.by_refs(view.selection, refs, view.child_filters())).values())

    async def _why_nothing_matched(self, criteria: Criteria) -> str | None:
        if criteria.selection.shape.object.startswith("MAXPROP"):
            return "system properties are read and set by maximo_system_property, in copilot mode"
        equalities = (c for c in conditions(criteria.tree) if c.op is Op.IN and "." not in c.name)
        listed = [condition for condition in equalities if criteria.fields[condition.name].has_list]
        for condition in [condition for condition in listed if condition.name != "siteid"][:2]:
            with suppress(Failure):
                choices = await self._dictionary.choices(self._structure, condition.name)
                known = [str(choice["value"]) for choice in choices or ()]
                for value in condition.values:
                    if known and isinstance(value, str) and value.lower() not in map(str.lower, known):
                        close = ", ".join(nearest(value, known) or known[:12])
                        return f"{quoted(value, 40)} is not a listed {condition.name}: try {close}"
                    if synonyms := [str(c["value"]) for c in choices or () if c.get("maxvalue") == value != c["value"]]:
                        return f"{value} is also called {', '.join(synonyms)}: filter on {condition.name}_maxvalue"
        if any(c.op is Op.LIKE and " " in str(c.values[0]).strip("% ") for c in conditions(criteria.tree)):
            return "like matches the words only side by side: to allow others between them, put % for the spaces"
        return "if rows were expected, maximo_lookup_values lists a field's values" if listed else None
