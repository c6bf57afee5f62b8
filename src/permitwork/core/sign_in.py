"""Keeps a token fresh for a system that signs us in, and keeps requests under a system's rate limit."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure

if TYPE_CHECKING:
    import httpx2

_SHARE_OF_LIFETIME_USED = 0.9
_SETTLING_PAUSE = 0.5


class Token(NamedTuple):
    value: str
    lifetime: float = math.inf  # In seconds. Without one, it is used until it is refused.
    settling: float = 0  # For how many seconds a system may refuse it because it is so new.


class NotSignedIn(Failure):
    """The system did nothing with the request."""


Request = Callable[[str], Awaitable["httpx2.Response"]]
"""Sends one request with the given token."""


class SignIn:
    """One credential's token, which lives only in memory. Requests that need a new one share a single sign-in."""

    def __init__(self, obtain: Callable[[], Awaitable[Token]], address: str, remedy: str) -> None:
        """`remedy` says what to check when `address` refuses a token that was just issued."""
        self._obtain = obtain
        self._address = address
        self._remedy = remedy
        self._lock = asyncio.Lock()
        self._token: Token | None = None
        self._obtained_at = 0.0
        self._failure: tuple[NotSignedIn, float] | None = None

    async def send(self, request: Request) -> "httpx2.Response":
        """A 401 means that nothing was done, so even a write is safe to repeat after the one refresh."""
        token = None
        for _ in range(2):
            token = await self._current(refused=token)
            response = await request(token.value)
            while response.status_code == 401 and self._age < token.settling:
                await asyncio.sleep(_SETTLING_PAUSE)
                response = await request(token.value)
            if response.status_code != 401:
                return response
        raise NotSignedIn("auth_failed", f"{self._address} answered HTTP 401 after a new sign-in", self._remedy)

    @property
    def _age(self) -> float:
        return time.monotonic() - self._obtained_at

    async def _current(self, refused: Token | None) -> Token:
        asked_at = time.monotonic()
        async with self._lock:
            if self._failure and self._failure[1] >= asked_at:
                raise self._failure[0]  # A wrong password is tried once, not once for each waiting request.
            token = self._token
            if token is None or token is refused or self._age > token.lifetime * _SHARE_OF_LIFETIME_USED:
                self._token = None
                token = self._token = await self._new_token()
                self._obtained_at = time.monotonic()
            return token

    async def _new_token(self) -> Token:
        try:
            return await self._obtain()
        except Failure as failure:
            self._failure = NotSignedIn(failure.code, failure.problem, failure.remedy), time.monotonic()
            raise self._failure[0] from None


class Pacer:
    """Delays requests so that no stretch of `seconds` holds more than `points`."""

    def __init__(self, points: int, seconds: float) -> None:
        self._points = points
        self._seconds = seconds
        self._spent: deque[float] = deque()  # When each point comes back.
        self._queue = asyncio.Lock()

    async def spend(self, cost: int) -> None:
        async with self._queue:
            while self._spent and len(self._spent) + cost > self._points:
                await asyncio.sleep(self._spent[0] - time.monotonic())
                self._spent.popleft()
            self._spent.extend([time.monotonic() + self._seconds] * cost)
