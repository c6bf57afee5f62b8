"""What goes into the log: one line of JSON for each event, with no secret and no argument's value."""

import json
import logging
import sys
import time
import traceback
from collections.abc import Awaitable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from permitwork.core.call import Interruption
from permitwork.core.diagnostics.log_files import RotatingFiles
from permitwork.core.diagnostics.secrets import Masker
from permitwork.core.diagnostics.settings import DiagnosticSettings
from permitwork.core.errors import Failure
from permitwork.core.records.text import shortened
from permitwork.core.results import Result
from permitwork.core.tools.definition import Tool

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime

log = logging.getLogger(__name__)

LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}

_LONGEST_MESSAGE = 4000
_MOST_CAUSES = 5
# Failures that the operator must put right. The rest are the caller's.
_OPERATORS_CODES = frozenset(
    (
        *("unreachable", "untrusted_certificate", "timeout", "connection_lost", "unavailable", "unexpected_reply"),
        *("auth_failed", "auth_redirect", "not_authorised", "bad_setting"),
    )
)


def start_logging(runtime: "Runtime") -> None:
    """Standard output is never used: on stdio it carries the protocol."""
    settings = runtime.load(DiagnosticSettings)
    handlers: list[logging.Handler] = [RotatingFiles(settings.folder(runtime.settings), settings)]
    if settings.to_console:
        handlers.append(logging.StreamHandler(sys.stderr))
    for handler in handlers:
        handler.setFormatter(_Lines(Masker.of(runtime)))
        handler.addFilter(_is_ours_or_serious)
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    logging.getLogger("permitwork").setLevel(logging.DEBUG if settings.debug else logging.INFO)


def _is_ours_or_serious(record: logging.LogRecord) -> bool:
    """Below a warning, libraries log whole requests and messages."""
    return record.levelno >= logging.WARNING or record.name.partition(".")[0] == "permitwork"


class _Lines(logging.Formatter):
    def __init__(self, mask: Masker) -> None:
        super().__init__()
        self._mask = mask

    def format(self, record: logging.LogRecord) -> str:
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            message = str(record.msg)  # Left to logging, this would print the arguments unmasked.
        causes = _causes(record.exc_info[1] if record.exc_info else None)
        line = {
            "at": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "level": next((name for name, level in LEVELS.items() if record.levelno <= level), "error"),
            "pid": record.process,
            "source": record.name.removeprefix("permitwork."),
            "message": shortened(self._mask(" | ".join((message, *causes))), _LONGEST_MESSAGE),
        }
        return json.dumps(line, separators=(",", ":"))


def _causes(error: BaseException | None) -> Iterator[str]:
    """Where each exception arose, innermost place first. Their own texts may quote any value, and are left out."""
    for _ in range(_MOST_CAUSES):
        if error is None:
            return
        frames = reversed(traceback.extract_tb(error.__traceback__, limit=-12))
        places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames)
        yield f"{error.code if isinstance(error, Failure) else type(error).__name__} at {places}"
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__


async def logged_call(caller: str, tool: Tool, given: object, answer: Awaitable[Result]) -> Result:
    started, level, outcome = time.perf_counter(), logging.INFO, "cancelled"
    try:
        result = await answer
    except Interruption:
        outcome = "asking the person"
        raise
    except Failure as failure:
        level, outcome = logging.ERROR if failure.code in _OPERATORS_CODES else logging.WARNING, failure.code
        raise
    except Exception as error:
        level, outcome = logging.ERROR, type(error).__name__
        raise
    else:
        level, outcome = (logging.WARNING, "error") if result.is_error else (logging.INFO, "ok")
        return result
    finally:
        # A name that the tool does not take could be anything, a secret too.
        known = (field.alias for field in tool.arguments.model_fields.values())
        names = ",".join(name for name in known if name and isinstance(given, dict) and name in given)
        milliseconds = (time.perf_counter() - started) * 1000
        log.log(level, "%s(%s) by %s: %s in %.0f ms", tool.name, names, caller, outcome, milliseconds)
