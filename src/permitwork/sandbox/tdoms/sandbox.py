"""The sandbox as its users hold it."""

import sqlite3
from pathlib import Path
from typing import Any

from ..common import Fault, LoggedRequest, Reply, Sandbox, generated
from .api.envelopes import ENVELOPES
from .api.routes import LIBRARY, serve
from .company.history import generate
from .company.site import USER
from .messages import Message
from .services.login import PASSWORD
from .storage.store import Store
from .switches import Switches


class TdomsSandbox(Sandbox[Switches]):
    """Serves on 127.0.0.1 from a background thread. `url` ends in the TD/OMS library."""

    user = USER
    password = PASSWORD

    def __init__(
        self, latency_ms: float = 0, port: int = 0, database: Path | None = None, switches: Switches | None = None
    ) -> None:
        super().__init__(latency_ms, port, database, switches or Switches())

    @property
    def url(self) -> str:
        return f"{self.origin}/{LIBRARY}"

    def expire_tokens(self) -> None:
        self.sql("update Token set expires = 0")

    def fresh_data(self) -> sqlite3.Connection:
        return generated(generate)

    def answer(self, request: LoggedRequest, faults: list[Fault]) -> Reply:
        with self.database.transaction(writes=True) as connection:
            return serve(Store(connection), self.switches, request, faults)

    def error_body(self) -> Any:
        return ENVELOPES["OMQRTA"].reply("*TERM", Message("SBX9999", "The request ended abnormally.", type="E"))
