"""What every system shares. Knows no system and no MCP."""
