"""Requests to one OpenPages. A failure is a failure whatever its HTTP status."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
from pydantic_core import from_json

from permitwork.core.errors import Failure, printable
from permitwork.core.sign_in import Pacer, SignIn
from permitwork.core.system import Services
from permitwork.core.upstream import Upstream
from permitwork.store.rows import Json
from permitwork.systems.openpages.api.tokens import Issuer, basic
from permitwork.systems.openpages.settings import OpenPagesSettings

Params = Mapping[str, str]

_GET_POINTS, _OTHER_POINTS = 1, 5
_WINDOW_MARGIN = 1.05  # OpenPages counts a request when it arrives, which is later than we do.
_SIGN_IN_REMEDY = "where single sign-on is in use, sign in with an API key or OAuth; also check OPENPAGES_BASE_URL"
_BY_STATUS = {
    403: ("not_authorised", "an administrator must grant this to the account"),
    404: ("record_not_found", "query for it again"),
    429: ("rate_limited", "wait a minute; OPENPAGES_RATE_POINTS keeps requests under the limit"),
}


class BadReply(Failure):
    def __init__(self, code: str, problem: str, remedy: str, status: int, *, is_own: bool = False) -> None:
        super().__init__(code, problem, remedy)
        self.status = status
        self.is_own = is_own  # OpenPages itself said so, and not something in front of it.


def path_of(*segments: str) -> str:
    return "/".join(quote(segment, safe="") for segment in segments)


def unexpected(wanted: str) -> Failure:
    return Failure("unexpected_reply", f"the reply is not {wanted}", "check that OPENPAGES_BASE_URL is OpenPages' own")


class Client:
    def __init__(self, site: OpenPagesSettings, services: Services) -> None:
        self._site = site
        self._root = site.api_root
        headers = {"accept": "application/json"}
        if site.zen_instance_id:
            headers["zen-service-instance-id"] = site.zen_instance_id
        self._upstream = Upstream(
            self._root,
            headers,
            services.settings,
            prefix="OPENPAGES",
            ca_file=site.ca_file,
            pool=services.pool,
            url_setting="BASE_URL",
        )
        self._pacer = Pacer(site.points, site.rate_seconds * _WINDOW_MARGIN) if site.points else None
        self._sign_in = None
        if site.mode != "basic":
            self._sign_in = SignIn(Issuer(site, services).token, self._root, site.credential_remedy)

    async def get(self, path: str, key: str, params: Params | None = None, language: str | None = None) -> Json:
        """`key` is one that a true reply holds."""
        document = await self._request(partial(self._upstream.read, path, params or {}), _GET_POINTS, language)
        if not isinstance(document, dict) or key not in document:
            raise unexpected(f"an object with {key}")
        return document

    async def query(
        self, statement: str, offset: int, limit: int, *, ignore_case: bool
    ) -> tuple[list[list[Json]], bool]:
        """One page as rows of cells, and whether more follow. Cells go by position, since a join repeats names."""
        body = {
            "statement": statement,
            "offset": offset,
            "limit": limit,
            "max_rows": 0,
            "case_insensitive": ignore_case,
        }
        page = await self._request(partial(self._upstream.read, "query", {}, "POST", json=body), _OTHER_POINTS)
        if not isinstance(page, dict) or not page.keys() & {"rows", "limit"}:
            raise unexpected("a page of rows")
        rows = [row["fields"] for row in page.get("rows") or ()]
        return rows, bool(rows) and (bool(page.get("next")) or len(rows) >= limit)

    async def write(
        self, method: str, path: str, body: Json | None = None, params: Params | None = None, *, is_paid: bool = False
    ) -> Any:
        send = partial(self._upstream.write, method, path, json=body, params=params)
        return await self._request(send, 0 if is_paid else _OTHER_POINTS)

    async def last_look(self, path: str) -> Any:
        """Pays for the write that follows too, so that no wait for the rate limit comes between the two."""
        return await self._request(partial(self._upstream.read, path, {}), _GET_POINTS + _OTHER_POINTS)

    async def _request(
        self, send: Callable[..., Awaitable[httpx2.Response]], points: int, language: str | None = None
    ) -> Any:
        async def attempt(authorization: str) -> httpx2.Response:
            if self._pacer and points:
                await self._pacer.spend(points)
            tag = (language or self._site.language).replace("_", "-")
            return await send(headers={"authorization": authorization, "accept-language": tag})

        if self._sign_in:
            return self._document(await self._sign_in.send(lambda token: attempt(f"Bearer {token}")))
        return self._document(await attempt(basic(*self._site.login)))

    def _document(self, response: httpx2.Response) -> Any:
        status = response.status_code
        if response.is_redirect:
            target = printable(urlsplit(response.headers.get("location", "")).hostname or "another page")
            problem = f"{self._root} redirects to {target}, probably to sign in, and no credential was sent on"
            raise BadReply("auth_redirect", problem, _SIGN_IN_REMEDY, status)
        if status == 401:
            remedy = f"{self._site.credential_remedy}; it takes the login name, and SaaS takes only OPENPAGES_APIKEY"
            raise BadReply("auth_failed", f"{self._root} answered HTTP 401", remedy, status)
        try:
            document = from_json(response.content.strip() or b"null")
        except ValueError:
            raise self._not_openpages(status) from None
        if isinstance(document, dict) and document.get("errors"):
            general = ("openpages_error", "correct the request, or ask an administrator")
            code, remedy = _BY_STATUS.get(status, general)
            credential = response.request.headers["authorization"].partition(" ")[2]
            problem = " | ".join(map(_message, document["errors"][:10])).replace(credential, "[secret]")
            raise BadReply(code, problem, remedy, status, is_own=True)
        if not response.is_success:
            raise self._not_openpages(status)
        return document

    def _not_openpages(self, status: int) -> BadReply:
        problem = f"{self._root} answered HTTP {status}"
        if status in (403, 429):
            return BadReply(_BY_STATUS[status][0], problem, _BY_STATUS[status][1], status)
        if status >= 500:
            return BadReply("unavailable", problem, "try again later", status)
        if status == 200:
            return BadReply("unexpected_reply", f"{problem} with a sign-in page or other HTML", _SIGN_IN_REMEDY, status)
        remedy = "check OPENPAGES_BASE_URL, or name the API's root in OPENPAGES_API_URL"
        return BadReply("unexpected_reply", f"{problem} with a page that is not the OpenPages API", remedy, status)


def _message(error: Json) -> str:
    code, text = str(error.get("code") or ""), str(error.get("message") or error.get("text") or "no message")
    if code.startswith("-") and code[1:].isdecimal():
        code = f"OP-{code[1:]:0>5}"
    return printable(f"{'' if code in text else code + ' - '}{text[:2000].strip()}")
