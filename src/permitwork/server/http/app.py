"""Puts the HTTP server together, and stops it only when running commits have finished."""

import asyncio
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from permitwork.console.app import SECTIONS, build_app
from permitwork.console.pages.credentials import credentials_section
from permitwork.console.visit import Console
from permitwork.core.audit.retention import open_archive
from permitwork.core.audit.settings import AuditSettings
from permitwork.core.callers.accounts import Accounts
from permitwork.core.callers.grants import Scope
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime
from permitwork.server.app import build_server
from permitwork.server.http.approvals import Approvals
from permitwork.server.http.bearer import Bearer
from permitwork.server.http.gate import Gate
from permitwork.server.http.mcp_endpoint import McpEndpoint, identity_behind
from permitwork.server.http.metrics import Metrics
from permitwork.server.http.oauth import AuthorizationServer
from permitwork.server.http.oidc import Provider
from permitwork.server.http.refusals import EXCEPTION_HANDLERS
from permitwork.server.http.settings import LOOPBACK_HOSTS, HttpSettings, OAuthSettings, OidcSettings
from permitwork.server.http.sign_in import CompanyAccess
from permitwork.server.http.tokens import Tokens

_CONSOLE = "/console"
_SECONDS_FOR_OPEN_REQUESTS = 60


class HttpServer(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        assert isinstance(self.config.app, Starlette)
        self.config.app.state.stopping.set()
        await super().shutdown(sockets)


async def serve_http(runtime: Runtime) -> None:
    settings = runtime.load(HttpSettings)
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        problem = f"cannot listen on {settings.host}:{settings.port} ({error.strerror})"
        raise Failure("port_unavailable", problem, "choose another with --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        await build_http_app(runtime),
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,  # Longer than a proxy's, so that we are not the one to close a connection in use.
        timeout_graceful_shutdown=_SECONDS_FOR_OPEN_REQUESTS,
    )
    print(f"MCP at {settings.address}/mcp, console at {settings.address}{_CONSOLE}/", file=sys.stderr)
    signal.signal(signal.SIGTERM, lambda *_: None)  # Uvicorn raises it again once it has stopped cleanly.
    await HttpServer(config).serve([listener])


async def build_http_app(runtime: Runtime) -> Starlette:
    settings, oidc, store = runtime.load(HttpSettings), runtime.load(OidcSettings), runtime.store
    token_key, state_key = await store.write(lambda tx: [*map(tx.shared_keys.get_or_make, ("tokens", "request state"))])
    tokens = Tokens(store, token_key, runtime.load(OAuthSettings).token_ttl)
    provider = Provider(oidc) if oidc.issuer else None
    bearer, metrics = Bearer(tokens, provider, settings), Metrics(runtime)
    sessions = StreamableHTTPSessionManager(
        build_server(runtime, identity_behind, state_key, metrics.count_call),
        # Asking in the host needs a session on the handshake revisions, and a session lives in one replica.
        stateless=runtime.settings.approval != "ask",
        max_request_body_size=settings.max_request_mb * 2**20,
    )
    runtime.transport, runtime.pages = "http", _SharedPages(settings.address + _CONSOLE)
    stopping = asyncio.Event()
    await runtime.prepare()  # Not in the lifespan, where uvicorn would swallow the reason for a failure.

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        try:
            runtime.start()
            async with sessions.run():
                yield
        finally:
            await runtime.close()
            if provider:
                await provider.close()

    sections = (*SECTIONS, credentials_section(runtime))
    archive = open_archive(runtime.load(AuditSettings), runtime.settings)
    console = Console(store, CompanyAccess(store, provider, settings), sections, runtime.worker, archive)
    routes = [
        Route("/mcp", McpEndpoint(sessions, bearer, stopping)),
        *AuthorizationServer(Accounts(store), tokens, settings, oidc.issuer if oidc.audience else None).routes,
        *Approvals(runtime, bearer).routes,
        *_operating_routes(runtime, bearer, metrics),
        Mount(_CONSOLE, build_app(console, _console_origins(settings))),
        Route("/", RedirectResponse(f"{_CONSOLE}/")),
    ]
    middleware = [Middleware(Gate, settings, metrics)]
    app = Starlette(routes=routes, middleware=middleware, exception_handlers=EXCEPTION_HANDLERS, lifespan=lifespan)
    app.state.stopping = stopping
    return app


class _SharedPages:
    def __init__(self, address: str) -> None:
        self._address = address

    async def link(self, plan_id: str) -> str:
        return f"{self._address}/plans/{plan_id}"

    async def open(self, plan_id: str) -> bool:
        return False

    async def close(self) -> None:
        pass


def _operating_routes(runtime: Runtime, bearer: Bearer, metrics: Metrics) -> list[BaseRoute]:
    async def alive(request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def ready(request: Request) -> Response:
        await runtime.store.read(lambda tx: tx.audit.head())
        return JSONResponse({"status": "ready"})

    async def measurements(request: Request) -> Response:
        await bearer.identity(request, Scope.ADMIN)
        return Response(await metrics.exposition(), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", alive), Route("/readyz", ready), Route("/metrics", measurements)]


def _console_origins(settings: HttpSettings) -> set[str]:
    hosts = [
        *settings.allowed_hosts,
        *(f"{host}:{settings.port}" for host in (*LOOPBACK_HOSTS, *settings.allowed_hosts)),
    ]
    return {settings.address, *(f"{scheme}://{host}" for host in hosts for scheme in ("http", "https"))}
