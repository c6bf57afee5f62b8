"""Times a full sync at 50 ms a request against one request at a time: python benchmarks/search/sync_speed.py

The sandbox is a process of its own. An agent queries all through the concurrent sync.
"""

import asyncio
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

from permitwork.core.call import Call
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.systems.maximo.metadata.sync import sync

QUERY = {"osName": "MXAPIWODETAIL", "where": "status = 'APPR'", "select": ["wonum"], "pageSize": 5}
PAUSE_SECONDS = 0.25


@contextmanager
def sandbox():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "permitwork", "sandbox", "maximo", f"--port={port}", "--latency-ms=50"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/maximo"
        finally:
            process.terminate()


async def query(runtime):
    began = time.perf_counter()
    await runtime.call(Call(runtime, "benchmark"), "os_query_builder", QUERY)
    return (time.perf_counter() - began) * 1000


async def measure(url, requests):
    with tempfile.TemporaryDirectory() as folder:
        settings = {"MAXIMO_URL": url, "MAXIMO_API_KEY": "sandbox", "MCP_DATA_BASE_DIR": folder}
        runtime = Runtime(Sources(settings | {"MCP_MAX_REQUESTS": str(requests)}), installed_systems())
        idle = [await query(runtime) for _ in range(6)][1:]
        during = []
        syncing = asyncio.create_task(sync(runtime.connector("maximo")))
        while requests > 1 and not syncing.done():
            during.append(await query(runtime))
            await asyncio.wait([syncing], timeout=PAUSE_SECONDS)
        progress = await syncing
        seconds = progress.completed_at - progress.started_at
        await runtime.close()
    print(f"limit {requests}: {len(progress.indexed)} structures in {seconds:.2f} s")
    if during:
        print(
            f"  {len(during)} queries meanwhile: median {statistics.median(during):.0f} ms, "
            f"slowest {max(during):.0f} ms; idle {statistics.median(idle):.0f} ms"
        )
    return seconds


if __name__ == "__main__":
    with sandbox() as address:
        serial = asyncio.run(measure(address, 1))
        concurrent = statistics.median(asyncio.run(measure(address, 8)) for _ in range(3))
    print(f"{serial / concurrent:.1f}x faster")
