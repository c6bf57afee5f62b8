"""Runs the `permitwork` command in this process, at a fraction of the cost, where no terminal is needed."""

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from subprocess import CompletedProcess
from unittest.mock import patch

from click.testing import CliRunner

from permitwork.cli import main


def invoke(environment, *arguments, stdin=""):
    """Answers as `tests.support.terminal.run` does."""
    unset = {name: None for name in os.environ if name.startswith(("MCP_", "MAXIMO_", "AUDIT_"))}
    options = {"input": stdin, "env": unset | environment, "catch_exceptions": False}
    with (
        chdir(environment["MCP_DATA_BASE_DIR"]),
        patch.object(logging.root, "handlers", []),
        ThreadPoolExecutor(1) as thread,  # The test's own thread may be running an event loop.
    ):
        result = thread.submit(CliRunner().invoke, main, arguments, **options).result()
    logging.getLogger("permitwork").setLevel(logging.NOTSET)
    return CompletedProcess(arguments, result.exit_code, result.output)
