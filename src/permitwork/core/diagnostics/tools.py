"""Lets an agent look at the server itself, in dev mode."""

import asyncio
import json
import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, SecretStr

from permitwork.core.call import Call
from permitwork.core.callers.grants import Scope
from permitwork.core.diagnostics.log_files import log_files, size_of
from permitwork.core.diagnostics.logs import LEVELS
from permitwork.core.diagnostics.secrets import MASK, Masker
from permitwork.core.diagnostics.settings import DiagnosticSettings
from permitwork.core.errors import UnknownName
from permitwork.core.results import Result, Table, given, largest_that_fits
from permitwork.core.settings import Trust, variables_of
from permitwork.core.tools.arguments import Arguments
from permitwork.core.tools.definition import Effect, Toolset

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime


def _in_dev_mode(runtime: "Runtime") -> bool:
    return runtime.load(DiagnosticSettings).dev_mode


DIAGNOSTICS = Toolset("diagnostics", offered=_in_dev_mode, scope=Scope.ADMIN)

_COLUMNS = ("at", "level", "pid", "source", "message")
_MOST_LINES = 5000
_FILES_LISTED = 30


@DIAGNOSTICS.tool(Effect.READ)
async def mcp_server_status(call: Call, args: Arguments) -> Result:
    """This server's version, uptime, metadata sync, store, settings and log files."""
    runtime, folder = call.runtime, _logs_folder(call)
    facts: dict[str, Any] = {
        "server": {
            "version": version("permitwork"),
            "transport": runtime.transport,
            "pid": os.getpid(),
            "uptimeSeconds": round(time.time() - runtime.started_at),
            "readonly": call.settings.read_only,
            "systems": list(runtime.systems),
            "tools": len(runtime.tools),
        }
    }
    for system, connection in runtime.each_connection():
        status = await system.status(runtime) if system.status else {}
        facts |= {connection.name: status} if len(runtime.connections.of(system.name)) > 1 else status
    facts["store"] = await call.store.read(lambda tx: tx.census.rows_by_table())
    facts["config"] = dict(_given_settings(runtime))
    newest = reversed(log_files(folder)[-_FILES_LISTED:])
    files = Table(("logFile", "bytes"), [(file.name, size_of(folder / file.name)) for file in newest], "logFiles")
    return Result(facts, [files])


def _given_settings(runtime: "Runtime") -> Iterator[tuple[str, str]]:
    mask = Masker.of(runtime)
    for group in runtime.settings_groups:
        settings = runtime.load(group)
        for name in sorted(settings.model_fields_set):
            field, value = group.model_fields[name], getattr(settings, name)
            is_secret = Trust.SECRET in field.metadata or isinstance(value, SecretStr)
            yield variables_of(field)[0], MASK if is_secret else mask(str(value))


class LogQuery(Arguments):
    lines: int = Field(100, ge=0, le=_MOST_LINES, description="0 for all that fit")
    level: Literal["all", "debug", "info", "warn", "error"] = Field("all", description="This level and worse")
    file: str | None = Field(None, description="Default: the latest")


@DIAGNOSTICS.tool(Effect.READ)
async def mcp_read_logs(call: Call, args: LogQuery) -> Result:
    """The newest lines of this server's log, oldest first."""
    folder = _logs_folder(call)
    names = [file.name for file in log_files(folder)]
    if args.file and args.file not in names:
        raise UnknownName("unknown_file", "there is no log file", args.file, names, "see mcp_server_status")
    if not names:
        return Result({"total": 0, "shown": 0, "more": False})
    name = args.file or names[-1]
    total, rows = await asyncio.to_thread(_tail, folder / name, LEVELS.get(args.level, 0), args.lines or _MOST_LINES)
    earlier = names[: names.index(name)]

    def build(shown: int) -> Result:
        way_on = "raise lines" if shown == args.lines else "choose a higher level, or open the file"
        more = shown < total and f"{total - shown} earlier lines: {way_on}"
        facts = {"file": name, "total": total, "shown": shown, "more": more}
        return Result(facts | given(previousFile=earlier and earlier[-1]), [Table(_COLUMNS, rows[len(rows) - shown :])])

    return build(largest_that_fits(len(rows), build, call.settings.max_result_chars))


def _tail(path: Path, least_level: int, count: int) -> tuple[int, list[list[Any]]]:
    """How many lines are of the level, and the last of them."""
    total, rows = 0, deque[list[Any]](maxlen=count)
    with suppress(FileNotFoundError), path.open("rb") as lines:  # It may have been rotated away.
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # A line that a full disk cut short.
                entry = json.loads(line)
                if LEVELS[entry["level"]] >= least_level:
                    rows.append([entry[column] for column in _COLUMNS])
                    total += 1
    return total, list(rows)


def _logs_folder(call: Call) -> Path:
    return call.runtime.load(DiagnosticSettings).folder(call.settings)


DIAGNOSTIC_TOOLS = (mcp_server_status, mcp_read_logs)
