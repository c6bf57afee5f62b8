"""A server in a process of its own, with an agent, and a person who approves whatever the agent asks."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from pathlib import Path

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.cmms import NOW
from permitwork.store.database import Store
from tests.support.agent import Agent, Approver
from tests.support.company import bearer, free_port, reaching

TRANSPORTS = ("stdio", "http")
_LAUNCHER = [sys.executable, "-m", "benchmarks.scale.launcher"]
_UNDER_WAY = ("awaiting_approval", "approved", "running")


class CountingAgent(Agent):
    calls = 0

    async def attempt(self, tool, /, **arguments):
        self.calls += 1
        return await super().attempt(tool, **arguments)


def _is_under_way(answer):
    return answer.text.startswith("{") and "planId" in answer.facts and answer.facts.get("state") in _UNDER_WAY


class Site:
    def __init__(self, folder, transport, settings, scale):
        self.folder, self.transport, self.scale = folder, transport, scale
        self.files = folder / "files"
        self.files.mkdir(exist_ok=True)
        port = str(free_port())
        self.url = f"http://127.0.0.1:{port}"
        self.environment = {
            "HOME": str(folder),
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "MEMORY_CAP_MB": "0",
            "MCP_DATA_BASE_DIR": str(folder),
            "MCP_FILES_DIR": str(self.files),
            "MCP_PROFILE": "full",
            "MCP_RECONCILE_ON_STARTUP": "false",
            "MCP_RATE_LIMIT": "1000000",
            "MCP_APPROVAL_WAIT": "0" if transport == "http" else "40",
            "MCP_SERVER_PORT" if transport == "http" else "MCP_UI_PORT": port,
            "CMMS_DB": str(folder / "data" / "cmms.db"),
            "CMMS_ACTOR": "sup.c",
            "CMMS_FIXED_NOW": NOW.isoformat(),
        } | settings
        self.store = Store(folder / "data" / "permitwork.db")
        self.tools = {}
        self.kept = {}  # What one case leaves for another.
        self.agent = self.company = self.http = self.pid = None
        self.stack = AsyncExitStack()
        self._hours_ahead = 0

    @property
    def cpu_seconds(self):
        """Of the server's process, from the clock that clock_getcpuclockid(3) would name."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def sql(self, system, statement, *parameters):
        """The first column of a sandbox's own rows."""
        with closing(sqlite3.connect(self.folder / f"{system}.db")) as connection, connection:
            return [row[0] for row in connection.execute(statement, parameters)]

    async def list_tools(self):
        self.tools = {tool.name: tool for tool in (await self.agent.client.list_tools()).tools}

    async def call(self, tool, /, **arguments):
        """Follows a commit to its end, which must be a success."""
        answer = await self.agent.attempt(tool, **arguments)
        started = time.perf_counter()
        while _is_under_way(answer) and tool != "tdoms_plan_workflow":  # That one only plans.
            if answer["state"] == "awaiting_approval":
                assert self.company, answer.text
                (await self.company.decide(answer["planId"], self.kept["desk token"])).raise_for_status()
            await asyncio.sleep(0.02 + (time.perf_counter() - started) / 10)
            answer = await self.agent.attempt("ws_commit_status", planId=answer["planId"])
        assert not answer.is_error, answer.text
        return answer

    async def waiting_plan(self, ws_id):
        if self.agent.approver:
            self.agent.approver.answer = "cancel"
        answer = await self.agent.call("ws_commit", wsId=ws_id)
        if self.agent.approver:
            self.agent.approver.answer = "accept"
        assert answer["state"] == "awaiting_approval", answer.text
        return answer["planId"]

    async def move_clock(self, hours):
        self._hours_ahead += hours
        (self.folder / "hours-ahead").write_text(str(self._hours_ahead))
        os.kill(self.pid, signal.SIGUSR1)
        await asyncio.sleep(0.2)
        if self.company:
            await self._take_tokens()

    async def _take_tokens(self):
        for name, scopes in {"agent": "read write admin", "desk": "approve"}.items():
            if name not in self.kept:
                acts_for = "account:sup.c" if name == "agent" else None
                self.kept[name] = await self.company.accounts.add_client(name, scopes.split(), (), acts_for)
            form = dict(zip(("client_id", "client_secret"), self.kept[name], strict=True))
            issued = await self.company.http.post("/oauth/token", data=form | {"grant_type": "client_credentials"})
            self.kept[f"{name} token"] = issued.json()["access_token"]
        self.http.headers.update(bearer(self.kept["agent token"]))

    async def _start_on_stdio(self, stack, log):
        server = StdioServerParameters(command=_LAUNCHER[0], args=_LAUNCHER[1:], env=self.environment, cwd=self.folder)
        return stdio_client(server, log), Approver()

    async def _start_on_http(self, stack, log):
        options = {"env": self.environment, "cwd": self.folder, "stderr": log}
        process = await asyncio.create_subprocess_exec(*_LAUNCHER, "--transport", "http", **options)
        stack.push_async_callback(process.wait)
        stack.callback(lambda: process.returncode is None and process.kill())
        self.company = await stack.enter_async_context(reaching(self.url, self.store))
        self.http = await stack.enter_async_context(httpx2.AsyncClient(timeout=600, limits=httpx2.Limits()))
        while process.returncode is None:
            try:
                await self._take_tokens()
                return streamable_http_client(f"{self.url}/mcp", http_client=self.http), None
            except httpx2.ConnectError:
                await asyncio.sleep(0.1)
        raise RuntimeError(Path(log.name).read_text())  # noqa: ASYNC240


@asynccontextmanager
async def running_site(folder, transport, settings, scale=1):
    site = Site(folder, transport, settings, scale)
    async with site.stack as stack:
        stack.callback(site.store.close)
        log = stack.enter_context((folder / "errors.log").open("w"))
        streams, approver = await (site._start_on_http if transport == "http" else site._start_on_stdio)(stack, log)
        client = await stack.enter_async_context(Client(streams, mode="legacy", elicitation_callback=approver))
        site.agent, site.pid = CountingAgent(client, approver, None), int((folder / "pid").read_text())
        yield site


@contextmanager
def sandboxes(folder):
    """Yields their settings. They have a process of their own, so that their work delays no measurement."""
    command = [sys.executable, "-m", "benchmarks.scale.data", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())
