"""The built-in authorization server: the client-credentials grant, and the metadata that leads clients to it."""

import base64
from contextlib import suppress
from urllib.parse import unquote_plus

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from permitwork.console.visit import read_form
from permitwork.core.callers.accounts import CLIENT, Accounts
from permitwork.core.callers.grants import Scope
from permitwork.server.http.bearer import own_address
from permitwork.server.http.rates import RateLimit
from permitwork.server.http.refusals import Refusal, too_fast
from permitwork.server.http.settings import HttpSettings
from permitwork.server.http.tokens import Tokens

_TOKEN_REQUESTS_A_MINUTE = 120


class AuthorizationServer:
    def __init__(self, accounts: Accounts, tokens: Tokens, settings: HttpSettings, company_issuer: str | None) -> None:
        self._accounts = accounts
        self._tokens = tokens
        self._settings = settings
        self._company_issuer = company_issuer
        self._issued = RateLimit(_TOKEN_REQUESTS_A_MINUTE)
        self.routes = [
            Route("/oauth/token", self._token, methods=["POST"]),
            Route("/oauth/authorize", self._authorize),
            Route("/.well-known/oauth-authorization-server", self._about_server),
            Route("/.well-known/oauth-protected-resource", self._about_resource),
            Route("/.well-known/oauth-protected-resource/mcp", self._about_resource),
        ]

    async def _token(self, request: Request) -> Response:
        form = await read_form(request)
        if form.get("grant_type") != "client_credentials":
            raise Refusal(400, "unsupported_grant_type", "send the form field grant_type=client_credentials")
        client_id, secret = _basic(request) or (form.get("client_id", ""), form.get("client_secret", ""))
        client = await self._accounts.authenticate(CLIENT + client_id, secret)
        if client is None:
            raise Refusal(401, "invalid_client", "the client id or secret is wrong", {"www-authenticate": "Basic"})
        if wait := self._issued.take(client.caller):
            raise too_fast(wait, "reuse a token until it expires")
        asked = form.get("scope", "").split() or client.scopes
        if not (scopes := [scope for scope in client.scopes if scope in asked]):
            raise Refusal(400, "invalid_scope", f"this client has the scopes {' '.join(client.scopes)}")
        token = await self._tokens.issue(client, scopes)
        granted = {"access_token": token, "token_type": "bearer", "expires_in": self._tokens.lifetime}
        return JSONResponse(granted | {"scope": " ".join(scopes)}, headers={"cache-control": "no-store"})

    async def _authorize(self, request: Request) -> Response:
        """Clients discard metadata that names no such endpoint."""
        raise Refusal(400, "unsupported_response_type", "this server grants client_credentials only, at /oauth/token")

    async def _about_server(self, request: Request) -> Response:
        address = own_address(request, self._settings)
        return JSONResponse(
            {
                "issuer": address,
                "authorization_endpoint": f"{address}/oauth/authorize",
                "token_endpoint": f"{address}/oauth/token",
                "grant_types_supported": ["client_credentials"],
                "response_types_supported": [],
                "token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post"],
                "scopes_supported": list(Scope),
            }
        )

    async def _about_resource(self, request: Request) -> Response:
        address = own_address(request, self._settings)
        about = {"resource": f"{address}/mcp", "authorization_servers": [address]}
        if self._company_issuer:  # Hosts send people to the first server, which does not know our scopes.
            return JSONResponse(about | {"authorization_servers": [self._company_issuer, address]})
        return JSONResponse(about | {"scopes_supported": list(Scope)})


def _basic(request: Request) -> tuple[str, str] | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        client_id, _, secret = base64.b64decode(encoded).decode().partition(":")
        return (unquote_plus(client_id), unquote_plus(secret)) if scheme.lower() == "basic" else None
    return None
