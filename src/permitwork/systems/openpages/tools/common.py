"""What OpenPages' tools share. Tool modules are imported to list the tools, so they import the client lazily."""

import time
from typing import TYPE_CHECKING, Any, cast

from permitwork.core.call import Call
from permitwork.core.tools.definition import Toolset

if TYPE_CHECKING:
    from permitwork.systems.openpages.connector import OpenPages

OPENPAGES = Toolset("openpages")


def openpages_of(call: Call) -> "OpenPages":
    return cast("OpenPages", call.connector("openpages"))


def asking(text: str, parameters: dict[str, Any] | None = None, language: str | None = None) -> dict[str, Any]:
    """A query as a working set keeps it. When it is run again, today is still the day on which it was asked."""
    return {"text": text, "parameters": parameters or {}, "language": language, "at": time.time()}
