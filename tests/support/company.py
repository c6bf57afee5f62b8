"""An HTTP server and the callers who use it."""

import asyncio
import json
import socket
import subprocess
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass

import httpx2
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from permitwork.core.callers.accounts import Accounts
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.server.http.app import build_http_app
from tests.support.agent import Agent, Answer, Approver
from tests.support.terminal import COMMAND


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@dataclass
class Company:
    url: str
    accounts: Accounts
    http: httpx2.AsyncClient
    stack: AsyncExitStack
    runtime: Runtime | None = None

    async def token(self, scopes="read write", roles=(), acts_for=None, name="agent"):
        """For a new client. Returns its caller name too."""
        client_id, secret = await self.accounts.add_client(name, scopes.split(), roles, acts_for)
        form = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret}
        return (await self.http.post("/oauth/token", data=form)).json()["access_token"], f"client:{client_id}"

    async def agent(self, token=None, answer=None, mode="auto", **http_options):
        if not http_options:
            http_options = {"headers": bearer(token or (await self.token())[0])}
        approver = answer and Approver(answer)
        http = await self.stack.enter_async_context(httpx2.AsyncClient(timeout=90, **http_options))
        transport = streamable_http_client(f"{self.url}/mcp", http_client=http)
        client = await self.stack.enter_async_context(Client(transport, mode=mode, elicitation_callback=approver))
        return Agent(client, approver, self.runtime)

    async def decide(self, plan_id, token=None, decision="approve"):
        headers = bearer(token or (await self.token("approve", name="desk"))[0])
        shown = await self.http.get(f"/api/plans/{plan_id}", headers=headers)
        verdict = {"decision": decision, "digest": shown.json().get("digest", "")}
        return await self.http.post(f"/api/plans/{plan_id}/decision", json=verdict, headers=headers)


@asynccontextmanager
async def reaching(url, store, runtime=None):
    async with AsyncExitStack() as stack:
        http = await stack.enter_async_context(httpx2.AsyncClient(base_url=url, timeout=60))
        yield Company(url, Accounts(store), http, stack, runtime)


@asynccontextmanager
async def serving_here(environment):
    """In this process, on a real socket."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = listener.getsockname()[1]
        runtime = Runtime(Sources(environment | {"MCP_SERVER_PORT": str(port)}), installed_systems())
        server = uvicorn.Server(
            uvicorn.Config(await build_http_app(runtime), log_config=None, timeout_graceful_shutdown=1)
        )
        running = asyncio.create_task(server.serve([listener]))
        try:
            async with reaching(f"http://127.0.0.1:{port}", runtime.store, runtime) as company:
                yield company
        finally:
            server.should_exit = True
            await running


class Replica:
    """A server in a process of its own."""

    def __init__(self, environment, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        arguments = [*COMMAND, "--transport", "http", "--port", str(self.port)]
        self.process = subprocess.Popen(arguments, env=environment, cwd=environment["MCP_DATA_BASE_DIR"])

    def wait_until_ready(self):
        for _ in range(600):
            assert self.process.poll() is None, "the server ended"
            try:
                httpx2.get(f"{self.url}/readyz", timeout=30).raise_for_status()
            except httpx2.TransportError:
                time.sleep(0.1)
            else:
                return
        raise TimeoutError(self.url)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def replicas(environment, count):
    """All started at the same moment."""
    started = [Replica(environment) for _ in range(count)]
    try:
        for replica in started:
            replica.wait_until_ready()
        yield started
    finally:
        for replica in started:
            replica.kill()


class PlainCaller:
    """Calls tools by bare JSON-RPC, on any replica, at far less cost than the SDK's client."""

    def __init__(self, token):
        headers = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}
        self.http = httpx2.AsyncClient(headers=headers | bearer(token), timeout=120, verify=False)

    async def attempt(self, port, tool, /, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        response = (await self.http.post(f"http://127.0.0.1:{port}/mcp", json=request)).raise_for_status()
        result = json.loads(response.text.partition("data: ")[2])["result"]
        return Answer(result["content"][0]["text"], result.get("isError", False))


class RoundRobin(httpx2.AsyncHTTPTransport):
    """Sends each request to the next replica, as a load balancer without affinity does."""

    def __init__(self, ports, first=0):
        super().__init__(verify=False)
        self._ports, self._sent = ports, first

    async def handle_async_request(self, request):
        self._sent += 1
        request.url = request.url.copy_with(port=self._ports[self._sent % len(self._ports)])
        return await super().handle_async_request(request)
