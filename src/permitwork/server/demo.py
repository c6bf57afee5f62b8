"""The whole write path, played by a real MCP client against a server of its own."""

import asyncio
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, types

_QUERY = {
    "osName": "MXAPIWODETAIL",
    "where": "siteid = 'BEDFORD' and status = 'WAPPR' and wopriority > 2 and description like '%pump%'",
    "select": ["wonum", "description", "wopriority", "assetnum"],
}


async def run_demo(
    folder: Path, settings: dict[str, str], show: Callable[[str, str], None], approve: Callable[[], bool]
) -> None:
    async def ask(context: object, params: types.ElicitRequestParams) -> types.ElicitResult:
        show("4. Permitwork asks a person. The model cannot answer this.", params.message + "\n")
        return types.ElicitResult(action="accept", content={}) if await asyncio.to_thread(approve) else _DECLINE

    environment = {**settings, "MCP_DATA_BASE_DIR": str(folder)}
    server = StdioServerParameters(command=sys.executable, args=["-m", "permitwork"], env=environment, cwd=folder)
    async with Client(server, elicitation_callback=ask) as client:

        async def call(tool: str, **arguments: Any) -> str:
            (block,) = (await client.call_tool(tool, arguments)).content
            assert isinstance(block, types.TextContent)
            return block.text

        async def step(heading: str, tool: str, **arguments: Any) -> str:
            answer = await call(tool, **arguments)
            show(heading, f"> {tool} {json.dumps(arguments)}\n{answer}")
            return answer

        found = await step("1. The agent finds pump work that waits for approval.", "os_query_builder", **_QUERY)
        ws_id = json.loads(found.partition("\n")[0])["wsId"]
        staging = "2. It stages priority 2 on all of it. Nothing is written yet."
        await step(staging, "ws_batch_update", wsId=ws_id, fields={"wopriority": 2})
        show("3. It asks to commit.", f"> ws_commit {json.dumps({'wsId': ws_id})}")
        show("5. The outcome, as read back from Maximo.", await call("ws_commit", wsId=ws_id))
        await step("6. The audit trail has it.", "maximo_get_audit_logs", wsId=ws_id, limit=3)


_DECLINE = types.ElicitResult(action="decline")
