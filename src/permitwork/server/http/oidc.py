"""The company's OpenID Connect provider: verifies its tokens, and signs people in through it."""

import asyncio
import base64
import hashlib
import logging
import time
from contextlib import nullcontext, suppress
from typing import Any
from urllib.parse import quote, urlencode

import httpx2
import jwt

from permitwork.core.callers.grants import Grants, Identity
from permitwork.core.errors import Failure, printable
from permitwork.server.http.settings import OidcSettings

log = logging.getLogger(__name__)

PERSON = "oidc:"
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
_KEYS_LAST_SECONDS = 600
_LEAST_SECONDS_BETWEEN_FETCHES = 10  # Anyone can send a token that names an unknown key.
_CLOCK_SKEW_SECONDS = 30


class Provider:
    def __init__(self, settings: OidcSettings) -> None:
        self.settings = settings
        # Plain HTTP is allowed only on loopback, and the client's secret must not leave that through a proxy.
        self._http = httpx2.AsyncClient(timeout=10, trust_env=str(settings.issuer).startswith("https:"))
        self._metadata: dict[str, Any] = {}
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._tried_at = float("-inf")
        self._fetching = asyncio.Lock()

    async def verify(self, token: str) -> Identity | None:
        claims = await self._claims(token, self.settings.audience) if self.settings.audience else None
        return self._identity(claims) if claims else None

    async def sign_in_address(self, redirect_uri: str, state: str, verifier: str) -> str:
        await self._refresh(_KEYS_LAST_SECONDS)
        parameters = {
            "response_type": "code",
            "client_id": self.settings.client_id,
            "redirect_uri": redirect_uri,
            "scope": self.settings.login_scopes,
            "state": state,
            "nonce": _digest(state + verifier),
            "code_challenge": _digest(verifier),
            "code_challenge_method": "S256",
        }
        endpoint = self._metadata["authorization_endpoint"]
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(parameters)}"

    async def finish_sign_in(self, code: str, redirect_uri: str, state: str, verifier: str) -> Identity | None:
        await self._refresh(_KEYS_LAST_SECONDS)
        client_id, secret = str(self.settings.client_id), self.settings.client_secret
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": redirect_uri,
            "code_verifier": verifier,
        }
        request: dict[str, Any] = {"data": form | {"client_id": client_id}}
        if secret:
            request = {"data": form, "auth": (quote(client_id, safe=""), quote(secret.get_secret_value(), safe=""))}
        granted = await self._json("POST", self._metadata["token_endpoint"], **request)
        claims = await self._claims(str(granted.get("id_token")), client_id)
        return self._identity(claims) if claims and claims.get("nonce") == _digest(state + verifier) else None

    async def close(self) -> None:
        await self._http.aclose()

    async def _claims(self, token: str, audience: str) -> dict[str, Any] | None:
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
        except jwt.PyJWTError:
            return None
        await self._refresh(_KEYS_LAST_SECONDS if any(key.key_id == key_id for key in self._keys) else 0)
        for key in (key for key in self._keys if key_id in (None, key.key_id)):
            try:
                return jwt.decode(
                    token,
                    key.key,
                    _ALGORITHMS,
                    {"require": ["exp", "iss", "aud"]},
                    audience=audience,
                    issuer=self._metadata["issuer"],
                    leeway=_CLOCK_SKEW_SECONDS,
                )
            except (jwt.PyJWTError, TypeError) as error:
                log.info("a token was refused: %s", type(error).__name__)
        return None

    def _identity(self, claims: dict[str, Any]) -> Identity | None:
        name = claims.get(self.settings.user_claim)
        if not isinstance(name, str) or not name or not name.isprintable():
            log.warning("a token lacks the claim that MCP_OIDC_USER_CLAIM names")
            return None
        roles = _roles(claims, self.settings.roles_claim)
        scopes = frozenset(scope for role in (*roles, "*") for scope in self.settings.role_scopes.get(role, ()))
        return Identity(PERSON + name, Grants(scopes, roles, is_machine=_is_machine(claims)))

    async def _refresh(self, max_age: float) -> None:
        """While the provider is slow or down, the keys that we have serve for as long again."""
        if self._age <= max_age or (max_age and self._fetching.locked() and self._has_keys):
            return
        async with self._fetching:
            now = time.monotonic()
            if self._age > max_age and now - self._tried_at > _LEAST_SECONDS_BETWEEN_FETCHES:
                self._tried_at = now
                with suppress(Failure) if self._has_keys else nullcontext():
                    await self._fetch()
                    self._fetched_at = now
        if not self._has_keys:
            raise _unavailable("its keys could not be fetched")

    @property
    def _age(self) -> float:
        return time.monotonic() - self._fetched_at

    @property
    def _has_keys(self) -> bool:
        return self._age <= 2 * _KEYS_LAST_SECONDS

    async def _fetch(self) -> None:
        issuer = str(self.settings.issuer).rstrip("/")
        metadata = await self._json("GET", f"{issuer}/.well-known/openid-configuration")
        if str(metadata.get("issuer")).rstrip("/") != issuer:
            raise _unavailable("it gives another issuer than MCP_OIDC_ISSUER")
        try:
            keys = jwt.PyJWKSet.from_dict(await self._json("GET", metadata["jwks_uri"])).keys
        except (jwt.PyJWTError, KeyError):
            raise _unavailable("it publishes no usable key") from None
        self._metadata, self._keys = metadata, [key for key in keys if key.public_key_use in (None, "sig")]

    async def _json(self, method: str, address: str, **request: Any) -> dict[str, Any]:
        try:
            response = await self._http.request(method, address, **request)
            return dict(response.raise_for_status().json())
        except httpx2.HTTPStatusError as error:
            raise _unavailable(f"it answered HTTP {error.response.status_code}") from None
        except (httpx2.HTTPError, ValueError, TypeError) as error:
            raise _unavailable(type(error).__name__) from None


def _unavailable(cause: str) -> Failure:
    log.error("the OIDC provider cannot be used: %s", printable(cause))
    return Failure(
        "provider_unavailable", f"the sign-in provider cannot be used ({cause})", "try again, or check MCP_OIDC_*"
    )


def _digest(text: str) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).rstrip(b"=").decode()


def _roles(claims: dict[str, Any], path: str) -> frozenset[str]:
    found: Any = claims
    for name in [path] if path in claims else path.split("."):
        found = found.get(name) if isinstance(found, dict) else None
    return frozenset(map(str, found) if isinstance(found, list) else [found] if isinstance(found, str) else ())


def _is_machine(claims: dict[str, Any]) -> bool:
    """How the common providers mark a token from the client-credentials grant."""
    is_own_subject = claims.get("sub") in (claims.get("azp"), claims.get("client_id"), claims.get("cid"))
    is_service_account = str(claims.get("preferred_username")).startswith("service-account-")
    return (
        is_own_subject
        or is_service_account
        or claims.get("idtyp") == "app"
        or claims.get("gty") == "client-credentials"
    )
