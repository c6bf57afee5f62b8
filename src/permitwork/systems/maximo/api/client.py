"""Requests to one Maximo."""

import base64
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
from pydantic_core import from_json, to_json

from permitwork.core.errors import Failure, printable
from permitwork.core.settings import Settings
from permitwork.core.upstream import Upstream
from permitwork.core.upstream_pool import UpstreamPool
from permitwork.systems.maximo.api.replies import Listing, checked, listing
from permitwork.systems.maximo.settings import MaximoSettings

Headers = Mapping[str, str | bytes]

_ALWAYS = {"lean": "1"}
_SIGN_IN_REMEDY = "set MAXIMO_URL to https://host/maximo, whose /api route needs no sign-in, and check any proxy"


class Written(NamedTuple):
    document: Any
    location: str | None


class NotMaximo(Failure):
    """Something answered, but not with Maximo's JSON."""

    def __init__(self, code: str, problem: str, remedy: str, status: int) -> None:
        super().__init__(code, problem, remedy)
        self.status = status


class Client:
    def __init__(self, maximo: MaximoSettings, settings: Settings, pool: UpstreamPool) -> None:
        self.route = maximo.route
        self.largest_page = 1000  # Lowered when this Maximo refuses pages so large.
        headers = {"apikey": maximo.api_key.get_secret_value(), "accept": "application/json"}
        self._upstream = Upstream(self.route, headers, settings, prefix="MAXIMO", ca_file=maximo.ca_file, pool=pool)

    async def get(self, path: str, params: Mapping[str, str] | None = None) -> Any:
        return self._document(await self._upstream.read(path, {**_ALWAYS, **(params or {})}))

    async def list(self, path: str, params: Mapping[str, str]) -> Listing:
        return listing(await self.get(path, params))

    async def post(self, path: str, body: Any, headers: Headers, params: Mapping[str, str]) -> Written:
        return await self.act("POST", path, body, headers, params)

    async def act(
        self,
        method: str,
        path: str,
        body: Any,
        headers: Headers,
        params: Mapping[str, Any],
        *,
        takes_text: bool = False,
    ) -> Written:
        """A request that may change something, and so is sent only once. Bytes go as they are, the rest as JSON."""
        payload = {"content" if isinstance(body, bytes) else "json": body}
        response = await self._upstream.write(method, path, headers=headers, params={**params, **_ALWAYS}, **payload)
        location = response.headers.get("location")
        if response.is_success and not response.content.strip():
            return Written(None, location)
        if response.is_success and takes_text and not response.content.lstrip().startswith((b"{", b"[", b"<")):
            return Written(response.text, location)
        return Written(self._document(response), location)

    async def download(
        self, path: str, params: Mapping[str, str], media_type: str, limit: int, size: int | None = None
    ) -> bytes:
        """`media_type` and `size` are what is expected. They tell the file from an error or a sign-in page."""
        response = await self._upstream.download(path, {**_ALWAYS, **params}, limit)
        if response.is_success and len(response.content) == size:
            return response.content
        if not response.is_success and not str(response.url).startswith(self.route):
            problem = f"the file is kept at {printable(response.url.host)}, which answered HTTP {response.status_code}"
            raise Failure("download_failed", problem, "try again, or ask an administrator")
        sent_as = response.headers.get("content-type", "")
        is_stray_page = sent_as.startswith("text/html") and (media_type != "text/html" or size is not None)
        if not response.is_success or is_stray_page or sent_as.startswith("application/json"):
            self._document(response)  # Raises, unless it is JSON that holds no error.
        return response.content

    def _document(self, response: httpx2.Response) -> Any:
        status = response.status_code
        if response.is_redirect:
            target = printable(urlsplit(response.headers.get("location", "")).hostname or "another page")
            problem = f"{self.route} redirects to {target}, probably to sign in, and the key was not sent on"
            raise NotMaximo("auth_redirect", problem, _SIGN_IN_REMEDY, status)
        content = response.content
        if b'Error"' in (content[:200] if response.request.method == "GET" else content):  # Any BULK row may fail.
            content = _without_secrets(content, response.request)
        try:
            document = checked(from_json(content), status)
        except ValueError:
            raise self._not_maximo(status) from None
        if not response.is_success:
            raise self._not_maximo(status)
        return document

    def _not_maximo(self, status: int) -> NotMaximo:
        if status in (401, 403):
            return NotMaximo("auth_failed", f"{self.route} answered HTTP {status}", "check MAXIMO_API_KEY", status)
        if status in (413, 414, 431):
            problem = f"the web server in front of Maximo refuses a request this long (HTTP {status})"
            return NotMaximo("too_large", problem, "use fewer values or a smaller file", status)
        if status == 429 or status >= 500:
            return NotMaximo("unavailable", f"{self.route} answered HTTP {status}", "try again later", status)
        cause = "a sign-in page or other HTML" if status == 200 else "a page that is not Maximo's API"
        remedy = _SIGN_IN_REMEDY if status == 200 else "check MAXIMO_URL; Maximo 7.6.1.0 needs it to end in /oslc"
        return NotMaximo("unexpected_reply", f"{self.route} answered HTTP {status} with {cause}", remedy, status)


def _without_secrets(error: bytes, request: httpx2.Request) -> bytes:
    """An error may quote the request."""
    key, signature = request.headers.get("apikey", ""), request.headers.get("esigauth", "")
    if key:
        error = error.replace(key.encode(), b"[key]")
    for spelling in filter(None, (signature.encode(), to_json(base64.b64decode(signature))[1:-1])):
        error = re.sub(rb"(?<!\w)" + re.escape(spelling) + rb"(?!\w)", b"[password]", error)
    return error
