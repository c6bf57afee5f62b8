"""The OpenPages sandbox as its users hold it."""

import sqlite3
from pathlib import Path
from typing import Any

from ..common import Fault, LoggedRequest, Reply, Sandbox, generated
from .api import gateway, signin
from .company.generate import USER, generate
from .errors import OpenPagesError
from .storage import dates
from .switches import Switches


class OpenPagesSandbox(Sandbox[Switches]):
    user = USER
    password = signin.PASSWORD
    api_key = signin.API_KEY
    client_id = signin.CLIENT_ID
    client_secret = signin.CLIENT_SECRET

    def __init__(
        self, latency_ms: float = 0, port: int = 0, database: Path | None = None, switches: Switches | None = None
    ) -> None:
        super().__init__(latency_ms, port, database, switches or Switches())

    @property
    def url(self) -> str:
        return self.origin + gateway.base_path(self.switches)

    @property
    def api_url(self) -> str:
        return self.origin + gateway.api_path(self.switches)

    @property
    def token_urls(self) -> dict[str, str]:
        return {
            "iam": self.origin + signin.IAM_PATH,
            "mcsp": self.origin + signin.MCSP_PATH,
            "cp4d": self.origin + signin.CP4D_PATH,
            "oauth": self.url + signin.OAUTH_PATH,
        }

    def expire_tokens(self) -> None:
        """End every token now, whatever lifetime it was given."""
        self.sql("delete from token")

    def fresh_data(self) -> sqlite3.Connection:
        return generated(generate, dates.today())

    def answer(self, request: LoggedRequest, faults: list[Fault]) -> Reply:
        return gateway.answer(self.database, self.switches, request, faults)

    def error_body(self) -> Any:
        error = OpenPagesError("An internal error occurred.", 500)
        return error.body(codes_are_numbers=self.switches.codes_are_numbers)
