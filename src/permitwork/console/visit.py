"""What a page is given. `page` is the only way to make one, so none can forget the sign-in or the form token."""

import hmac
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from permitwork.console.access import Access, Viewer
from permitwork.console.paging import Pager
from permitwork.console.rendering import render, root_of
from permitwork.core.errors import Failure
from permitwork.core.plans.desk import Desk
from permitwork.core.plans.worker import Worker
from permitwork.core.runtime import safe_failures
from permitwork.store.rows import Plan

if TYPE_CHECKING:
    from permitwork.store.audit_archive import Archive
    from permitwork.store.database import Store

_LARGEST_FORM = 64 * 1024
STATUSES = {
    "forbidden": 403,
    "insufficient_scope": 403,
    "not_your_decision": 403,
    "plan_not_found": 404,
    "already_decided": 409,
    "plan_differs": 409,
    "too_large": 413,
    "internal_error": 500,
    "provider_unavailable": 503,
    "store_unavailable": 503,
}


@dataclass(frozen=True)
class Section:
    """Some pages, and their entry in the navigation if they have a title."""

    routes: Sequence[BaseRoute]
    title: str | None = None
    path: str = "/"
    listed_for: Callable[[Viewer], bool] = lambda viewer: True


@dataclass(frozen=True)
class Console:
    store: "Store"
    access: Access
    sections: Sequence[Section]
    worker: Worker | None = None  # This process's own, if it serves a system.
    archive: "Archive | None" = None  # The audit trail's old months.
    # The address of a console whose process can take a plan's secret answers, where this one cannot.
    find_holder: Callable[[Plan], Awaitable[str | None]] | None = None


@dataclass
class Visit:
    request: Request
    console: Console
    viewer: Viewer
    form: dict[str, str] = field(default_factory=dict, repr=False)
    files: dict[str, UploadFile] = field(default_factory=dict)

    @property
    def desk(self) -> Desk:
        return Desk(self.console.store)

    def asked(self, name: str) -> str:
        return self.request.query_params.get(name, "").strip()

    @property
    def page_number(self) -> int:
        wanted = self.asked("page")
        return max(1, int(wanted[:12])) if wanted.isdecimal() else 1

    def pager(self, total: int, size: int) -> Pager:
        return Pager(total, size, self.page_number)

    def link(self, **changes: object) -> str:
        """This page, with other parameters."""
        parameters = {**self.request.query_params, **changes}
        return "?" + urlencode({name: value for name, value in parameters.items() if value})

    def render(self, template: str, status: int = 200, /, **context: Any) -> Response:
        return render(self.request, template, status, visit=self, **context)

    def go_to(self, path: str) -> Response:
        return RedirectResponse(root_of(self.request) + path, 303)


def page(
    path: str, method: str = "GET", most_file_bytes: int = 0
) -> Callable[[Callable[[Visit], Awaitable[Response]]], Route]:
    def route(handler: Callable[[Visit], Awaitable[Response]]) -> Route:
        async def endpoint(request: Request) -> Response:
            console: Console = request.app.state.console
            visit = None
            try:
                with safe_failures("the console"):
                    viewer = await console.access.viewer(request)
                    if viewer is None:
                        return await console.access.ask_to_sign_in(request)
                    visit = Visit(request, console, viewer)
                    if method != "GET":
                        await _take_form(visit, most_file_bytes)
                    return await handler(visit)
            except Failure as failure:
                status, message = STATUSES.get(failure.code, 400), str(failure).partition(": ")[2]
                return render(request, "problem.html", status, visit=visit, message=message)
            finally:
                await request.close()

        return Route(path, endpoint, methods=[method], name=handler.__name__)

    return route


async def read_body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            raise Failure("too_large", f"the form is over {_LARGEST_FORM // 1024} KB", "go back and shorten it")
    return body


async def read_form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await read_body(request)).decode(errors="replace")))


async def _take_form(visit: Visit, most_file_bytes: int) -> None:
    request = visit.request
    if most_file_bytes:
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length[:20]) > most_file_bytes or "transfer-encoding" in request.headers:
            raise Failure("too_large", f"the file is over {most_file_bytes // 1_000_000} MB", "send it in parts")
        try:
            parts = await request.form(max_files=1, max_fields=10, max_part_size=_LARGEST_FORM)
        except HTTPException as error:
            raise Failure("bad_form", f"the form cannot be read ({error.detail})", "open the page again") from None
        visit.form = {name: part for name, part in parts.items() if isinstance(part, str)}
        visit.files = {name: part for name, part in parts.items() if isinstance(part, UploadFile)}
    else:
        visit.form = await read_form(request)
    if not hmac.compare_digest(visit.form.get("form_token", "").encode(), visit.viewer.form_token.encode()):
        raise Failure("forbidden", "this form does not belong to your sign-in", "open the page again")
