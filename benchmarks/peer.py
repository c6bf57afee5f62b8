"""Runs each job on Permitwork and on maximo-enterprise-mcp, side by side against one sandbox."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import httpx2

from benchmarks.jobs import EIGHT_FIELDS, JOBS, our_list
from benchmarks.measuring import Cost, child_megabytes, session, table, tokens
from permitwork.sandbox.maximo import MaximoSandbox

PEER = "maximo-enterprise-mcp"
PEER_VERSION = "1.1.0"
OURS = [sys.executable, "-m", "permitwork"]
BARE = [sys.executable, str(Path(__file__).with_name("bare_server.py"))]


class Bench:
    def __init__(self, maximo, folder, rounds):
        self.maximo, self.folder, self.rounds = maximo, folder, rounds
        self.peer_command = [folder / "peer" / "bin" / PEER]

    def install_peer(self):
        """In an environment of its own, since it adds top-level modules named `core` and `tools`."""
        subprocess.run(["uv", "venv", "--quiet", self.folder / "peer"], check=True)
        install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", self.folder / "peer"]
        subprocess.run([*install, f"{PEER}=={PEER_VERSION}"], check=True, cwd=self.folder)

    def our_settings(self, data="warm"):
        reach = {"MAXIMO_URL": self.maximo.url, "MAXIMO_API_KEY": self.maximo.api_key}
        return reach | {"MCP_DATA_BASE_DIR": str(self.folder / data), "MCP_RECONCILE_ON_STARTUP": "false"}

    def ours(self, data="warm"):
        return session(OURS, self.our_settings(data), self.folder)

    def peer(self):
        settings = {
            "MAXIMO_URL": f"{self.maximo.url}/oslc",
            "MAXIMO_HOST": self.maximo.url.removesuffix("/maximo"),
            "AUTH_MODE": "apikey",
            "MAXIMO_API_KEY": self.maximo.api_key,
            "CACHE_ENABLED": "false",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        return session(self.peer_command, settings, self.folder)

    async def cost(self, server, route):
        server.cost = Cost()
        self.maximo.requests.clear()
        try:
            await route(server, self.maximo)
        finally:
            server.cost.requests = len(self.maximo.requests)
        return server.cost

    async def median_cost(self, start, job, route):
        """Each round is a fresh process after one warm-up call, since the peer caches answers for a minute."""
        costs = []
        for _ in range(self.rounds):
            async with start() as server:
                await _read_one(server, "1003")
                try:
                    costs.append(await self.cost(server, route))
                except (AssertionError, KeyError, TypeError):
                    if route is job.ours:
                        raise
                    server.cost.is_wrong = True
                    costs.append(server.cost)
            if job.writes:
                self.maximo.reset()
        return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]

    async def job_rows(self):
        for job in JOBS:
            async with self.ours() as server:  # Fills the cache of metadata, as earlier use would have.
                await job.ours(server, self.maximo)
            if job.writes:
                self.maximo.reset()
            ours = await self.median_cost(self.ours, job, job.ours)
            peer = job.peer and await self.median_cost(self.peer, job, job.peer)
            ratios = ["", ""]
            if peer and not peer.is_wrong:
                ratios = [f"{ours.tokens / peer.tokens:.2f}", f"{ours.seconds / peer.seconds:.2f}"]
            yield [job.title, _cell(ours), _cell(peer) if peer else "no such tool", *ratios]

    async def server_rows(self):
        """With no latency. The servers take turns, so that a busy moment of the machine falls on all alike."""
        servers = {"Permitwork": self.ours, PEER: self.peer, "Bare MCP SDK": lambda: session(BARE, {}, self.folder)}
        runs = {name: [] for name in servers}
        self.maximo.latency_ms = 0
        for _ in range(max(self.rounds, 5)):
            for name, start in servers.items():
                async with start() as server:
                    await asyncio.sleep(2)
                    idle = child_megabytes()
                    runs[name].append((server, idle, statistics.median(await _single_reads(server))))
        for name, measured in runs.items():
            sessions, memory, calls = zip(*measured, strict=True)
            start = statistics.median(one.start_seconds for one in sessions)
            listing = len(sessions[0].tools), f"{sessions[0].listing_tokens:,}"
            yield [
                name,
                *listing,
                f"{start:.2f} s",
                f"{statistics.median(memory):.0f} MB",
                f"{statistics.median(calls) * 1000:.1f} ms",
            ]

    async def cold_facts(self):
        async with self.ours("empty") as server:
            listing = await self.cost(server, our_list)
        async with self.ours("empty too") as server:
            update = await self.cost(server, next(job for job in JOBS if job.writes).ours)
        self.maximo.reset()
        asked = {"lean": 1, "oslc.where": 'status="APPR"', "oslc.select": ",".join(EIGHT_FIELDS), "oslc.pageSize": 50}
        asked["ignorecollectionref"] = 1  # The leanest that Maximo can be asked to be.
        async with httpx2.AsyncClient(headers={"apikey": self.maximo.api_key}) as http:
            raw = tokens((await http.get(f"{self.maximo.url}/api/os/mxapiwodetail", params=asked)).text)
        return (
            f"On an empty cache the list takes {listing.requests} upstream requests, "
            f"and the 200 changes {update.requests}. "
            f"The list is {1 - listing.tokens / raw:.0%} under Maximo's raw reply of {raw:,} tokens."
        )

    async def report(self):
        headings = ["Job", "Permitwork", PEER, "Token ratio", "Time ratio"]
        click.echo("Calls / upstream requests / tokens / time\n")
        click.echo(table(headings, [row async for row in self.job_rows()]) + "\n")
        click.echo(await self.cold_facts() + "\n")
        headings = ["Server", "Tools", "Listing tokens", "Start to tool list", "Idle memory", "One-record read"]
        click.echo(table(headings, [row async for row in self.server_rows()]))


async def _read_one(server, wonum):
    names = {tool.name for tool in server.tools}
    if "os_query_builder" in names:
        where = f"wonum='{wonum}' and siteid='BEDFORD'"
        return await server.call("os_query_builder", osName="MXAPIWODETAIL", where=where, select=EIGHT_FIELDS)
    return await server.call("get_workorder" if "get_workorder" in names else "echo", wonum=wonum, site_id="BEDFORD")


async def _single_reads(server):
    """Of different records, and fewer than the peer's limit of 60 a minute. The first five only warm up."""
    seconds = []
    for wonum in map(str, range(1030, 1085)):
        server.cost = Cost()
        assert wonum in await _read_one(server, wonum)
        seconds.append(server.cost.seconds)
    return seconds[5:]


def _cell(cost):
    verdict = ", wrong answer" if cost.is_wrong else ""
    approvals = f", {cost.approvals} approval" if cost.approvals else ""
    return f"{cost.calls} / {cost.requests} / {cost.tokens:,} / {cost.seconds * 1000:,.0f} ms{approvals}{verdict}"


@click.command(help=__doc__)
@click.option("--work-orders", default=67_501, show_default=True)
@click.option("--latency-ms", default=50, show_default=True)
@click.option("--rounds", default=3, show_default=True)
def main(work_orders, latency_ms, rounds):
    with tempfile.TemporaryDirectory() as folder, MaximoSandbox(work_orders, latency_ms) as maximo:
        bench = Bench(maximo, Path(folder), rounds)
        bench.install_peer()
        subprocess.run([*OURS, "sync"], env=bench.our_settings(), cwd=folder, check=True, capture_output=True)
        asyncio.run(bench.report())


if __name__ == "__main__":
    main()
