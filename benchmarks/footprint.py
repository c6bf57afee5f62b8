"""What a server costs before any job: its start, its memory and its share of a call. Also the start of commands."""

import asyncio
import subprocess
import sys
import time
from http.client import HTTPConnection
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.jobs import EIGHT_FIELDS
from benchmarks.measuring import Cost, child_megabytes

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
    """Medians, by the server's name. The servers take turns, so that a busy moment falls on all alike."""
    runs = {name: [] for name in servers}
    for _ in range(rounds):
        for name, start in servers.items():
            async with start() as server:
                runs[name].append(await _footprint(server, maximo))
    return {name: Footprint(*map(median, zip(*measured, strict=True))) for name, measured in runs.items()}


async def _footprint(server, maximo):
    await asyncio.sleep(2)
    idle = child_megabytes()
    maximo.requests.clear()
    seconds = []
    for wonum in map(str, range(1030, 1085)):  # Fewer than the peer's limit of 60 calls a minute.
        server.cost = Cost()
        assert wonum in await read_one(server, wonum)
        seconds.append(server.cost.seconds)
    call = median(seconds[_WARM_UP:])
    direct = await asyncio.to_thread(_asked_directly, maximo, list(maximo.requests)[_WARM_UP:])
    listing = len(server.tools), server.listing_tokens
    return Footprint(*listing, server.start_seconds, idle, child_megabytes(), call * 1000, (call - direct) * 1000)


async def read_one(server, wonum):
    names = {tool.name for tool in server.tools}
    if "os_query_builder" in names:
        where = f"wonum='{wonum}' and siteid='BEDFORD'"
        return await server.call("os_query_builder", osName="MXAPIWODETAIL", where=where, select=EIGHT_FIELDS)
    return await server.call("get_workorder" if "get_workorder" in names else "echo", wonum=wonum, site_id="BEDFORD")


def _asked_directly(maximo, requests):
    """The median seconds that the sandbox itself takes over the very requests that a server made."""
    connection, seconds = HTTPConnection(urlsplit(maximo.url).netloc), []
    for request in requests:
        started = time.perf_counter()
        connection.request("GET", f"{request.raw_path}?{request.raw_query}", headers=request.headers)
        reply = connection.getresponse()
        assert reply.read() and reply.status == 200
        seconds.append(time.perf_counter() - started)
    connection.close()
    return median(seconds or [0])


def command_ratios(environment, folder, rounds):
    """Each command's time from start to exit, over that of importing the MCP SDK; and the latter in seconds."""

    def seconds_of(*arguments):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], env=environment, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started

    lines = [("-c", "import mcp.server"), *(("-m", "permitwork", *command.split()) for command in COMMANDS)]
    runs = [[seconds_of(*line) for line in lines] for _ in range(rounds)]
    sdk, *commands = map(median, zip(*runs, strict=True))
    return {command: seconds / sdk for command, seconds in zip(COMMANDS, commands, strict=True)}, sdk
