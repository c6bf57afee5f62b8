"""The console as an ASGI application, to be served on a port of its own or mounted under any path."""

from collections.abc import Collection
from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from permitwork.console.guard import Guard
from permitwork.console.pages.audit import AUDIT
from permitwork.console.pages.deciding import DECIDING
from permitwork.console.pages.inbox import INBOX
from permitwork.console.pages.plan import PLAN
from permitwork.console.pages.upload import UPLOAD
from permitwork.console.private_root import PrivateRoots
from permitwork.console.rendering import render
from permitwork.console.visit import Console, Visit, page

SECTIONS = (INBOX, PLAN, DECIDING, UPLOAD, AUDIT)


def build_app(console: Console, origins: Collection[str]) -> Starlette:
    """`origins` are the only addresses that it answers at, such as `http://127.0.0.1:3737`."""
    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    pages = [route for section in console.sections for route in section.routes]
    app = Starlette(
        routes=[static, *console.access.routes, sign_out, *pages],
        middleware=[Middleware(Guard, origins), Middleware(PrivateRoots)],
        exception_handlers={404: _not_found},
    )
    app.state.console = console
    return app


@page("/sign-out", "POST")
async def sign_out(visit: Visit) -> Response:
    await visit.console.access.sign_out(visit.viewer)
    return visit.go_to("/")


async def _not_found(request: Request, _: Exception) -> Response:
    return render(request, "problem.html", 404, message="there is no page at this address; check the link")
