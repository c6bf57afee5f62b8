import asyncio

from permitwork.systems.maximo.metadata.progress import sync_status

FEW = ("MXAPIWODETAIL", "MXAPIASSET", "MXAPISR", "MXAPIPO", "MXAPIPM", "MXAPIITEM")
FEW_POLICY = f"structures = {list(FEW)}\n"  # Keeps a sync short.


async def metadata(agent, path):
    return await agent.call("maximo_get_metadata", uri=f"maximo://{path}")


async def hits(agent, phrase):
    answer = await metadata(agent, f"os/search/{phrase}")
    return [(row["osName"], row["object"], row["attribute"]) for row in answer.rows]


def schemas_asked(maximo):
    return [request.path.rpartition("/")[2].upper() for request in maximo.requests if "/jsonschemas/" in request.path]


async def status_when(agent, is_reached):
    async with asyncio.timeout(30):
        while not is_reached(status := await sync_status(agent.runtime.connector("maximo"))):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return status


async def completed(agent):
    return await status_when(agent, lambda status: status["state"] == "complete")
