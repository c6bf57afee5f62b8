"""Fetches records: all that meet some criteria, or the ones with given ids."""

import asyncio
import re
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from datetime import UTC
from typing import Any

from permitwork.core.errors import Failure, Outdated
from permitwork.core.filters.tree import Condition, Op, all_of
from permitwork.core.policy import Policy
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import Shape
from permitwork.core.records.values import Kind, Value, parse
from permitwork.core.working_sets.access import ambiguous, is_called
from permitwork.systems.maximo.api.client import Client
from permitwork.systems.maximo.api.links import UNSETTLED, key_values
from permitwork.systems.maximo.api.replies import MaximoError, unexpected
from permitwork.systems.maximo.query.criteria import Criteria
from permitwork.systems.maximo.query.members import keys_as_spoken, records_of
from permitwork.systems.maximo.query.paging import Pager
from permitwork.systems.maximo.query.selection import Selection
from permitwork.systems.maximo.query.where import Clause, Remote, as_params, is_plain

_IDS_AT_ONCE = 200
_TIME_WITH_OFFSET = re.compile(r'T\d\d:\d\d:\d\d[+-]\d\d:\d\d"')


class TooManyRows(Failure):
    def __init__(self, count: int, limit: int) -> None:
        problem = f"Maximo cannot apply this filter itself, and {count:,} rows would have to be read (limit {limit:,})"
        remedy = "add a plain condition, such as a site, status or date range, or raise MCP_MAX_SCAN_ROWS"
        super().__init__("too_many_rows", problem, remedy)


