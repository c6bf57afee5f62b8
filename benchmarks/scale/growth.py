"""Times every tool, command and console page at a usual size and at ten times that."""

import asyncio
import shutil
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import astuple, dataclass
from fnmatch import fnmatchcase

import click

from benchmarks.measuring import table
from benchmarks.scale import commands, data, listed, pages, tdoms_tools, tools
from benchmarks.scale.cases import one_record
from benchmarks.scale.site import TRANSPORTS, running_site, sandboxes
from permitwork.core.connections.stored import StoredConnections
from permitwork.core.settings import Sources
from permitwork.systems.maximo import SYSTEM as MAXIMO

STORIES = [
    one if isinstance(one, list) else [one] for module in (tools, tdoms_tools, pages, commands) for one in module.CASES
]
_PROBE_PAUSE = 0.05
_QUICK_SECONDS = 0.3
_KINDS = ("tools", "commands", "pages")
_LEAST_CPU = 0.001
_WORST = 6
_HEADINGS = ("Job", "Over", "Grows with", "Wall ms, 1x", "10x", "CPU ms, 1x", "10x", "CPU ratio", "Longest wait ms")


@dataclass
class Timing:
    wall: float = 0
    cpu: float = 0
    wait: float = 0
    """The longest that a trivial call took meanwhile."""
    cpu_in_wait: float = 0
    """The most that the server computed during one. Unlike `wait`, other load on the machine does not raise it."""


@dataclass
class Row:
    case: object
    transport: str
    usual: Timing
    large: Timing

    @property
    def ratio(self):
        return self.large.cpu / self.usual.cpu

    @property
    def cells(self):
        seconds = (self.usual.wall, self.large.wall, self.usual.cpu, self.large.cpu)
        over = "terminal" if self.case.kind == "command" else self.transport
        name, comma, variant = self.case.name.partition(",")
        times = (f"{one * 1000:,.0f}" for one in seconds)
        wait = f"{self.large.wait * 1000:,.0f}" if self.large.wait else ""
        return f"`{name}`{comma}{variant}", over, self.case.grows_with, *times, f"{self.ratio:.1f}", wait


class Stopwatch:
    """While a job runs, it keeps showing a loaded row: that needs the event loop and the store, but no system."""

    def __init__(self, site, ws_id):
        self._site, self._ws_id = site, ws_id
        self._probe_cpu = 0

    async def calibrate(self):
        self._probe_cpu = min([(await self._probe())[1] for _ in range(20)])

    async def timings(self, case):
        """A quick read is timed three times, since the first call also imports code and fills caches."""
        job = await case.prepare(self._site)
        timings = [await self._time(case, job)]
        if case.may_repeat and timings[0].cpu < _QUICK_SECONDS:
            timings += [await self._time(case, job) for _ in range(2)]
        return timings

    async def _time(self, case, job):
        is_command = case.kind == "command"
        cpu_seconds = commands.children_cpu_seconds if is_command else lambda: self._site.cpu_seconds
        probes, finished = [], asyncio.Event()
        probing = asyncio.create_task(self._keep_probing(probes, finished))
        started, cpu_before = time.perf_counter(), cpu_seconds()
        try:
            await job()
            wall, cpu = time.perf_counter() - started, cpu_seconds() - cpu_before
            cpu -= 0 if is_command else len(probes) * self._probe_cpu
        finally:
            finished.set()
            await probing
        return Timing(wall, max(cpu, _LEAST_CPU), *map(max, zip(*probes, strict=True)))

    async def _keep_probing(self, probes, finished):
        while True:
            with suppress(TimeoutError):
                return await asyncio.wait_for(finished.wait(), _PROBE_PAUSE)
            probes.append(await self._probe())

    async def _probe(self):
        started, cpu = time.perf_counter(), self._site.cpu_seconds
        await self._site.agent.call("ws_get_records", wsId=self._ws_id)
        return time.perf_counter() - started, self._site.cpu_seconds - cpu


def _best(timings):
    walls, cpus, waits, cpus_in_wait = zip(*map(astuple, timings), strict=True)
    return Timing(min(walls), min(cpus), max(waits), max(cpus_in_wait))


