"""HTTP to a system of record: reads are retried, writes never are, and credentials go to one address only."""

import asyncio
import logging
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cached_property
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any

import httpx2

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
        for delay in _RETRY_DELAYS:
            try:
                response = await self._send(self._reads, method, path, params=params, **request)
            except (Unreachable, NoAnswer) as error:
                if error.code in ("timeout", "untrusted_certificate", "bad_request"):
                    raise
            else:
                delay = max(delay, _retry_after(response))
                if response.status_code not in _RETRIED_STATUSES or delay > _LONGEST_PAUSE:
                    return response
            await asyncio.sleep(delay)
        return await self._send(self._reads, method, path, params=params, **request)

    async def write(self, method: str, path: str, **request: Any) -> httpx2.Response:
        return await self._send(self._writes, method, path, **request)

    async def download(self, path: str, params: Mapping[str, str], limit: int) -> httpx2.Response:
        """A file of at most `limit` bytes. Redirects to other storage are followed, without credentials."""
        response = await self._send(self._reads, "GET", path, limit, params=params, headers={"accept": "*/*"})
        schemes = ("https", "http") if self._base_url.startswith("http://") else ("https",)
        for _ in range(_MOST_REDIRECTS):
            target = response.url.join(response.headers.get("location", ""))
            if not response.has_redirect_location or target.scheme not in schemes:
                break
            try:
                response = await self._send(
                    self._pool.client("anonymous", self._anonymous_client), "GET", str(target), limit
                )
            except Unreachable as error:
                problem = f"the file is kept at {target.host}, which cannot be reached or is not trusted"
                raise Unreachable(error.code, problem, "check the network and the system's trust store") from None
        return response

    async def close(self) -> None:
        """Only for an Upstream with a pool of its own."""
        await self._pool.close()

    @property
    def _reads(self) -> httpx2.AsyncClient:
        settings = self._settings
        return self._pool.client(
            f"read {self._base_url}", lambda: self._client(settings.read_timeout, settings.max_requests)
        )

    @property
    def _writes(self) -> httpx2.AsyncClient:
        # A kept connection may have been closed by the other end, which would leave a write's fate in doubt.
        return self._pool.client(f"write {self._base_url}", lambda: self._client(self._settings.write_timeout, 0))

    def _anonymous_client(self) -> httpx2.AsyncClient:
        trust: ssl.SSLContext | bool = True
        if self._ca_file:
            trust = ssl.create_default_context()
            trust.load_verify_locations(self._ca_file)
        timeout = httpx2.Timeout(self._settings.read_timeout, connect=_CONNECT_SECONDS)
        cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        return httpx2.AsyncClient(cookies=cookies, verify=trust, timeout=timeout)

    @cached_property
    def _trust(self) -> ssl.SSLContext | bool:
        if self._base_url.startswith("http://"):
            return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading a trust store is slow, and none is needed.
        try:
            return ssl.create_default_context(cafile=self._ca_file) if self._ca_file else True
        except OSError as error:
            problem = f"{self._prefix}_CA_FILE cannot be read as certificates ({error.strerror})"
            raise Failure("bad_setting", problem, "point it at a PEM file") from None

    def _client(self, timeout: float | None, keep_alive: int) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(
            base_url=self._base_url,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            follow_redirects=False,
            verify=self._trust,
            timeout=httpx2.Timeout(timeout, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=keep_alive),
        )

    async def _send(
        self, client: httpx2.AsyncClient, method: str, path: str, limit: int | None = None, **request: Any
    ) -> httpx2.Response:
        if client.base_url.host:  # Our own address, as opposed to wherever a file is kept.
            request["headers"] = {**self._headers, **request.get("headers", {})}
        try:
            async with self._pool.slots:
                response = await client.send(client.build_request(method, path, **request), stream=limit is not None)
                if limit is not None:
                    response = await _read_at_most(response, limit)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            raise self._unreachable(error) from None
        except httpx2.InvalidURL:
            raise Unreachable("bad_request", "the request is too long for an address", "shorten its values") from None
        except httpx2.TimeoutException:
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
    return httpx2.Response(
        streamed.status_code, headers=streamed.headers, content=bytes(content), request=streamed.request
    )


def _retry_after(response: httpx2.Response) -> float:
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0
