"""A real MCP client, with results taken apart for assertions."""

import csv
import inspect
import json
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters, types

from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.server.app import build_server
from permitwork.store.database import Store

WORK_ORDERS = "MXAPIWODETAIL"


@dataclass
class Answer:
    text: str
    is_error: bool

    @cached_property
    def facts(self):
        return json.loads(self.text.partition("\n")[0])

    def __getitem__(self, fact):
        return self.facts[fact]

    @cached_property
    def tables(self):
        """By the heading of their first column."""
        blocks = [block.split("\n") for block in self.text.split("\n\n")[1:]]
        return {lines[0].partition(",")[0]: list(csv.DictReader(lines)) for lines in blocks}

    @property
    def rows(self):
        """The first table, with the constant columns put back. Values are text."""
        same = {name: as_cell(value) for name, value in self.facts.get("same", {}).items()}
        return [row | same for row in next(iter(self.tables.values()), [])]

    def column(self, name):
        return [row[name] for row in self.rows]

    @property
    def code(self):
        return self.text.partition(":")[0]


def as_cell(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@dataclass
class Approver:
    """Answers elicitations with accept, decline or cancel, or with what a function of the question returns."""

    answer: object = "accept"
    questions: list = field(default_factory=list)

    async def __call__(self, context, params):
        self.questions.append(params.message)
        answer = self.answer(params) if callable(self.answer) else self.answer
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, str):
            return types.ElicitResult(action=answer, content={} if answer == "accept" else None)
        return answer


@dataclass
class Agent:
    client: Client
    approver: Approver | None
    runtime: Runtime | None  # None when the server is a process of its own.

    async def attempt(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        return Answer(result.content[0].text, bool(result.is_error))

    async def call(self, tool, /, **arguments):
        answer = await self.attempt(tool, **arguments)
        assert not answer.is_error, answer.text
        return answer

    async def fail(self, tool, /, **arguments):
        answer = await self.attempt(tool, **arguments)
        assert answer.is_error, answer.text
        assert answer.code != "internal_error", answer.text
        return answer

    async def query(self, where=None, select=None, osName=WORK_ORDERS, **more):
        return await self.call("os_query_builder", osName=osName, where=where, select=select, **more)


@cache
def _empty_store():
    with TemporaryDirectory() as folder:
        Store(file := Path(folder, "store.db")).close()
        return file.read_bytes()


def _lay_empty_store(environment):
    """Running the migrations afresh would take an eighth of each test's time."""
    folder = Path(environment["MCP_DATA_BASE_DIR"])
    if "MCP_DATABASE_URL" not in environment and folder.is_dir() and not (folder / "data").exists():
        (folder / "data").mkdir(mode=0o700)
        (file := folder / "data" / "permitwork.db").touch(mode=0o600)
        file.write_bytes(_empty_store())


@asynccontextmanager
async def connected(environment, answer="accept", *, mode="legacy", stdio=False):
    """`answer=None` is a host without elicitation. `mode="auto"` speaks the stateless revision."""
    approver = None if answer is None else Approver(answer)
    _lay_empty_store(environment)
    if stdio:
        folder = environment["MCP_DATA_BASE_DIR"]
        server = StdioServerParameters(command=sys.executable, args=["-m", "permitwork"], env=environment, cwd=folder)
        async with Client(server, mode=mode, elicitation_callback=approver) as client:
            yield Agent(client, approver, None)
        return
    runtime = Runtime(Sources(environment), installed_systems())
    runtime.start()
    try:
        async with Client(build_server(runtime), mode=mode, elicitation_callback=approver) as client:
            yield Agent(client, approver, runtime)
    finally:
        await runtime.close()
