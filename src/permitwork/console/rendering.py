"""Turns templates into pages, with everything escaped."""

import time
from datetime import datetime
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import HTMLResponse

from permitwork.console import quoting
from permitwork.core.plans.wording import asker, counted


def render(request: Request, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    common = {"root": root_of(request), "method": request.method, "visit": None}
    return HTMLResponse(_TEMPLATES.get_template(template).render(common | context), status)


def root_of(request: Request) -> str:
    """The path that the console is mounted under, and within that the person's private root, if they came by one."""
    return str(request.scope.get("root_path", ""))


def _moment(seconds: float) -> Markup:
    local = datetime.fromtimestamp(seconds).astimezone()
    return Markup('<time datetime="{}">{}</time>').format(local.isoformat(), f"{local.day} {local:%b %Y, %H:%M %Z}")


def _relative(seconds: float) -> str:
    gap = seconds - time.time()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if abs(gap) >= length:
            span = counted(round(abs(gap) / length), unit)
            return f"in {span}" if gap > 0 else f"{span} ago"
    return "within a minute" if gap > 0 else "just now"


_TEMPLATES = Environment(
    loader=PackageLoader("permitwork.console"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "spelt": quoting.spelt,
    "shown": quoting.shown,
    "label": quoting.label,
    "field_name": quoting.field_name,
    "asker": asker,
    "capital": lambda text: text[:1].upper() + text[1:],
    "counted": counted,
    "number": "{:,}".format,
    "moment": _moment,
    "relative": _relative,
}
_TEMPLATES.globals["compared"] = quoting.compared