def without_a_case(tool_names):
    covered = {case.covers for story in STORIES for case in story}
    kinds = {"tool": tool_names, "command": listed.commands(), "page": listed.pages()}
    return [name for kind, names in kinds.items() for name in names if (kind, name) not in covered]


def is_excused(name):
    return any(fnmatchcase(name, pattern) for pattern in tdoms_tools.NOT_MODELLED)


async def _run_site(folder, transport, scale, cases, problems):
    """Gives each case's timings, and the names that have no case."""
    (folder / "policy.toml").write_text('scripts = ["SITESUMMARY"]')
    settings = {
        "MCP_POLICY_FILE": str(folder / "policy.toml"),
        "MCP_COPILOT_MODE": "true",
        "MCP_ENABLE_DEV_MODE": "true",
    }
    timings = {}
    with sandboxes(folder) as reach:
        maximo = {name: value for name, value in reach.items() if name.startswith("MAXIMO_")}
        stored = StoredConnections(Sources({"MCP_DATA_BASE_DIR": str(folder)}))
        stored.save(MAXIMO, "other", maximo, production=False, is_new=True)
        async with running_site(folder, transport, reach | settings, scale) as site:
            stopwatch = Stopwatch(site, await one_record(site))
            await stopwatch.calibrate()
            await site.list_tools()
            for case in cases:
                try:
                    if transport in case.transports:
                        timings[case.kind, case.name] = await stopwatch.timings(case)
                except Exception as error:
                    problems.append(f"{case.name} over {transport} at {scale}x: {error!r:.400}")
                    click.echo(problems[-1], err=True)
            return timings, without_a_case(site.tools)


def _chosen(patterns):
    """With whatever runs in the same list."""

    def is_wanted(case):
        return not patterns or any(one == f"{case.kind}s" if one in _KINDS else one in case.name for one in patterns)

    return [case for story in STORIES if any(map(is_wanted, story)) for case in story]


def _summary(rows, excused):
    def worst(measure):
        by_job = {row.case.name: row for row in sorted(rows, key=measure)}
        return table(_HEADINGS, [row.cells for row in sorted(by_job.values(), key=measure, reverse=True)[:_WORST]])

    names = defaultdict(set)
    for kind, name in (row.case.covers for row in rows):
        names[kind].add(name)
    timed = ", ".join(f"{len(of_kind)} {kind}s" for kind, of_kind in names.items())
    return "\n\n".join(
        [
            f"Timed: {timed}. Another {len(excused)} tools have no case, since the TD/OMS sandbox does not model them.",
            f"Of {len(rows)} rows, {sum(row.ratio > 10 for row in rows)} took over ten times the CPU time at ten times "
            "the size. The steepest:",
            worst(lambda row: row.ratio),
            "Those that held up a trivial call longest:",
            worst(lambda row: row.large.wait),
            "The slowest:",
            worst(lambda row: row.large.wall),
        ]
    )


async def run(scratch, patterns, transports=TRANSPORTS, usual=1):
    """Prints every row. Gives the text for the manual, and what went wrong."""
    cases, problems, timings = _chosen(patterns), [], {}
    if not cases:
        raise click.UsageError("No case has such a name.")
    for scale in (usual, usual * 10):
        await data.fill(scratch / f"{scale}", scale)
        for transport in transports:
            click.echo(f"{scale}x over {transport}", err=True)
            folder = shutil.copytree(scratch / f"{scale}", scratch / f"{scale}-{transport}")
            timings[scale, transport], uncovered = await _run_site(folder, transport, scale, cases, problems)
    problems += [f"{name} has no case" for name in uncovered if not is_excused(name)]
    rows = []
    for case in cases:
        for transport in transports:
            both = [timings[scale, transport].get((case.kind, case.name)) for scale in (usual, usual * 10)]
            if all(both):
                calls = min(map(len, both))  # A first call is compared only with a first call.
                rows.append(Row(case, transport, *(_best(of_size[:calls]) for of_size in both)))
    every_row = [(*row.cells, f"{row.large.cpu_in_wait * 1000:,.0f}") for row in rows]
    click.echo(table((*_HEADINGS, "Server's CPU ms in one wait"), every_row))
    return _summary(rows, [*filter(is_excused, uncovered)]), problems
