"""Times the commit of many records: `python -m tests.campaign.scale 1000 10000`."""

import asyncio
import sys
import tempfile
import time

from permitwork.sandbox.maximo import MaximoSandbox
from tests.core.plans.helpers import add_orders, commit, stage, writes
from tests.support.agent import connected


async def measure(count):
    with MaximoSandbox() as maximo, tempfile.TemporaryDirectory() as folder:
        environment = {
            "MAXIMO_URL": maximo.url,
            "MAXIMO_API_KEY": maximo.api_key,
            "MCP_DATA_BASE_DIR": folder,
            "MCP_APPROVAL": "client",
            "MCP_RECONCILE_ON_STARTUP": "false",
        }
        async with connected(environment, stdio=True) as agent:
            ws_id = await stage(agent, {"wopriority": 1, "description": "Changed"}, add_orders(maximo, count))
            maximo.requests.clear()
            started = time.monotonic()
            while (answer := await commit(agent, ws_id))["state"] == "running":
                continue
            seconds = time.monotonic() - started
        [stored] = maximo.sql("select count(*) as records from workorder where description = 'Changed'")
        assert answer["applied"] == stored["records"] == count, answer.text
        print(
            f"{count} records: {seconds:.1f} s, {len(maximo.requests)} requests, {len(writes(maximo))} of them writes"
        )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        asyncio.run(measure(int(argument)))
