"""Reads a sorted collection page by page while others change it: no row twice, and no unchanged row missed.

Maximo pages by offset, and rows shift. So each page is cut to overlap the last, and is believed only if it holds
a row that we have seen and that has not changed since. If it holds none, we step back until one does.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from permitwork.store.rows import Json
from permitwork.systems.maximo.api.client import Client
from permitwork.systems.maximo.api.replies import Listing, MaximoError, listing, unexpected
from permitwork.systems.maximo.query.members import ref_of, stamp_of

_SMALLEST_PAGE = 10


class Pager:
    def __init__(
        self,
        client: Client,
        fetch: Callable[[dict[str, str]], Awaitable[Any]],
        seen: Mapping[str, str | None] | None = None,
    ) -> None:
        """`fetch` takes the paging parameters, and must sort the rows in a total order."""
        self._client = client
        self._fetch_page = fetch
        self._seen = dict(seen or {})
        self._offset = len(self._seen)
        self.total: int | None = None
        self.exhausted = False

    async def take(self, wanted: int) -> list[Json]:
        fresh: list[Json] = []
        overlap = 1
        while len(fresh) < wanted and not self.exhausted:
            start = max(self._offset - overlap, 0)
            size, number = window(start, self._offset - start + wanted - len(fresh), self._client.largest_page)
            page = await self._fetch(size, number)
            if page is None:
                continue
            if number > 1 and not any(map(self._is_anchor, page.members)):
                overlap *= 8
                continue
            overlap, self._offset = 1, (number - 1) * size
            for member in page.members:
                if len(fresh) == wanted:
                    break
                if (ref := ref_of(member)) not in self._seen:
                    fresh.append(member)
                self._seen[ref] = stamp_of(member)
                self._offset += 1
            else:
                self.exhausted = not page.has_next or not page.members
        return fresh

    async def take_page(self) -> list[Json]:
        """As many rows as one request brings."""
        start = max(self._offset - 1, 0)
        size, number = window(start, self._client.largest_page, self._client.largest_page)
        return await self.take(max(size * number - self._offset, 1))

    def _is_anchor(self, member: Json) -> bool:
        return self._seen.get(ref_of(member), "") == stamp_of(member)

    async def _fetch(self, size: int, number: int) -> Listing | None:
        """None if this Maximo turns out to want smaller pages."""
        try:
            page = await self._request(size, number, count=self.total is None)
        except MaximoError as error:
            if error.status >= 500 or error.code not in ("maximo_error", "record_not_found") or size * number == 1:
                raise
            # Asking past the end and asking for too much both fail, with codes that are not documented.
            total = (await self._request(1, 1, count=True)).total or 0
            if number > 1 and (number - 1) * size >= total:
                return Listing([])
            if size <= _SMALLEST_PAGE:
                raise
            self._client.largest_page = max(size // 2, _SMALLEST_PAGE)
            return None
        if page.members and page.page_number not in (None, number):
            raise unexpected(f"page {number}")
        if page.has_next and _SMALLEST_PAGE <= len(page.members) < size:
            self._client.largest_page = len(page.members)
            return None
        return page

    async def _request(self, size: int, number: int, *, count: bool) -> Listing:
        paging = {"oslc.pageSize": str(size), "pageno": str(number)} | ({"collectioncount": "1"} if count else {})
        page = listing(await self._fetch_page(paging))
        self.total = self.total if page.total is None else page.total
        return page


def window(start: int, wanted: int, largest: int) -> tuple[int, int]:
    """The size and number of the smallest page that holds row `start` and most of the `wanted` rows from there."""
    if start == 0:
        return min(wanted, largest), 1
    size = max(range(1, largest + 1), key=lambda size: (min(size - start % size, wanted), -size))
    return size, start // size + 1
