"""What the CMMS's tools share. Tool modules are imported to list the tools, so they import the rest lazily."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from pydantic import BaseModel, ConfigDict

from permitwork.core.call import Call
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Handler, Tool, Toolset

if TYPE_CHECKING:
    from permitwork.systems.cmms.connector import Cmms

CMMS = Toolset("cmms")


class SnakeCaseArguments(Arguments):
    model_config = ConfigDict(alias_generator=lambda name: name)


def cmms_of(call: Call) -> "Cmms":
    return cast("Cmms", call.connector("cmms"))


def cmms_tool(
    effect: Effect, output: type[BaseModel] | None = None, *, idempotent: bool = False
) -> Callable[[Handler], Tool]:
    """No tool of ours deletes, or reaches beyond the plant's own database."""
    hints = {"destructiveHint": False, "idempotentHint": idempotent or effect is Effect.READ, "openWorldHint": False}
    return lambda handler: replace(CMMS.tool(effect, output)(handler), hints=hints)
