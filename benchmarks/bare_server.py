"""The MCP SDK with one tool that does nothing: the least that a server can cost. Takes a port, or uses stdio."""

import asyncio
import sys

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

SCHEMA = {"type": "object"}


async def list_tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="echo", input_schema=SCHEMA)])


async def call_tool(context, params):
    return types.CallToolResult(content=[types.TextContent(text=str(params.arguments))])


async def on_stdio(server):
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


if __name__ == "__main__":
    bare = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool, get_tool_input_schema=lambda _: SCHEMA)
    if sys.argv[1:]:
        import uvicorn

        uvicorn.run(bare.streamable_http_app(stateless_http=True), port=int(sys.argv[1]), log_level="error")
    else:
        asyncio.run(on_stdio(bare))
