"""Runs the `permitwork` command as a person would."""

import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "permitwork"]


def run(environment, *arguments, typed=None, cwd=None, stdin=""):
    """With `typed`, on a pseudo-terminal at which that text is typed. Output and errors come together."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("MCP_", "MAXIMO_", "AUDIT_"))
    }
    options = {"env": inherited | environment, "cwd": cwd or environment.get("MCP_DATA_BASE_DIR")}
    if typed is None:
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.run([*COMMAND, *arguments], input=stdin, timeout=120, check=False, **output, **options)
    ours, theirs = pytest.importorskip("pty", reason="needs a pseudo-terminal").openpty()
    with subprocess.Popen([*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, **options) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b"".join(iter(lambda: _read(ours), b""))
    os.close(ours)
    return subprocess.CompletedProcess(arguments, process.returncode, shown.decode().replace("\r\n", "\n"))


def _read(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:  # Linux reports a closed terminal as an error.
        return b""
