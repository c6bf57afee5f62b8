"""How the campaign starts, reaches and kills servers. Nothing else in it knows the transport or the store."""

import asyncio
import os
import signal
import sys
from dataclasses import dataclass, field

from mcp import Client, StdioServerParameters

from tests.support.agent import Agent
from tests.support.company import free_port

# The MCP client does not tell the id of the process that it starts, so the process does.
LAUNCHER = (
    "import os, pathlib, runpy, sys; pathlib.Path(sys.argv.pop()).write_text(str(os.getpid())); "
    "runpy.run_module('permitwork', run_name='__main__')"
)


@dataclass
class Process:
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    unwanted: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task | None = None
    agent: Agent | None = None
    pid: int | None = None
    killed: bool = False


class Servers:
    """Numbered stdio servers that share one SQLite store. One that was killed is started again when next called."""

    def __init__(self, environment, folder, approver):
        self._environment = environment | {"MCP_DATA_BASE_DIR": str(folder), "MCP_UI_PORT": str(free_port())}
        self._environment |= {name: os.environ[name] for name in ["PYTHONPATH"] if name in os.environ}
        self._folder = folder
        self._approver = approver
        self._current = {}
        self._started = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *exception):
        for process in self._started:
            process.unwanted.set()
        await asyncio.gather(*(process.task for process in self._started), return_exceptions=True)

    async def call(self, number, tool, /, **arguments):
        """The answer, or None if the server was killed first."""
        process = await self.start(number)
        try:
            return await process.agent.attempt(tool, **arguments)
        except Exception:
            if not process.killed:
                raise
            return None

    async def start(self, number):
        process = self._current.get(number)
        if process is None or process.killed:
            if process:
                process.unwanted.set()
            process = self._current[number] = Process()
            self._started.append(process)
            process.task = asyncio.create_task(self._hold(process, self._folder / f"server{number}.pid"))
        await process.ready.wait()
        if process.agent is None:
            await process.task
        return process

    def kill(self, number):
        """Safe to call from any thread. False if that server is not running."""
        process = self._current[number]
        if process.killed or process.pid is None:
            return False
        process.killed = True
        os.kill(process.pid, signal.SIGKILL)
        return True

    def pause(self, number):
        os.kill(self._current[number].pid, signal.SIGSTOP)

    def resume(self, number):
        os.kill(self._current[number].pid, signal.SIGCONT)

    async def _hold(self, process, pid_file):
        arguments = ["-c", LAUNCHER, str(pid_file)]
        server = StdioServerParameters(command=sys.executable, args=arguments, env=self._environment, cwd=self._folder)
        try:
            async with Client(server, mode="legacy", elicitation_callback=self._approver) as client:
                process.agent, process.pid = Agent(client, self._approver, None), int(pid_file.read_text())
                process.ready.set()
                await process.unwanted.wait()
        finally:
            process.ready.set()
