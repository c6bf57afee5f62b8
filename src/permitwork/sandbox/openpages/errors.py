"""Refusals, in the v2 error body. Only those whose OP code is known carry one."""

import secrets
from typing import Any


class OpenPagesError(Exception):
    def __init__(self, message: str, status: int = 400, number: int | None = None) -> None:
        super().__init__(f"OP-{number:05}: {message}" if number else message)
        self.status = status
        self.number = number
        self.headers: dict[str, str] = {}

    def body(self, *, codes_are_numbers: bool) -> dict[str, Any]:
        code = str(self.status)
        if self.number:
            code = f"-{self.number}" if codes_are_numbers else f"OP-{self.number:05}"
        errors = [{"code": code, "message": str(self)}]
        return {"status_code": self.status, "errors": errors, "trace": secrets.token_hex(6).upper()}


def bad_query() -> OpenPagesError:
    """The real service gives no reason either."""
    return OpenPagesError("The query failed to be transformed into SQL", number=60002)


def invalid_field(name: str) -> OpenPagesError:
    return OpenPagesError(f"The field [{name}] is not valid.", number=60005)


def not_found(what: str) -> OpenPagesError:
    return OpenPagesError(f"{what} was not found.", 404)
