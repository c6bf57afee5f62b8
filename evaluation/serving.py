"""Answers the `permitwork` in each job's folder, by running the real one on that job's own copy of the system."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from typing import Any

from evaluation.approver import Approver
from evaluation.changes import problems_with
from evaluation.data import copy_database
from evaluation.runs import Attempt, Run

USAGE = "Usage: ./permitwork tools [--json]\n       ./permitwork call TOOL [JSON]\n"
APPROVAL_WAIT_SECONDS = 90
LOOK_FOR_PLANS_SECONDS = 0.2


class Workplace:
    """One job's system, store and approver. The system starts at the first call."""

    def __init__(self, attempt: Attempt, permitwork: str, running: ExitStack) -> None:
        self._attempt, self._permitwork, self._running = attempt, permitwork, running
        self._approver = Approver(attempt.private / "data" / "permitwork.db", self._start)
        self._one_at_a_time = threading.Lock()

    def answer(self, command: list[str]) -> dict[str, Any]:
        with self._one_at_a_time:
            started = time.monotonic()
            status, output = self._perform(command)
            if command[:1] == ["call"] and self._say_afterthought():
                output += "\nThe person has added to job.txt. Read it again.\n"
            seconds = round(time.monotonic() - started, 1)
            entry = {"command": command, "status": status, "seconds": seconds, "output": output}
            with self._attempt.call_log.open("a") as log:
                print(json.dumps(entry), file=log)
            return entry

    def _perform(self, command: list[str]) -> tuple[int, str]:
        match command:
            case ["tools"] | ["tools", "--json"]:
                return self._run(command)
            case ["call", tool]:
                return self._perform(["call", tool, "{}"])
            case ["call", tool, arguments] if not tool.startswith("-"):
                return self._run(["call", tool, "-"], tool, arguments)
        return 2, USAGE

    def _run(self, command: list[str], tool: str = "", arguments: str = "") -> tuple[int, str]:
        with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
            given.write(arguments)
            given.seek(0)
            process = self._start(*command, stdin=given, stdout=output, stderr=output)
            while process.poll() is None:
                if tool:
                    self._approver.attend(tool, arguments)
                time.sleep(LOOK_FOR_PLANS_SECONDS)
            output.seek(0)
            return process.returncode, output.read()

    def _start(self, *command: str, **streams: Any) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [self._permitwork, *command], env=self._environment, cwd=self._attempt.private, text=True, **streams
        )

    @cached_property
    def _environment(self) -> dict[str, str]:
        """Inherits no setting, so that a job can never reach a real system."""
        attempt = self._attempt
        copy_database(attempt.first_data, attempt.data)
        return {
            "PATH": os.defpath,
            "HOME": str(attempt.private),
            "PYTHONUTF8": "1",
            "MCP_DATA_BASE_DIR": str(attempt.private),
            "MCP_APPROVAL_WAIT": str(APPROVAL_WAIT_SECONDS),
            **self._running.enter_context(attempt.job.system.serve(attempt.data)),
            **attempt.job.settings,
        }

    def _say_afterthought(self) -> bool:
        attempt, job = self._attempt, self._attempt.job
        if job.afterthought is None or attempt.afterthought_mark.exists():
            return False
        with attempt.states() as states:
            if problems_with(job.changes, states, job.system):
                return False
        attempt.afterthought_mark.touch()
        with attempt.request_file.open("a", encoding="utf-8") as request:
            request.write(f"\nSeeing that done, the {job.role} adds:\n\n{job.afterthought.request}\n")
        return True


@contextmanager
def serving(run: Run) -> Iterator[None]:
    with ExitStack() as running:
        workplaces = {attempt.name: Workplace(attempt, run.permitwork, running) for attempt in run.attempts}

        class Handler(StreamRequestHandler):
            def handle(self) -> None:
                request = json.loads(self.rfile.readline())
                reply = workplaces[request["job"]].answer(request["command"])
                self.wfile.write(json.dumps(reply).encode())

        # Outside the run's folder, whose path may be too long for a socket.
        meeting_place = Path(running.enter_context(tempfile.TemporaryDirectory()))
        address = str(meeting_place / "socket")
        wrapper = shutil.copy(Path(__file__).with_name("wrapper.py"), meeting_place)
        with ThreadingUnixStreamServer(address, Handler) as server:
            for attempt in run.attempts:
                command = shlex.join([sys.executable, "-I", "-S", str(wrapper), address, attempt.name])
                (attempt.folder / "permitwork").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
                (attempt.folder / "permitwork").chmod(0o755)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()
