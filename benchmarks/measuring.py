"""Counts what a job costs an agent: calls, tokens, upstream requests, approvals and time."""

import json
import os
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client
from tokenizers import Tokenizer


@cache
def _tokenizer():
    return Tokenizer.from_pretrained("openai-community/gpt2")


def tokens(text):
    return len(_tokenizer().encode(text).ids)


def compact(value):
    return json.dumps(value, separators=(",", ":"))


@dataclass
class Cost:
    calls: int = 0
    approvals: int = 0
    requests: int = 0
    seconds: float = 0
    is_wrong: bool = False
    exchanged: list = field(default_factory=list)

    @property
    def tokens(self):
        """Arguments plus results."""
        return sum(map(tokens, self.exchanged))


class Session:
    """A client of one server process on stdio, whose person accepts every plan."""

    def __init__(self):
        self.client = None
        self.cost = Cost()
        self.start_seconds = 0
        self.tools = []

    async def call(self, tool, /, **arguments):
        started = time.perf_counter()
        result = await self.client.call_tool(tool, arguments)
        self.cost.seconds += time.perf_counter() - started
        text = "".join(block.text for block in result.content)
        self.cost.calls += 1
        self.cost.exchanged += [compact(arguments), text]
        return text

    async def accept(self, context, params):
        self.cost.approvals += 1
        return types.ElicitResult(action="accept", content={})

    @property
    def listing_tokens(self):
        listed = [{"name": t.name, "description": t.description, "inputSchema": t.input_schema} for t in self.tools]
        return tokens(compact(listed))


@asynccontextmanager
async def session(command, environment, folder):
    opened, started = Session(), time.perf_counter()
    server = StdioServerParameters(command=str(command[0]), args=command[1:], env=environment, cwd=folder)
    with open(os.devnull, "w") as quiet:  # noqa: ASYNC230, PTH123
        async with Client(stdio_client(server, quiet), mode="legacy", elicitation_callback=opened.accept) as client:
            opened.client, opened.tools = client, (await client.list_tools()).tools
            opened.start_seconds = time.perf_counter() - started
            yield opened


def megabytes(pid, measure="VmRSS"):
    """On Linux."""
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{measure}:")[2].split()[0]) / 1024


def children():
    return {pid for thread in Path("/proc/self/task").iterdir() for pid in (thread / "children").read_text().split()}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
