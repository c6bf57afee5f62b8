"""What a server costs before any job: its start, its memory and its share of a call. Also the start of commands."""

import asyncio
import subprocess
import time
from contextlib import AsyncExitStack, closing
from http.client import HTTPConnection
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.jobs import EIGHT_FIELDS
from benchmarks.measuring import Cost, Session, children, megabytes

COMMANDS = ("--version", "--help", "plans", "audit", "connections", "oauth list", "clients", "smoke", "tools")
_WARM_UP = 5


class Footprint(NamedTuple):
    tools: int
    listing_tokens: int
    start_seconds: float
    idle_megabytes: float
    busy_megabytes: float
    call_ms: float
    overhead_ms: float


async def footprints(servers, maximo, rounds):
    """Medians, by the server's name."""
    runs = [await _one_round(servers.values(), maximo) for _ in range(rounds)]
    by_server = zip(servers, zip(*runs, strict=True), strict=True)
    return {name: Footprint(*map(median, zip(*measured, strict=True))) for name, measured in by_server}


async def _one_round(starts, maximo):
    """The servers take turns call by call, so that a busy moment of the machine falls on all alike."""
    async with AsyncExitStack() as running:
        watched = []
        for start in starts:
            others = children()
            server = await running.enter_async_context(start())
            await asyncio.sleep(2)
            (pid,) = children() - others
            watched.append(_Watched(server, pid, megabytes(pid), [], []))
        for wonum in map(str, range(1030, 1085)):  # Fewer than the peer's limit of 60 calls a minute.
            for one in watched:
                one.server.cost = Cost()
                maximo.requests.clear()
                assert wonum in await read_one(one.server, wonum)
                one.calls.append(one.server.cost.seconds)
                one.direct.append(await asyncio.to_thread(_asked_directly, maximo, list(maximo.requests)))
        return [one.footprint() for one in watched]


class _Watched(NamedTuple):
    server: Session
    pid: str
    idle_megabytes: float
    calls: list[float]
    direct: list[float]

    def footprint(self):
        call, direct = (median(seconds[_WARM_UP:]) * 1000 for seconds in (self.calls, self.direct))
        start = len(self.server.tools), self.server.listing_tokens, self.server.start_seconds
        return Footprint(*start, self.idle_megabytes, megabytes(self.pid), call, call - direct)


async def read_one(server, wonum):
    names = {tool.name for tool in server.tools}
    if "os_query_builder" in names:
        where = f"wonum='{wonum}' and siteid='BEDFORD'"
        return await server.call("os_query_builder", osName="MXAPIWODETAIL", where=where, select=EIGHT_FIELDS)
    return await server.call("get_workorder" if "get_workorder" in names else "echo", wonum=wonum, site_id="BEDFORD")


def _asked_directly(maximo, requests):
    """The seconds that the sandbox itself takes over the very requests that a server made."""
    with closing(HTTPConnection(urlsplit(maximo.url).netloc)) as connection:
        connection.connect()
        started = time.perf_counter()
        for request in requests:
            connection.request("GET", f"{request.raw_path}?{request.raw_query}", headers=request.headers)
            reply = connection.getresponse()
            assert reply.read() and reply.status == 200
        return time.perf_counter() - started


def command_ratios(python, environment, folder, rounds):
    """Each command's time from start to exit, over that of importing the MCP SDK; and the latter in seconds."""

    def seconds_of(*arguments):
        started = time.perf_counter()
        subprocess.run([python, *arguments], env=environment, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started

    lines = [("-c", "import mcp.server"), *(("-m", "permitwork", *command.split()) for command in COMMANDS)]
    runs = [[seconds_of(*line) for line in lines] for _ in range(rounds)]
    sdk, *commands = map(median, zip(*runs, strict=True))
    return {command: seconds / sdk for command, seconds in zip(COMMANDS, commands, strict=True)}, sdk
