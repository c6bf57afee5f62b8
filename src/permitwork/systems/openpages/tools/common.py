"""What OpenPages' tools share. Tool modules are imported to list the tools, so they import the client lazily."""

from typing import TYPE_CHECKING, cast

from permitwork.core.call import Call
from permitwork.core.tools.definition import Toolset

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

OPENPAGES = Toolset("openpages")


def openpages_of(call: Call) -> "OpenPages":
    return cast("OpenPages", call.connector("openpages"))
