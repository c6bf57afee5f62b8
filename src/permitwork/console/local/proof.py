"""Tells a console of our own store from anything else that may be listening on a port.

The asker leaves a question and its answer in the store, and the listener must come back with that answer.
The question names the port, so a listener gains nothing by passing it on to a real console.
"""

import asyncio
import secrets
from typing import TYPE_CHECKING

import httpx2
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

if TYPE_CHECKING:
    from permitwork.store.database import Store

LOOPBACK = "127.0.0.1"
_PATIENCE_SECONDS = 3


def address_of(port: int) -> str:
    return f"http://{LOOPBACK}:{port}"


def proof_route(store: "Store", port: int) -> Route:
    async def prove(request: Request) -> Response:
        question = request.query_params.get("question", "")
        answer = await store.read(lambda tx: tx.console_tokens.bearer(question, f"proof {port}"))
        return Response(status_code=204, headers={"x-proof": answer}) if answer else Response(status_code=404)

    return Route("/proof", prove)


async def is_our_console(store: "Store", port: int) -> bool:
    question, answer = secrets.token_urlsafe(32), secrets.token_urlsafe(32)
    await store.note(lambda tx: tx.console_tokens.keep(question, f"proof {port}", answer, 2 * _PATIENCE_SECONDS))
    try:
        async with (
            asyncio.timeout(_PATIENCE_SECONDS),
            httpx2.AsyncClient(trust_env=False) as client,
            client.stream("GET", f"{address_of(port)}/proof", params={"question": question}) as reply,
        ):
            return bool(reply.headers.get("x-proof") == answer)
    except (httpx2.HTTPError, TimeoutError):
        return False
