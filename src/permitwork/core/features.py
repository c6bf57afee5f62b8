"""What every server has, whichever systems it serves."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from permitwork.core.settings import SettingsGroup
from permitwork.core.tools.definition import Tool

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

CORE_TOOLS: tuple[Tool, ...] = ()
CORE_SETTINGS: tuple[type[SettingsGroup], ...] = ()
CORE_BACKGROUND: tuple[Callable[["Runtime"], Awaitable[None]], ...] = ()
