"""The request log's entries, and faults that a test can aim at chosen requests."""

import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

Kind = Literal["drop", "hang", "status", "error_body", "login_page", "redirect", "fail_row", "ignore_field", "callback"]


@dataclass
class LoggedRequest:
    """One request. Header names are lower case. `status` stays None until a reply is sent."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes
    status: int | None = None

    @property
    def override(self) -> str:
        return self.headers.get("x-method-override", "").upper()

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Fault:
    """Something that goes wrong with the next `times` requests that `when` accepts; with all of them if None."""

    kind: Kind
    when: Callable[[LoggedRequest], bool] = lambda request: True
    times: int | None = 1
    _: KW_ONLY
    after: bool = False
    """Strike once the request has been acted on, instead of before."""
    seconds: float = 0
    """hang: how long."""
    status: int | None = None
    """status: the one to answer (503). redirect: its status (302)."""
    headers: Mapping[str, str] | None = None
    """status: headers to send, such as Retry-After."""
    body: bytes | None = None
    """status: a body in place of the web server's error page."""
    location: str = ""
    """redirect: where to."""
    row: int = 0
    """fail_row: the BULK row to fail, counted from 0."""
    field: str = ""
    """ignore_field: the field or child array that a write silently drops."""
    callback: Callable[[LoggedRequest], object] = lambda request: None
    """callback: runs in a worker thread, and may use the sandbox."""

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise ValueError(f"Unknown fault {self.kind!r}; choose from {', '.join(get_args(Kind))}.")


class PendingFaults:
    """Injected faults, each with the number of times it has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pending: list[tuple[Fault, int | None]] = []

    def add(self, fault: Fault) -> None:
        with self._lock:
            self._pending.append((fault, fault.times))

    def clear(self) -> None:
        with self._lock:
            self._pending.clear()

    def take(self, request: LoggedRequest) -> list[Fault]:
        """Every fault that strikes this request, in the order injected."""
        striking = []
        with self._lock:
            for index, (fault, left) in enumerate(self._pending):
                if left != 0 and fault.when(request):
                    striking.append(fault)
                    self._pending[index] = (fault, None if left is None else left - 1)
        return striking
