"""Says who sent a request, by its bearer token, and holds them to their scopes and their rate."""

import jwt
from starlette.requests import Request

from permitwork.core.callers.grants import Identity, Scope
from permitwork.server.http.oidc import Provider
from permitwork.server.http.rates import RateLimit
from permitwork.server.http.refusals import Refusal, too_fast
from permitwork.server.http.settings import HttpSettings
from permitwork.server.http.tokens import ISSUER, Tokens


def own_address(request: Request, settings: HttpSettings) -> str:
    """The Host header has passed the gate."""
    return settings.public_url or f"{request.url.scheme}://{request.url.netloc}"


class Bearer:
    def __init__(self, tokens: Tokens, provider: Provider | None, settings: HttpSettings) -> None:
        self._tokens = tokens
        self._provider = provider
        self._settings = settings
        self._rate = RateLimit(settings.rate_limit)

    async def identity(self, request: Request, *any_of: Scope) -> Identity:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        identity = await self._verify(token.strip()) if scheme.lower() == "bearer" else None
        if identity is None:
            description = "send a valid bearer token; POST /oauth/token issues them to clients"
            raise Refusal(401, "invalid_token", description, self._challenge(request, "invalid_token"))
        if identity.grants.scopes.isdisjoint(any_of):
            description = f"this needs the scope {' or '.join(any_of)}"
            raise Refusal(403, "insufficient_scope", description, self._challenge(request, "insufficient_scope"))
        if wait := self._rate.take(identity.caller):
            raise too_fast(wait, f"a caller may make {self._rate.per_minute} requests a minute (MCP_RATE_LIMIT)")
        return identity

    async def _verify(self, token: str) -> Identity | None:
        try:
            issuer = jwt.decode(token, options={"verify_signature": False}).get("iss")  # Only to choose who verifies.
        except jwt.PyJWTError:
            return None
        verifier = self._tokens if issuer == ISSUER else self._provider
        return await verifier.verify(token) if verifier else None

    def _challenge(self, request: Request, error: str) -> dict[str, str]:
        metadata = f"{own_address(request, self._settings)}/.well-known/oauth-protected-resource/mcp"
        return {"www-authenticate": f'Bearer error="{error}", resource_metadata="{metadata}"'}
