"""HTTP to a system of record: reads are retried, writes never are, and credentials go to one address only."""

import asyncio
import logging
import ssl
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2

from permitwork.core.addresses import is_loopback
from permitwork.core.errors import Failure, TooLarge
from permitwork.core.settings import Settings
from permitwork.core.upstream_pool import UpstreamPool

log = logging.getLogger(__name__)

_RETRY_DELAYS = (0.2, 0.6, 1.8)
_RETRIED_STATUSES = frozenset((429, 500, 502, 503, 504))
_LONGEST_PAUSE = 30
_CONNECT_SECONDS = 10
_MOST_REDIRECTS = 5


class Unreachable(Failure):
    """No connection was made, so the system saw nothing."""


class NoAnswer(Failure):
    """The request may have arrived, but no answer came."""


class Upstream:
    def __init__(
        self,
        base_url: str,
        headers: Mapping[str, str],
        settings: Settings,
        *,
        prefix: str,
        ca_file: Path | None,
        pool: UpstreamPool | None = None,
        url_setting: str = "URL",
    ) -> None:
        """`prefix` begins the names of the system's settings, which errors point to."""
        self._base_url = base_url
        self._headers = headers
        self._settings = settings
        self._prefix = prefix
        self._url_setting = url_setting
        self._ca_file = ca_file
        self._pool = pool or UpstreamPool(settings)

    async def read(self, path: str, params: Mapping[str, str], method: str = "GET", **request: Any) -> httpx2.Response:
        """Some systems take a query by POST."""
        seconds = self._settings.read_timeout
        return await _retried(lambda: self._ask(self._reads, method, path, params, seconds=seconds, **request))

    async def write(
        self, method: str, path: str, params: Mapping[str, Any] | None = None, **request: Any
    ) -> httpx2.Response:
        async with self._pool.write_slots:
            return await self._ask(self._writes, method, path, params, **request)

    async def download(self, path: str, params: Mapping[str, str], limit: int) -> httpx2.Response:
        """A file of at most `limit` bytes. Redirects to other storage are followed, without credentials."""
        anything = {"accept": "*/*"}
        response = await _retried(lambda: self._ask(self._reads, "GET", path, params, anything, limit=limit))
        schemes = ("https", "http") if self._base_url.startswith("http://") else ("https",)
        for _ in range(_MOST_REDIRECTS):
            target = response.next_request.url if response.next_request else None
            if target is None or target.scheme not in schemes:
                break
            try:
                response = await self._send(self._anonymous(target.host), "GET", str(target), limit=limit)
            except Unreachable as error:
                problem = f"the file is kept at {target.host}, which cannot be reached or is not trusted"
                raise Unreachable(error.code, problem, "check the network and the system's trust store") from None
        return response

    async def close(self) -> None:
        """Only for an Upstream with a pool of its own."""
        await self._pool.close()

    @property
    def _reads(self) -> httpx2.AsyncClient:
        return self._own_client("read", self._settings.read_timeout, self._settings.max_requests)

    @property
    def _writes(self) -> httpx2.AsyncClient:
        # A kept connection may have been closed by the other end, which would leave a write's fate in doubt.
        return self._own_client("write", self._settings.write_timeout, keep_alive=0)

    def _own_client(self, purpose: str, timeout: float | None, keep_alive: int) -> httpx2.AsyncClient:
        def make() -> httpx2.AsyncClient:
            return _client(urlsplit(self._base_url).hostname or "", self._trust(), timeout, keep_alive)

        return self._pool.client(f"{purpose} {self._base_url}", make)

    def _anonymous(self, host: str) -> httpx2.AsyncClient:
        """Storage may have a public certificate, or one from the same authority as the system."""

        def make() -> httpx2.AsyncClient:
            trust = ssl.create_default_context() if self._ca_file else _public_trust()
            if self._ca_file:
                trust.load_verify_locations(self._ca_file)
            return _client(host, trust, self._settings.read_timeout, keep_alive=1)

        return self._pool.client(f"anonymous {is_loopback(host)}", make)

    def _trust(self) -> ssl.SSLContext:
        if self._base_url.startswith("http://"):
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading a trust store is slow, and none is needed.
        try:
            return ssl.create_default_context(cafile=self._ca_file) if self._ca_file else _public_trust()
        except OSError as error:
            problem = f"{self._prefix}_CA_FILE cannot be read as certificates ({error.strerror})"
            raise Failure("bad_setting", problem, "point it at a PEM file") from None

    async def _ask(
        self,
        client: httpx2.AsyncClient,
        method: str,
        path: str,
        params: Mapping[str, Any] | None,
        headers: Mapping[str, str | bytes] | None = None,
        **request: Any,
    ) -> httpx2.Response:
        """With the credentials. Whatever `path` holds, the request stays beneath our own address."""
        if "#" in path or ".." in path.partition("?")[0].split("/"):
            raise Unreachable("bad_request", "a name or id holds '..' or '#', which would lead elsewhere", "correct it")
        query = ("&" if "?" in path else "?") + str(httpx2.QueryParams(params)) if params else ""
        url = f"{self._base_url.rstrip('/')}/{path.lstrip('/')}{query}"
        return await self._send(client, method, url, headers={**self._headers, **(headers or {})}, **request)

    async def _send(
        self,
        client: httpx2.AsyncClient,
        method: str,
        url: str,
        limit: int | None = None,
        seconds: float | None = None,
        **request: Any,
    ) -> httpx2.Response:
        """`seconds` bounds the whole answer, where the client's timeout bounds each silence."""
        try:
            async with self._pool.slots, asyncio.timeout(seconds):
                response = await client.send(client.build_request(method, url, **request), stream=limit is not None)
                if limit is not None:
                    response = await _read_at_most(response, limit)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise self._unreachable(error) from None
        except httpx2.InvalidURL:
            problem = "the request is too long for an address, or holds a control character"
            raise Unreachable("bad_request", problem, "shorten or correct its values") from None
        except (httpx2.LocalProtocolError, UnicodeEncodeError):
            problem = "a credential or other header holds a line break, an outer space or a character beyond ASCII"
            raise Unreachable("bad_request", problem, f"enter the {self._prefix} credential again") from None
        except (httpx2.TimeoutException, TimeoutError):
            remedy = "ask for less at once, or try again later"
            raise NoAnswer("timeout", f"{self._base_url} did not answer in time", remedy) from None
        except httpx2.RequestError as error:
            problem = f"the connection to {self._base_url} broke ({type(error).__name__})"
            raise NoAnswer("connection_lost", problem, "try again later") from None
        log.debug("%s %s -> %s", method, response.url.path, response.status_code)
        return response

    def _unreachable(self, error: Exception) -> Unreachable:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = f"add its authority to the system's trust store, or name that in {self._prefix}_CA_FILE"
            return Unreachable("untrusted_certificate", f"{self._base_url} is not trusted ({error})", remedy)
        problem = f"cannot connect to {self._base_url} ({error or type(error).__name__})"
        return Unreachable("unreachable", problem, f"check {self._prefix}_{self._url_setting} and the network")


