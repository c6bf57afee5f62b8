"""Sends the catalogue's operations under a token that is renewed when TD/OMS refuses it."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx2

from permitwork.core.errors import Failure
from permitwork.core.settings import Settings
from permitwork.core.sign_in import SignIn, Token
from permitwork.core.upstream import Upstream
from permitwork.core.upstream_pool import UpstreamPool
from permitwork.systems.tdoms.api.replies import Answer
from permitwork.systems.tdoms.catalogue.operations import Request, operations
from permitwork.systems.tdoms.settings import TdomsSettings

_CHECK_CREDENTIALS = "check TDOMS_USERNAME and TDOMS_PASSWORD"


class Client:
    def __init__(self, tdoms: TdomsSettings, settings: Settings, pool: UpstreamPool) -> None:
        address = urlsplit(tdoms.url)
        origin, headers = f"{address.scheme}://{address.netloc}", {"accept": "application/json"}
        self._tdoms = tdoms
        self._library = address.path
        self._upstream = Upstream(origin, headers, settings, prefix="TDOMS", ca_file=tdoms.ca_file, pool=pool)
        self._session = SignIn(partial(self._log_in, "session.login"), tdoms.url, _CHECK_CREDENTIALS)
        self._kanban_session = SignIn(partial(self._log_in, "kanban.login"), tdoms.url, _CHECK_CREDENTIALS)
        self._refusals: dict[str, Failure] = {}

    async def read(self, name: str, values: Mapping[str, Any]) -> Any:
        answer = await self.ask(name, values)
        if not answer.succeeded:
            raise answer.failure(name)
        return answer.body

    async def ask(self, name: str, values: Mapping[str, Any]) -> Answer:
        """A read whose failure the caller judges."""
        assert operations()[name].kind == "read"
        return await self.send(name, operations()[name].request(values))

    async def write(self, name: str, values: Mapping[str, Any]) -> Answer:
        return await self.send(name, operations()[name].request(values))

    async def send(self, name: str, request: Request) -> Answer:
        """Only what the catalogue knows to be a read is ever retried."""
        operation, path = operations()[name], self._full(request.path)

        async def attempt(token: str) -> httpx2.Response:
            parts: dict[str, Any] = {"json": request.body, "headers": {"authorization": f"Bearer {token}"}}
            if operation.kind == "read":
                return await self._upstream.read(path, request.query, request.method, **parts)
            return await self._upstream.write(request.method, path, **parts)

        return _answer(await (self._kanban_session if operation.family == "kanban" else self._session).send(attempt))

    async def _log_in(self, name: str) -> Token:
        if refusal := self._refusals.get(name) or self._refusals.get("session.login"):
            raise refusal  # IBM i disables a profile after a few wrong passwords.
        body = {"email_or_username": self._tdoms.user, "password": self._tdoms.password.get_secret_value()}
        answer = _answer(await self._upstream.read(self._full(operations()[name].path), {}, "POST", json=body))
        if answer.succeeded and isinstance(answer.body, dict) and answer.body.get("token"):
            return Token(answer.body["token"])
        if answer.status != 401:
            raise answer.failure("the sign-in")
        problem = f"TD/OMS refused the sign-in of {self._tdoms.user}: {answer.words}"
        self._refusals[name] = Failure("auth_failed", problem, f"{_CHECK_CREDENTIALS}, then start the server again")
        raise self._refusals[name]

    def _full(self, path: str) -> str:
        return path if path.startswith("/") else f"{self._library}/{path}"


def _answer(response: httpx2.Response) -> Answer:
    try:
        return Answer(response.status_code, response.json())
    except ValueError:
        return Answer(response.status_code, None)
