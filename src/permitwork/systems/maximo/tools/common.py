"""What Maximo's tools share. Tool modules are imported to list the tools, so they import the client lazily."""

from typing import TYPE_CHECKING, cast

from permitwork.core.call import Call
from permitwork.core.tools.definition import Toolset

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

MAXIMO = Toolset("maximo")


def maximo_of(call: Call) -> "Maximo":
    return cast("Maximo", call.connector("maximo"))
