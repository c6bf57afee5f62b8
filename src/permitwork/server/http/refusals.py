"""How HTTP routes refuse: in OAuth's form of error."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from permitwork.console.visit import STATUSES
from permitwork.core.errors import Failure
from permitwork.store.errors import StoreError


class Refusal(Exception):
    def __init__(self, status: int, code: str, description: str, headers: Mapping[str, str] | None = None) -> None:
        body = {"error": code, "error_description": description}
        self.response = JSONResponse(body, status, {"cache-control": "no-store", **(headers or {})})


def too_fast(seconds: int, what: str) -> Refusal:
    return Refusal(429, "rate_limited", f"{what}; wait {seconds} s", {"retry-after": str(seconds)})


async def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Failure):
        error = Refusal(STATUSES.get(error.code, 400), error.code, f"{error.problem}; {error.remedy}")
    if not isinstance(error, Refusal):
        error = Refusal(503, "store_unavailable", "the store cannot be used; try again later")
    return error.response


EXCEPTION_HANDLERS = dict.fromkeys((Refusal, Failure, StoreError), refuse)
