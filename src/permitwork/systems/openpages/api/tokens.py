"""Exchanges a credential for a token, in each of the ways that OpenPages is deployed."""

import base64
import math
from contextlib import suppress
from typing import Any

import httpx2

from permitwork.core.errors import Failure
from permitwork.core.sign_in import Token
from permitwork.core.system import Services
from permitwork.core.upstream import Upstream
from permitwork.systems.openpages.settings import OpenPagesSettings, origin_of

_IAM_GRANT = "urn:ibm:params:oauth:grant-type:apikey"
_IAM_SETTLING_SECONDS = 3


def basic(name: str, secret: str) -> str:
    return "Basic " + base64.b64encode(f"{name}:{secret}".encode()).decode()


class Issuer:
    def __init__(self, site: OpenPagesSettings, services: Services) -> None:
        self._site = site
        origin = origin_of(site.token_url)
        self._path = site.token_url.removeprefix(origin)
        self._upstream = Upstream(
            origin,
            {"accept": "application/json"},
            services.settings,
            prefix="OPENPAGES",
            ca_file=None if site.mode in ("iam", "mcsp") else site.ca_file,  # IBM's issuers have public certificates.
            pool=services.pool,
            url_setting="AUTHENTICATION_URL" if site.authentication_url else "BASE_URL",
        )

    async def token(self) -> Token:
        response = await self._exchange()
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            document = response.json() if response.is_success else {}
            value = document.get("access_token") or document["token"]
            if value.isascii() and value.isprintable():
                settling = _IAM_SETTLING_SECONDS if self._site.mode == "iam" else 0
                return Token(value, float(document.get("expires_in") or math.inf), settling)
        # The body is left out, since an issuer may quote the credential.
        problem = f"{self._site.token_url} answered HTTP {response.status_code} and gave no token"
        raise Failure("auth_failed", problem, f"{self._site.credential_remedy}, and OPENPAGES_AUTHENTICATION_URL")

    async def _exchange(self) -> httpx2.Response:
        name, secret = self._site.login
        match self._site.mode:
            case "iam":
                return await self._post(data={"grant_type": _IAM_GRANT, "apikey": secret})
            case "mcsp":
                return await self._post(json={"apikey": secret})
            case "cp4d":
                return await self._post(json={"username": name, "password": secret})
        grant = {"grant_type": "client_credentials"}
        response = await self._post(data=grant, headers={"authorization": basic(name, secret)})
        if response.status_code in (400, 401):  # Sites differ in which of OAuth's two places they read.
            return await self._post(data=grant | {"client_id": name, "client_secret": secret})
        return response

    async def _post(self, **request: Any) -> httpx2.Response:
        return await self._upstream.read(self._path, {}, "POST", **request)
