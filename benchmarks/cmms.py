"""The CMMS on a large plant beside the sample plant, through an MCP client.

python benchmarks/cmms.py [WORK_ORDERS]
"""

import asyncio
import random
import resource
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from functools import partial

from mcp import Client

from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.server.app import build_server
from permitwork.systems.cmms import SYSTEM
from permitwork.systems.cmms.values import timestamp
from permitwork.systems.cmms.writes.storing import Writer

NOW = datetime(2026, 10, 9, 6, tzinfo=UTC)
ASSETS = 2000
PARTS = ("bearing", "seal", "motor", "coupling", "valve", "belt", "filter", "gearbox", "sensor", "impeller")
FAULTS = ("leaking", "noisy", "running hot", "worn", "seized", "loose", "blocked", "tripping")
ACTIVE = ("open", "assigned", "in_progress", "on_hold")
QUICK = [
    ("get_work_order", {"work_order_id": "WO-2026-0005"}),
    ("get_asset", {"asset_id": "AST-0001"}),
    ("list_work_orders", {}),
    ("list_work_orders", {"status": "open"}),
    ("list_work_orders", {"status": "closed"}),
    ("list_work_orders", {"priority": "high"}),
    ("list_work_orders", {"asset_id": "AST-0001"}),
    ("list_work_orders", {"assignee": "tech.a"}),
    ("list_work_orders", {"overdue_only": True}),
    ("list_work_orders", {"priority": "high", "overdue_only": True}),
    ("get_plant_overview", {}),
    ("create_work_order", {"asset_id": "AST-0002", "title": "Check the seal"}),
]
SLOW = [
    ("cmms_aggregate", {"table": "work_orders", "groupBy": ["year(created_at)"], "measures": ["sum(cost)"]}),
    ("find_similar_work", {"text": "berring noisey"}),
    ("find_similar_work", {"text": "seal leak"}),
    ("cmms_kpis", {}),
    ("cmms_kpis", {"since": "2020-01-01", "until": "2020-03-31"}),
]


def add_people_and_assets(plants):
    writer = Writer(plants.own, NOW)
    writer.add("users", {"id": "sup.c", "role": "supervisor"})
    for number in range(ASSETS):
        writer.add("assets", {"name": f"Machine {number}", "status": "running", "criticality": "ABC"[number % 3]})


def add_work(count, dice, plants):
    """Ten years of history, of which one work order in fifty is still active."""
    writer = Writer(plants.own, NOW)
    for _ in range(count):
        is_active = dice.random() < 0.02
        created = NOW - timedelta(days=dice.uniform(1, 120 if is_active else 3650))
        work_order = {
            "asset_id": f"AST-{dice.randint(1, ASSETS):04}",
            "title": f"{dice.choice(PARTS)} {dice.choice(FAULTS)} at station {dice.randrange(500)}",
            "wo_type": dice.choice(("corrective", "preventive", "preventive")),
            "priority": dice.choice(("low", "medium", "high", "urgent")),
            "status": dice.choice(ACTIVE) if is_active else "closed",
            "assignee": f"tech.{dice.choice('abcdefghijklmnopqrst')}",
            "created_at": timestamp(created),
            "due_date": (created + timedelta(days=14)).date().isoformat(),
            "completed_at": None if is_active else timestamp(created + timedelta(hours=dice.uniform(1, 20))),
            "cost": round(dice.uniform(10, 900), 2),
        }
        writer.add("work_orders", work_order)


def runtime_in(folder):
    variables = {"MCP_DATA_BASE_DIR": folder, "CMMS_FIXED_NOW": NOW.isoformat(), "CMMS_ACTOR": "sup.c"}
    return Runtime(Sources(variables), [SYSTEM])


async def milliseconds(client, tool, arguments):
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return (time.perf_counter() - started) * 1000


async def main(size):
    with tempfile.TemporaryDirectory() as folder:
        sample, large = runtime_in(f"{folder}/sample"), runtime_in(f"{folder}/large")
        database, dice = large.connector("cmms").database, random.Random(1)
        await database.write(add_people_and_assets)
        for start in range(0, size, 20_000):
            await database.write(partial(add_work, min(20_000, size - start), dice))
        print(f"{'sample ms':>10}{'large ms':>10}{'ratio':>7}  median of 21, on {size:,} work orders")
        async with Client(build_server(sample)) as few, Client(build_server(large)) as many:
            for call in QUICK:
                # In turns, so that the machine's other load falls on both alike.
                pairs = [(await milliseconds(few, *call), await milliseconds(many, *call)) for _ in range(21)]
                small, big = map(statistics.median, zip(*pairs, strict=True))
                print(f"{small:10.1f}{big:10.1f}{big / small:7.1f}  {call}", flush=True)
            for call in SLOW:
                print(f"{'once':>10}{await milliseconds(many, *call):10.0f}{'':7}  {call}", flush=True)
        await asyncio.gather(sample.close(), large.close())
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000))
