"""Many simultaneous callers on replicas that share PostgreSQL, beside the bare SDK. Every answer is checked."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import click

from benchmarks.measuring import megabytes, table
from benchmarks.publishing import DOCS, publish
from permitwork.store.database import Store
from tests.support.agent import WORK_ORDERS
from tests.support.company import PlainCaller, free_port, reaching, replicas
from tests.support.postgresql import find_binaries, postgresql
from tests.support.terminal import COMMAND


class Caller(PlainCaller):
    """Times its calls, and sends each to the next replica."""

    def __init__(self, number, ports, token="none"):
        super().__init__(token)
        self.number, self.ports, self.seconds = number, ports, []

    async def call(self, tool, /, **arguments):
        port, started = self.ports[(self.number + len(self.seconds)) % len(self.ports)], time.perf_counter()
        answer = await self.attempt(port, tool, **arguments)
        self.seconds.append(time.perf_counter() - started)
        return answer


async def load(callers, work):
    started = time.perf_counter()
    await asyncio.gather(*map(work, callers))
    elapsed, seconds = time.perf_counter() - started, [one for caller in callers for one in caller.seconds]
    for caller in callers:
        caller.seconds = []
    return f"{len(seconds) / elapsed:.0f}", f"{statistics.quantiles(seconds, n=20)[-1] * 1000:,.0f} ms"


def memory(process):
    return f"{megabytes(process.pid, 'VmHWM'):.0f} MB"


async def bare_row(count, rounds):
    port = free_port()
    with subprocess.Popen([sys.executable, "-m", "benchmarks.bare_server", str(port)]) as server:  # noqa: ASYNC220
        try:
            await asyncio.sleep(5)

            async def echo(caller):
                for _ in range(rounds * 2):
                    assert str(caller.number) in (await caller.call("echo", number=caller.number)).text

            return [
                "Bare SDK, a tool that does nothing",
                *await load([Caller(n, [port]) for n in range(count)], echo),
                memory(server),
                "",
            ]
        finally:
            server.kill()


async def our_row(environment, replica_count, count, rounds):
    with replicas(environment, replica_count) as started:
        async with reaching(started[0].url, Store(environment["MCP_DATABASE_URL"])) as company:
            ports = [replica.port for replica in started]
            callers = [Caller(number, ports, (await company.token())[0]) for number in range(count)]
            desk, _ = await company.token("approve")
            everything = await callers[0].call(
                "os_query_builder", osName=WORK_ORDERS, where="status='APPR'", select="workorderid", pageSize=count
            )
            own = [f"workorderid={row['workorderid']}" for row in everything.rows]
            sets = {}

            async def read(caller):
                for _ in range(rounds):
                    found = await caller.call(
                        "os_query_builder", osName=WORK_ORDERS, where=own[caller.number], select="workorderid"
                    )
                    kept = await caller.call("ws_get_records", wsId=found["wsId"])
                    assert (
                        f"workorderid={kept.rows[0]['workorderid']}" == own[caller.number] and kept.rows == found.rows
                    )
                    sets[caller.number] = found["wsId"]

            async def write(caller):
                ws_id, text = sets[caller.number], f"By caller {caller.number} of {replica_count}"
                assert (await caller.call("ws_load", wsId=sets[(caller.number + 1) % count])).code == "ws_not_found"
                await caller.call("ws_update_field", wsId=ws_id, restId="#1", field="description", value=text)
                await company.decide((await caller.call("ws_commit", wsId=ws_id))["planId"], desk)
                while (answer := await caller.call("ws_commit_status", wsId=ws_id))["state"] in ("approved", "running"):
                    pass
                assert answer["state"] == "applied", answer.text
                stored = await caller.call("os_query_builder", osName=WORK_ORDERS, where=own[caller.number])
                assert stored.rows[0]["description"] == text

            reading = await load(callers, read)
            began = time.perf_counter()
            await load(callers, write)
            commits = f"{count / (time.perf_counter() - began):.0f}"
            name = f"Permitwork, {replica_count} replica{'s' * (replica_count > 1)}"
            return [name, *reading, " + ".join(memory(replica.process) for replica in started), commits]


@contextmanager
def maximo_process():
    with subprocess.Popen([*COMMAND, "sandbox", "maximo", "--port", "0"], stdout=subprocess.PIPE, text=True) as sandbox:
        try:
            yield dict(sandbox.stdout.readline().strip().split("=") for _ in range(2))
        finally:
            sandbox.kill()


@click.command(help=__doc__)
@click.option("--callers", default=200, show_default=True)
@click.option("--rounds", default=5, show_default=True)
def main(callers, rounds):
    rows = [asyncio.run(bare_row(callers, rounds))]
    with (
        tempfile.TemporaryDirectory() as folder,
        postgresql(find_binaries(), True) as database,
        maximo_process() as reach,
    ):
        settings = {"MCP_DATA_BASE_DIR": folder, "MCP_APPROVAL_WAIT": "0", "MCP_RECONCILE_ON_STARTUP": "false"}
        for replica_count in (1, 2):
            environment = reach | settings | {"MCP_DATABASE_URL": database()}
            rows.append(asyncio.run(our_row(environment, replica_count, callers, rounds)))
    figures = table(["Server", "Calls a second", "p95", "Peak memory", "Commits a second"], rows)
    click.echo(figures)
    publish(DOCS / "performance.md", "replicas", figures)


if __name__ == "__main__":
    main()