_public_trust = cache(httpx2.create_ssl_context)


class _NoCookies(CookieJar):
    """Callers share a client, so it must keep nobody's session."""

    def extract_cookies(self, response: object, request: object) -> None:
        pass


def _client(host: str, trust: ssl.SSLContext, timeout: float | None, keep_alive: int) -> httpx2.AsyncClient:
    try:
        return httpx2.AsyncClient(
            cookies=_NoCookies(),
            follow_redirects=False,
            verify=trust,
            trust_env=not is_loopback(host),  # A proxy would be given the credentials, and cannot reach this machine.
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=keep_alive),
        )
    except (ImportError, ValueError):
        problem = "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY names a kind of proxy that is not supported"
        raise Unreachable("bad_setting", problem, "name an http:// proxy, or unset it for this server") from None


async def _retried(attempt: Callable[[], Awaitable[httpx2.Response]]) -> httpx2.Response:
    for delay in _RETRY_DELAYS:
        try:
            response = await attempt()
        except (Unreachable, NoAnswer) as error:
            if error.code not in ("unreachable", "connection_lost"):
                raise
        else:
            delay = max(delay, _retry_after(response))
            if response.status_code not in _RETRIED_STATUSES or delay > _LONGEST_PAUSE:
                return response
        await asyncio.sleep(delay)
    return await attempt()


async def _read_at_most(streamed: httpx2.Response, limit: int) -> httpx2.Response:
    content = bytearray()
    try:
        async for chunk in streamed.aiter_bytes():
            content += chunk
            if len(content) > limit:
                raise TooLarge(limit)
    finally:
        await streamed.aclose()
    streamed.headers.pop("content-encoding", None)  # It has been undone.
    whole = httpx2.Response(
        streamed.status_code, headers=streamed.headers, content=bytes(content), request=streamed.request
    )
    whole.next_request = streamed.next_request
    return whole


def _retry_after(response: httpx2.Response) -> float:
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0
