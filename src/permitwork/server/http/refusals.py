"""How HTTP routes refuse: in OAuth's form of error."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from permitwork.core.errors import Failure
from permitwork.store.errors import StoreError

_STATUSES = {
    "insufficient_scope": 403,
    "not_your_decision": 403,
    "plan_not_found": 404,
    "already_decided": 409,
    "plan_differs": 409,
    "too_large": 413,
    "provider_unavailable": 503,
}


class Refusal(Exception):
    def __init__(self, status: int, code: str, description: str, headers: Mapping[str, str] | None = None) -> None:
        body = {"error": code, "error_description": description}
        self.response = JSONResponse(body, status, {"cache-control": "no-store", **(headers or {})})


def too_fast(seconds: int, what: str) -> Refusal:
    return Refusal(429, "rate_limited", f"{what}; wait {seconds} s", {"retry-after": str(seconds)})


async def refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Failure):
        error = Refusal(_STATUSES.get(error.code, 400), error.code, f"{error.problem}; {error.remedy}")
    if not isinstance(error, Refusal):
        error = Refusal(503, "store_unavailable", "the store cannot be used; try again later")
    return error.response


EXCEPTION_HANDLERS = dict.fromkeys((Refusal, Failure, StoreError), refuse)
