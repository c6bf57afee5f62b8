"""Plays the person who approves every plan, at a terminal of the executable under test."""

import json
import os
import pty
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from evaluation.data import read_once

WAITING = "select id, state, expires_at from plans where state in ('awaiting_approval', 'needs_input')"
YES_TO_EVERYTHING = b"yes\n" * 5 + b"\x04"  # Then the end of input, in case "yes" is no answer.


class Approver:
    def __init__(self, store: Path, start: Callable[..., "subprocess.Popen[str]"]) -> None:
        self._store, self._start = store, start
        self._answered: set[tuple[str, str, float]] = set()

    def attend(self, tool: str, arguments: str) -> None:
        """Approves the plans that this call, which is under way, waits for."""
        for plan, state, expiry in self._waiting():
            if (plan, state, expiry) not in self._answered and _asks_about(plan, tool, arguments):
                self._answered.add((plan, state, expiry))
                self._say_yes(plan)

    def _waiting(self) -> list[tuple[str, str, float]]:
        try:
            return read_once(self._store, WAITING)
        except sqlite3.OperationalError:  # The first call has not made the store yet.
            return []

    def _say_yes(self, plan: str) -> None:
        keyboard, terminal = pty.openpty()
        with self._start("approve", plan, stdin=terminal, stdout=terminal, stderr=terminal):
            os.close(terminal)
            os.write(keyboard, YES_TO_EVERYTHING)
            with suppress(OSError):  # How Linux says that the terminal has closed.
                while os.read(keyboard, 4096):
                    pass
        os.close(keyboard)


def _asks_about(plan: str, tool: str, arguments: str) -> bool:
    """A TD/OMS plan waits from its preview on, but nobody is asked until the agent executes it."""
    if not tool.startswith("tdoms_"):
        return True
    try:
        given = json.loads(arguments)
        return tool == "tdoms_execute_workflow" and given["planId"] == plan and given["confirm"] in (True, "true")
    except (ValueError, KeyError, TypeError):
        return False