class Reader:
    def __init__(self, client: Client, policy: Policy, scan_limit: int) -> None:
        self._client = client
        self._policy = policy
        self._scan_limit = scan_limit
        self.takes_offsets = True

    async def get(self, path: str, params: Mapping[str, str]) -> Any:
        """A request that carries a filter. Some sites cannot parse a time's offset, which only a refusal tells us."""
        try:
            return await self._client.get(path, params)
        except MaximoError as error:
            if error.reason != "BMXAA8744E" or not any(map(_TIME_WITH_OFFSET.search, params.values())):
                raise
            self.takes_offsets = False
            raise Outdated(error.code, error.problem, "ask again") from None

    def pager(
        self,
        selection: Selection,
        clause: Clause,
        params: Mapping[str, str],
        ordering: Sequence[tuple[str, bool]] = (),
        seen: Mapping[str, str | None] | None = None,
    ) -> Pager:
        shape = selection.shape
        by_key = {name: False for name in shape.keys if name in shape.fields and name not in dict(ordering)}
        order = ",".join(f"{'-' if down else '+'}{name}" for name, down in (dict(ordering) | by_key).items())
        params = {**params, **selection.as_params(), **as_params(clause), **({"oslc.orderBy": order} if order else {})}
        return Pager(self._client, lambda paging: self.get(_path(selection), params | paging), seen)

    async def count(self, selection: Selection, clause: Clause, params: Mapping[str, str]) -> int:
        reply = await self.get(_path(selection), {**params, **as_params(clause), "count": "1"})
        if not isinstance(reply, dict) or not isinstance(total := reply.get("totalCount"), int):
            raise unexpected("a count")
        return total

    async def scan(
        self, criteria: Criteria, remote: Remote, params: Mapping[str, str], limit: int | None = None
    ) -> list[Record]:
        """Every matching record. Refuses as soon as it learns that more than `limit` rows would have to be read."""
        limit = limit or self._scan_limit
        pagers = [self.pager(criteria.selection, clause, params) for clause in remote.clauses]
        found: list[list[Record]] = [[] for _ in pagers]
        read = 0
        while unfinished := [index for index, pager in enumerate(pagers) if not pager.exhausted]:
            pages = await asyncio.gather(*(pagers[index].take_page() for index in unfinished))
            read += sum(map(len, pages))
            if (count := max(read, sum(pager.total or 0 for pager in pagers))) > limit:
                raise TooManyRows(count, limit)
            for index, members in zip(unfinished, pages, strict=True):
                records = records_of(members, criteria.selection, self._policy)
                found[index] += records if remote.exact else criteria.narrow(records)
        return list({record.ref: record for records in found for record in records}.values())

    async def stream(self, criteria: Criteria) -> AsyncIterator[list[Record]]:
        """At least every match, each once. Holds one page at a time, and the ids of the rows before it."""
        seen: set[str] = set()
        read = 0
        for clause in criteria.remote().clauses:
            pager, read_before = self.pager(criteria.selection, clause, {}), read
            while not pager.exhausted:
                members = await pager.take_page()
                read += len(members)
                if (count := max(read, read_before + (pager.total or 0))) > self._scan_limit:
                    raise TooManyRows(count, self._scan_limit)
                records = {record.ref: record for record in records_of(members, criteria.selection, self._policy)}
                yield [record for ref, record in records.items() if ref not in seen]
                seen.update(records)

    async def by_refs(
        self, selection: Selection, refs: Collection[str], params: Mapping[str, str] | None = None
    ) -> dict[str, Record]:
        names = {ref: ref.removeprefix(UNSETTLED) for ref in refs if ref.startswith(UNSETTLED)}
        ids = [*(ref for ref in refs if ref not in names), *filter(_is_number, names.values())]
        found = await self._by_ids(selection, list(dict.fromkeys(ids)), params or {})
        namesakes = await self._by_first_key(selection, names.values(), params or {})
        for ref, text in names.items():
            by_id = found.get(text) if _is_number(text) else None
            if record := _one_called(text, by_id, namesakes.get(_first_key(text), [])):
                found[ref] = record
        return {ref: found[ref] for ref in refs if ref in found}

    async def _by_ids(self, selection: Selection, ids: list[str], params: Mapping[str, str]) -> dict[str, Record]:
        """Asks for many at once, by unique id or by the keys within a rest id. Any other is asked for alone."""
        shape, found, missing = selection.shape, {}, ids
        if len(ids) > 1:
            keyed = [keys for one in ids if (keys := _keys_in(one, shape))]
            found = {record.ref: record for record in await self._with_keys(selection, keyed, params)}
            missing = [one for one in ids if one not in found]
            if unique := shape.numbered_by:
                numbers = list(filter(_is_number, missing))
                records = await self._with_keys(selection, [{unique.name: int(one)} for one in numbers], params)
                by_number = {record.values[unique.name]: record for record in records}
                found |= {one: by_number[int(one)] for one in numbers if int(one) in by_number}
                missing = [one for one in missing if not _is_number(one)]
        singles = await asyncio.gather(*(self._one(selection, one, params) for one in missing))
        return found | {one: record for one, record in zip(missing, singles, strict=True) if record}

    async def _by_first_key(
        self, selection: Selection, names: Iterable[str], params: Mapping[str, str]
    ) -> dict[str, list[Record]]:
        key = selection.shape.fields.get(next(iter(keys_as_spoken(selection.shape)), ""))
        namesakes: dict[str, list[Record]] = {}
        if key and key.kind.is_text:
            starts = filter(is_plain, dict.fromkeys(name.partition("/")[0] for name in names))
            keyed = [{key.name: parse(key.kind, start, UTC)} for start in starts]
            for record in await self._with_keys(selection, keyed, params):
                namesakes.setdefault(_first_key(record.label), []).append(record)
        return namesakes

    async def _with_keys(
        self, selection: Selection, keyed: list[dict[str, Value]], params: Mapping[str, str]
    ) -> list[Record]:
        """At least the records with these keys, unless a single one of them fits thousands."""
        chunks = (keyed[start : start + _IDS_AT_ONCE] for start in range(0, len(keyed), _IDS_AT_ONCE))
        batches = await asyncio.gather(*(self._chunk(selection, chunk, params) for chunk in chunks))
        return list({record.ref: record for batch in batches for record in batch}.values())

    async def _chunk(
        self, selection: Selection, keyed: list[dict[str, Value]], params: Mapping[str, str]
    ) -> list[Record]:
        shared = [name for name in keyed[0] if all(name in keys for keys in keyed)]
        lists = [Condition(name, Op.IN, tuple(dict.fromkeys(keys[name] for keys in keyed))) for name in shared]
        criteria = Criteria(selection, self._policy, all_of(*lists), fields=selection.shape.fields)
        try:
            return await self.scan(criteria, criteria.remote(case_is_known=True), params, limit=20 * _IDS_AT_ONCE)
        except TooManyRows:
            middle = len(keyed) // 2
            halves = (keyed[:middle], keyed[middle:]) if middle else ()
            return [record for half in halves for record in await self._chunk(selection, half, params)]

    async def _one(self, selection: Selection, ref: str, params: Mapping[str, str]) -> Record | None:
        try:
            member = await self._client.get(f"{_path(selection)}/{ref}", {**params, **selection.as_params()})
        except MaximoError as error:
            if error.code != "record_not_found":
                raise
            return None
        if not isinstance(member, dict):
            raise unexpected("a record")
        return next(iter(records_of([member], selection, self._policy)), None)


def _one_called(text: str, by_id: Record | None, namesakes: list[Record]) -> Record | None:
    """Work order 1068 is not the one whose unique id is 1068, so where both exist neither is taken."""
    called = [record for record in namesakes if is_called(record.label, text) and record.unique_id != text]
    if len(called) + bool(by_id) > 1:
        raise ambiguous(text, [one.label for one in called] + ([f"id:{text} ({by_id.label})"] if by_id else []))
    return by_id or next(iter(called), None)


def _first_key(label: str) -> str:
    return label.partition("/")[0].lower()


def _is_number(text: str) -> bool:
    return text.isdecimal() and text.isascii() and len(text) < 19


def _path(selection: Selection) -> str:
    return f"os/{selection.structure.lower()}"


def _keys_in(ref: str, shape: Shape) -> dict[str, Value]:
    """Empty unless the id holds keys that a where clause can carry."""
    parts = key_values(ref)
    if parts is None or len(parts) != len(shape.keys):
        return {}
    keys: dict[str, Value] = {}
    for name, text in zip(sorted(shape.keys), parts, strict=True):
        known = shape.fields.get(name)
        if text is not None and known and (known.kind.is_text or (known.kind is Kind.INTEGER and text.isdecimal())):
            if not is_plain(text):
                return {}
            keys[name] = parse(known.kind, text, UTC)
    return keys
