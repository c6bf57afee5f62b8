"""All that knows MCP."""
