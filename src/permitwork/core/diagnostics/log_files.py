"""Rotating log files that several processes share.

No file is ever renamed or held open: each line is one append to the newest file. So no lock is needed.
"""

import logging
import os
import re
import sys
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from permitwork.core.diagnostics.settings import DiagnosticSettings

_NAME = re.compile(r"mcp\.(\d{4}-\d\d-\d\d)\.(\d+)\.log")


class LogFile(NamedTuple):
    day: str
    number: int

    @property
    def name(self) -> str:
        return f"mcp.{self.day}.{self.number}.log"


def log_files(folder: Path) -> list[LogFile]:
    """Oldest first."""
    named = (_NAME.fullmatch(path.name) for path in folder.glob("mcp.*.log"))
    return sorted(LogFile(found[1], int(found[2])) for found in named if found)


def size_of(path: Path) -> int | None:
    """None if another process has removed the file, or none has made it yet."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


class RotatingFiles(logging.Handler):
    def __init__(self, folder: Path, settings: DiagnosticSettings) -> None:
        super().__init__()
        self._folder = folder
        self._settings = settings
        self._current: LogFile | None = None

    def emit(self, record: logging.LogRecord) -> None:
        line = self.format(record)
        try:
            self._append(f"{line}\n".encode(), datetime.fromtimestamp(record.created, UTC).date().isoformat())
        except OSError as error:
            print(f"cannot write to MCP_LOGS_DIR ({error.strerror}): {line}", file=sys.stderr)

    def _append(self, line: bytes, today: str) -> None:
        if self._current is None or not self._is_open(self._current, today):
            self._current = self._rotate(today)
        with open(self._folder / self._current.name, "ab", buffering=0, opener=_private) as file:
            file.write(line)

    def _is_open(self, file: LogFile, today: str) -> bool:
        size = size_of(self._folder / file.name)
        is_current = file.day >= today or not self._settings.rotate_daily
        return is_current and size is not None and size < self._settings.max_mb * 1_000_000

    def _rotate(self, today: str) -> LogFile:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        files = log_files(self._folder)
        if not files or not self._is_open(files[-1], today):
            newest = max([*files, LogFile(today, 0)])
            files.append(LogFile(newest.day, newest.number + 1))
        for old in files[: -self._settings.max_files]:
            with suppress(OSError):  # Another process got there first, or is reading it.
                (self._folder / old.name).unlink()
        return files[-1]


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
