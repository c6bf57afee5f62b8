"""Runs `permitwork` with a clock that the benchmark can move, and optionally under a cap on memory."""

import os
import resource
import signal
import time
from pathlib import Path

from permitwork.__main__ import run

true_time = time.time
hours_ahead = 0.0


def read_clock(*_):
    global hours_ahead
    hours_ahead = float(Path("hours-ahead").read_text())


if __name__ == "__main__":
    if cap := int(os.environ["MEMORY_CAP_MB"]) * 2**20:
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    time.time = lambda: true_time() + hours_ahead * 3600
    signal.signal(signal.SIGUSR1, read_clock)
    Path("pid").write_text(str(os.getpid()))
    run()
