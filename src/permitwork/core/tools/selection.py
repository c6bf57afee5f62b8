"""Chooses the tools that a server offers. What is not listed cannot be called."""

from collections.abc import Iterable

from permitwork.core.errors import UnknownName
from permitwork.core.settings import Settings
from permitwork.core.tools.definition import Effect, Tool


def select_tools(tools: Iterable[Tool], settings: Settings) -> dict[str, Tool]:
    by_name = {tool.name: tool for tool in tools}
    toolsets = {tool.toolset.name: tool.toolset for tool in by_name.values()}
    for name in settings.toolsets:
        if name not in toolsets:
            remedy = f"choose from {', '.join(toolsets)}"
            raise UnknownName("bad_setting", "MCP_TOOLSETS names the unknown toolset", name, toolsets, remedy)
    in_profile = [name for name, toolset in toolsets.items() if settings.profile in ("full", toolset.profile)]
    chosen = settings.toolsets or in_profile
    return {
        name: tool
        for name, tool in by_name.items()
        if tool.toolset.name in chosen and (tool.effect is Effect.READ or not settings.read_only)
    }
