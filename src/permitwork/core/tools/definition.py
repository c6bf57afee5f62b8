"""What a tool is."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal

from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments

if TYPE_CHECKING:
    from permitwork.core.call import Call

Handler = Callable[["Call", Any], Awaitable[Result]]


class Effect(Enum):
    READ = auto()
    STAGE = auto()  # Changes only a working set.
    COMMIT = auto()  # Changes a system, once a person approves.


@dataclass(frozen=True)
class Toolset:
    name: str
    profile: Literal["core", "full"] = "core"

    def tool(self, effect: Effect) -> Callable[[Handler], "Tool"]:
        """Makes a tool of a handler, from its name, its docstring and the type of its `args`."""

        def define(handler: Handler) -> Tool:
            description = " ".join((inspect.getdoc(handler) or "").split())
            return Tool(handler.__name__, description, handler.__annotations__["args"], self, effect, handler)

        return define


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    toolset: Toolset
    effect: Effect
    handler: Handler


@dataclass(frozen=True)
class Resource:
    """A family of URIs that a read tool answers through its `uri` argument."""

    template: str
    name: str
    description: str
    tool: Tool
