"""Requests and replies, as a sandbox's routes and its request log see them."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass
class LoggedRequest:
    """One request. Header names are lower case. `status` stays None until a reply is sent."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    status: int | None = None
    raw_path: str = ""
    """Still percent-encoded, like `raw_query`."""
    raw_query: str = ""

    @property
    def override(self) -> str:
        return self.headers.get("x-method-override", "").upper()

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is sent as JSON, unless it is bytes or None."""

    body: Any = None
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def html_page(title: str, status: int, content: str = "") -> Reply:
    page = f"<!DOCTYPE html><html><head><title>{title}</title></head><body><h1>{title}</h1>{content}</body></html>"
    return Reply(page.encode(), status, {"content-type": "text/html; charset=utf-8"})


def login_page() -> Reply:
    form = '<form method="post"><input name="j_username"><input name="j_password" type="password"></form>'
    return html_page("Sign in", 200, form)
