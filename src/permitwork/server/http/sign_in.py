"""Signs people in to the console: through the company's provider, or with an account made at the command line."""

import hmac
import json
import re
import secrets
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from permitwork.console.access import Viewer
from permitwork.console.private_root import private_root, without_private_root
from permitwork.console.rendering import render, root_of
from permitwork.console.visit import read_form
from permitwork.core.addresses import is_loopback
from permitwork.core.callers.accounts import PERSON, Accounts, grants_of
from permitwork.core.callers.grants import Grants, Identity, Scope
from permitwork.core.errors import Failure
from permitwork.server.http.bearer import own_address
from permitwork.server.http.oidc import Provider
from permitwork.server.http.rates import RateLimit
from permitwork.server.http.rights import viewer_for
from permitwork.server.http.settings import HttpSettings

if TYPE_CHECKING:
    from permitwork.store.database import Store, Transaction

_SESSION, _ATTEMPT = "permitwork_company", "permitwork_attempt"
_SESSION_SECONDS = 8 * 3600
_ATTEMPT_SECONDS = 600
_WRONG_PASSWORDS_A_MINUTE = 5
_PASSWORDS_A_MINUTE_FROM_AN_ADDRESS = 60


class CompanyAccess:
    def __init__(self, store: "Store", provider: Provider | None, settings: HttpSettings) -> None:
        self._store = store
        self._provider = provider if provider and provider.settings.client_id else None
        self._settings = settings
        self._by_name = RateLimit(_WRONG_PASSWORDS_A_MINUTE)
        self._by_address = RateLimit(_PASSWORDS_A_MINUTE_FROM_AN_ADDRESS)
        self.routes = [Route("/sign-in", self._with_password, methods=["POST"])]
        if self._provider:
            self.routes += [
                Route("/sign-in/company", self._to_provider),
                Route("/sign-in/callback", self._from_provider),
            ]

    async def viewer(self, request: Request) -> Viewer | None:
        session = request.cookies.get(_SESSION)

        def look_up(tx: "Transaction") -> Identity | None:
            if (bearer := tx.console_tokens.bearer(str(session), _SESSION)) is None:
                return None
            caller, scopes, roles, made_at = json.loads(bearer)
            account = tx.accounts.get(caller)
            if caller.startswith(PERSON) and (account is None or account.created_at != made_at):
                return None
            return Identity(caller, Grants(frozenset(map(Scope, scopes)), frozenset(roles)))

        identity = await self._store.read(look_up) if session else None
        return identity and viewer_for(identity, str(session))

    async def ask_to_sign_in(self, request: Request) -> Response:
        return self._page(request, request.url.path.removeprefix(root_of(request)) if request.method == "GET" else "/")

    async def sign_out(self, viewer: Viewer) -> None:
        await self._store.write(lambda tx: tx.console_tokens.spend(viewer.session, _SESSION))

    def _page(self, request: Request, destination: str, problem: str | None = None, status: int = 401) -> Response:
        company = self._provider and f"{_mount(request)}/sign-in/company?{urlencode({'next': destination})}"
        return render(request, "company_sign_in.html", status, company=company, next=destination, problem=problem)

    async def _with_password(self, request: Request) -> Response:
        form = await read_form(request)
        caller, destination = PERSON + form.get("name", "").strip().lower()[:100], form.get("next", "/")
        if wait := self._by_address.take(request.client.host if request.client else "") or self._by_name.take(caller):
            return self._page(request, destination, f"Too many attempts. Wait {wait} seconds.", 429)
        account = await Accounts(self._store).authenticate(caller, form.get("password", ""))
        if account is None:
            return self._page(request, destination, "The name or the password is wrong.")
        self._by_name.give_back(caller)
        return await self._signed_in(request, Identity(caller, grants_of(account)), destination, account.created_at)

    async def _to_provider(self, request: Request) -> Response:
        assert self._provider
        state, verifier = secrets.token_hex(16), secrets.token_hex(32)
        destination = request.query_params.get("next", "/")
        try:
            provider_page = await self._provider.sign_in_address(self._callback(request), state, verifier)
        except Failure as failure:
            return self._page(request, destination, _sentence(failure), 503)
        response = RedirectResponse(provider_page, 303)
        attempt = f"{state}:{verifier}:{_within_console(destination)}"
        response.set_cookie(_ATTEMPT, attempt, _ATTEMPT_SECONDS, path=_mount(request), **self._cookie_options(request))
        return response

    async def _from_provider(self, request: Request) -> Response:
        assert self._provider
        state, verifier, destination = [*request.cookies.get(_ATTEMPT, "").split(":"), "", ""][:3]
        answer, identity = request.query_params, None
        try:
            if state and "code" in answer and hmac.compare_digest(state.encode(), answer.get("state", "").encode()):
                identity = await self._provider.finish_sign_in(answer["code"], self._callback(request), state, verifier)
        except Failure as failure:
            return self._page(request, destination, _sentence(failure), 503)
        if identity is None:
            return self._page(request, destination, "The sign-in did not complete. Try again.")
        if not identity.grants.scopes:
            return self._page(request, destination, "None of your roles gives access. Ask the administrator.", 403)
        return await self._signed_in(request, identity, destination, None)

    def _callback(self, request: Request) -> str:
        return f"{own_address(request, self._settings)}{_mount(request)}/sign-in/callback"

    async def _signed_in(
        self, request: Request, identity: Identity, destination: str, made_at: float | None
    ) -> Response:
        session, (caller, grants) = secrets.token_urlsafe(32), identity
        bearer = json.dumps([caller, sorted(grants.scopes), sorted(grants.roles), made_at])
        await self._store.write(lambda tx: tx.console_tokens.keep(session, _SESSION, bearer, _SESSION_SECONDS))
        root = _mount(request)
        if is_loopback(request.url.hostname or ""):
            root += await private_root(self._store, caller)
        response = RedirectResponse(root + _within_console(destination), 303)
        response.set_cookie(_SESSION, session, _SESSION_SECONDS, path=root, **self._cookie_options(request))
        return response

    def _cookie_options(self, request: Request) -> dict[str, Any]:
        secure = own_address(request, self._settings).startswith("https:")
        return {"secure": secure, "httponly": True, "samesite": "lax"}


def _mount(request: Request) -> str:
    return without_private_root(root_of(request))


def _within_console(destination: str) -> str:
    return destination if re.fullmatch(r"(/[\w-]+)+", destination, re.ASCII) else "/"


def _sentence(failure: Failure) -> str:
    return f"{failure.problem[0].upper()}{failure.problem[1:]}; {failure.remedy}."
