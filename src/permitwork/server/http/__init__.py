"""The server for a whole company: MCP, OAuth and the console on one port, always authenticated."""
