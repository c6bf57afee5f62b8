"""Signs a browser in: a one-time link becomes a lasting cookie."""

import secrets
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from permitwork.console.access import Viewer
from permitwork.console.private_root import private_root
from permitwork.console.rendering import render, root_of
from permitwork.core.local import local_user
from permitwork.core.results import given

if TYPE_CHECKING:
    from permitwork.store.database import Store

LINK_SECONDS = 5 * 60
_SESSION_SECONDS = 30 * 24 * 3600
_COOKIE = "permitwork"
_SESSION = "browser"


class LocalAccess:
    """Whoever is signed in can open the store anyway, so they see everything in it."""

    def __init__(self, store: "Store") -> None:
        self._store = store
        self.routes = [Route("/sign-in", self._sign_in)]

    async def one_time_link(self, address: str, plan_id: str | None = None) -> str:
        token, root = secrets.token_urlsafe(32), await private_root(self._store, local_user())
        await self._store.note(lambda tx: tx.console_tokens.keep(token, _link_to(root), local_user(), LINK_SECONDS))
        return f"{address}{root}/sign-in?{urlencode(given(token=token, plan=plan_id))}"

    async def viewer(self, request: Request) -> Viewer | None:
        session = request.cookies.get(_COOKIE, "")
        name = await self._store.read(lambda tx: tx.console_tokens.bearer(session, _SESSION))
        return Viewer(name, session) if name else None

    async def ask_to_sign_in(self, request: Request) -> Response:
        return render(request, "sign_in.html", 401, spent="token" in request.query_params)

    async def sign_out(self, viewer: Viewer) -> None:
        """Of every browser that this person signed in."""
        await self._store.write(lambda tx: tx.console_tokens.revoke_all(_SESSION, viewer.name))

    async def _sign_in(self, request: Request) -> Response:
        token, plan_id = request.query_params.get("token", ""), request.query_params.get("plan")
        root = root_of(request)
        name = await self._store.write(lambda tx: tx.console_tokens.spend(token, _link_to(root)))
        response = RedirectResponse(f"{root}/plans/{quote(plan_id, safe='')}" if plan_id else f"{root}/", 303)
        viewer = await self.viewer(request)
        if viewer and name in (None, viewer.name):
            return response  # A new session would void the forms in this browser's other tabs.
        if name is None:
            return await self.ask_to_sign_in(request)
        session = secrets.token_urlsafe(32)
        await self._store.write(lambda tx: tx.console_tokens.keep(session, _SESSION, name, _SESSION_SECONDS))
        response.set_cookie(_COOKIE, session, _SESSION_SECONDS, path=f"{root}/", httponly=True, samesite="lax")
        return response


def _link_to(root: str) -> str:
    """A link works only under its own root, so that no cookie is ever set for a wider path."""
    return f"sign-in {root}"
