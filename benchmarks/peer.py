"""Runs each job on Permitwork and on maximo-enterprise-mcp against one sandbox, and writes docs/performance.md."""

import asyncio
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import httpx2

from benchmarks.chart import Ratio, bar_chart
from benchmarks.footprint import command_ratios, footprints, read_one
from benchmarks.jobs import EIGHT_FIELDS, JOBS, our_list
from benchmarks.measuring import Cost, session, table, tokens
from benchmarks.publishing import DOCS, publish
from permitwork.sandbox.maximo import MaximoSandbox

PEER = "maximo-enterprise-mcp"
PEER_VERSION = "1.1.0"
ROOT = Path(__file__).parents[1]
_FOOTPRINT = (  # For each member of a Footprint: its title, its form, and our target as a ratio to the peer.
    ("Tools", "{:.0f}", None),
    ("Tool listing", "{:,.0f} tokens", None),
    ("Start to tool list", "{:.2f} s", 0.6),
    ("Memory when idle", "{:.0f} MB", 0.85),
    ("Memory after 55 reads", "{:.0f} MB", None),
    ("One-record read", "{:.1f} ms", None),
    ("Overhead of that read", "{:.1f} ms", 0.7),
)


class Bench:
    def __init__(self, maximo, folder, rounds):
        self.maximo, self.folder, self.rounds = maximo, folder, rounds
        self.python = folder / "ours" / "bin" / "python"
        self.our_command = [self.python, "-m", "permitwork"]
        self.peer_command = [folder / "peer" / "bin" / PEER]
        self.ratios = []

    def install(self):
        """Each as a user would, in an environment of its own."""
        ours = ["--constraints", ROOT / "constraints.txt", "--reinstall-package", "permitwork", ROOT]
        for name, wanted in {"ours": ours, "peer": [f"{PEER}=={PEER_VERSION}"]}.items():
            subprocess.run(["uv", "venv", "--quiet", "--python", sys.executable, self.folder / name], check=True)
            install = ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", self.folder / name]
            subprocess.run([*install, *wanted], check=True, cwd=self.folder)

    def our_settings(self, data="warm"):
        reach = {"MAXIMO_URL": self.maximo.url, "MAXIMO_API_KEY": self.maximo.api_key}
        return reach | {"MCP_DATA_BASE_DIR": str(self.folder / data), "MCP_RECONCILE_ON_STARTUP": "false"}

    def ours(self, data="warm"):
        return session(self.our_command, self.our_settings(data), self.folder)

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
                await read_one(server, "1003")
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
                measured = [
                    Ratio(f"{job.title}: tokens", ours.tokens / peer.tokens, 0.5),
                    Ratio("time", ours.seconds / peer.seconds),
                ]
                self.ratios += measured
                ratios = [f"{ratio.value:.2f}" for ratio in measured]
            yield [job.title, _cell(ours), _cell(peer) if peer else "no such tool", *ratios]

    async def server_table(self):
        bare = [self.python, str(ROOT / "benchmarks" / "bare_server.py")]
        servers = {"Permitwork": self.ours, PEER: self.peer, "Bare MCP SDK": lambda: session(bare, {}, self.folder)}
        self.maximo.latency_ms = 0
        measured = await footprints(servers, self.maximo, 2 * self.rounds + 1)
        rows = []
        for (title, form, target), *values in zip(_FOOTPRINT, *measured.values(), strict=True):
            self.ratios.append(ratio := Ratio(title, values[0] / values[1], target))
            rows.append([title, *map(form.format, values), f"{ratio.value:.2f}"])
        return table(["", *servers, "Ratio"], rows)

    def command_table(self):
        environment = self.our_settings() | {"HOME": str(self.folder)}
        ratios, sdk = command_ratios(self.python, environment, self.folder, 2 * self.rounds + 1)
        headings = ["Importing the SDK", *(f"`{command}`" for command in ratios)]
        return table(headings, [[f"1 ({sdk:.2f} s)", *(f"{ratio:.2f}" for ratio in ratios.values())]])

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

    async def sections(self):
        headings = ["Job", "Permitwork", PEER, "Token ratio", "Time ratio"]
        jobs = table(headings, [row async for row in self.job_rows()]) + "\n\n" + await self.cold_facts()
        return {"jobs": jobs, "servers": await self.server_table(), "commands": self.command_table()}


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
        bench.install()
        subprocess.run(
            [*bench.our_command, "sync"], env=bench.our_settings(), cwd=folder, check=True, capture_output=True
        )
        sections = asyncio.run(bench.sections())
    for name, text in sections.items():
        click.echo(text + "\n")
        publish(DOCS / "performance.md", name, text)
    (DOCS / "images" / "peer.svg").write_text(bar_chart(bench.ratios, f"{PEER} {PEER_VERSION}"), encoding="utf-8")


if __name__ == "__main__":
    main()
