"""Requests to one Maximo."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx2
from pydantic_core import from_json

from permitwork.core.errors import Failure, printable
from permitwork.core.settings import Settings
from permitwork.core.upstream import Upstream
from permitwork.systems.maximo.api.replies import Listing, checked, listing
from permitwork.systems.maximo.settings import MaximoSettings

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
    def __init__(self, maximo: MaximoSettings, settings: Settings) -> None:
        self.route = maximo.route
        self.largest_page = 1000  # Lowered when this Maximo refuses pages so large.
        self._key = maximo.api_key.get_secret_value()
        headers = {"apikey": self._key, "accept": "application/json"}
        self._upstream = Upstream(self.route, headers, settings, prefix="MAXIMO", ca_file=maximo.ca_file)

    async def get(self, path: str, params: Mapping[str, str] | None = None) -> Any:
        return self._document(await self._upstream.read(path, {**_ALWAYS, **(params or {})}))

    async def list(self, path: str, params: Mapping[str, str]) -> Listing:
        return listing(await self.get(path, params))

    async def post(self, path: str, body: Any, headers: Mapping[str, str], params: Mapping[str, str]) -> Written:
        response = await self._upstream.write("POST", path, json=body, headers=headers, params={**_ALWAYS, **params})
        is_empty_success = response.is_success and not response.content.strip()
        return Written(None if is_empty_success else self._document(response), response.headers.get("location"))

    async def close(self) -> None:
        await self._upstream.close()

    def _document(self, response: httpx2.Response) -> Any:
        status = response.status_code
        if response.is_redirect:
            target = printable(urlsplit(response.headers.get("location", "")).hostname or "another page")
            problem = f"{self.route} redirects to {target}, probably to sign in, and the key was not sent on"
            raise NotMaximo("auth_redirect", problem, _SIGN_IN_REMEDY, status)
        content = response.content
        if b'Error"' in content[:200]:
            content = content.replace(self._key.encode(), b"[key]")  # An error may quote the request.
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
        if status == 429 or status >= 500:
            return NotMaximo("unavailable", f"{self.route} answered HTTP {status}", "try again later", status)
        cause = "a sign-in page or other HTML" if status == 200 else "a page that is not Maximo's API"
        remedy = _SIGN_IN_REMEDY if status == 200 else "check MAXIMO_URL; Maximo 7.6.1.0 needs it to end in /oslc"
        return NotMaximo("unexpected_reply", f"{self.route} answered HTTP {status} with {cause}", remedy, status)
