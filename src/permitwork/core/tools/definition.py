"""What a tool is."""

import inspect
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel

from permitwork.core.callers.grants import Scope
from permitwork.core.results import Result
from permitwork.core.tools.arguments import Arguments

if TYPE_CHECKING:
    from permitwork.core.call import Call
    from permitwork.core.runtime import Runtime

Handler = Callable[["Call", Any], Awaitable[Result]]


class Effect(Enum):
    READ = auto()
    STAGE = auto()  # Changes only a working set.
    COMMIT = auto()  # Changes a system, once a person approves.


@dataclass(frozen=True)
class Toolset:
    name: str
    profile: Literal["core", "full"] = "core"
    offered: Callable[["Runtime"], bool] = lambda runtime: True  # If false, no profile or choice brings it back.
    scope: Scope | None = None  # In place of the one that each tool's effect calls for.

    def tool(self, effect: Effect, output: type[BaseModel] | None = None) -> Callable[[Handler], "Tool"]:
        """Makes a tool of a handler, from its name, its docstring and the type of its `args`."""

        def define(handler: Handler) -> Tool:
            description = " ".join((inspect.getdoc(handler) or "").split())
            return Tool(handler.__name__, description, handler.__annotations__["args"], self, effect, handler, output)

        return define


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Arguments]
    toolset: Toolset
    effect: Effect
    handler: Handler
    output: type[BaseModel] | None = None  # Promises structured content of this shape.
    hints: Mapping[str, bool] = field(default_factory=dict)  # Annotations that differ from the effect's.

    @property
    def scope(self) -> Scope:
        return self.toolset.scope or (Scope.READ if self.effect is Effect.READ else Scope.WRITE)


@dataclass(frozen=True)
class Resource:
    template: str  # A URI, with {placeholders} if it stands for many.
    name: str
    description: str
    read: Callable[["Call", str], Awaitable[str]]

    def matches(self, uri: str) -> bool:
        pattern = ".+".join(map(re.escape, re.split(r"\{\w+\}", self.template)))
        return len(uri) < 1000 and re.fullmatch(pattern, uri, re.S) is not None


@dataclass(frozen=True)
class Prompt:
    name: str
    description: str
    render: Callable[["Call", Mapping[str, str]], Awaitable[str]]
    arguments: Mapping[str, str] = field(default_factory=dict)  # All optional, each with its description.
