"""Starts the sandboxes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

Variables = dict[str, str]


@contextmanager
def maximo(**options: Any) -> Iterator[Variables]:
    from permitwork.sandbox.maximo import MaximoSandbox

    with MaximoSandbox(**options) as running:
        yield {"MAXIMO_URL": running.url, "MAXIMO_API_KEY": running.api_key}


@contextmanager
def openpages(**options: Any) -> Iterator[Variables]:
    from permitwork.sandbox.openpages import OpenPagesSandbox

    with OpenPagesSandbox(**options) as running:
        yield {
            "OPENPAGES_BASE_URL": running.url,
            "OPENPAGES_USERNAME": running.user,
            "OPENPAGES_PASSWORD": running.password,
            "OPENPAGES_AUTHENTICATION_TYPE": "basic",
            "OPENPAGES_API_URL": running.api_url,  # Whatever the environment holds for a real server is set aside.
        }


@contextmanager
def tdoms(**options: Any) -> Iterator[Variables]:
    from permitwork.sandbox.tdoms import TdomsSandbox

    with TdomsSandbox(**options) as running:
        yield {"TDOMS_URL": running.url, "TDOMS_USERNAME": running.user, "TDOMS_PASSWORD": running.password}


def _on_file(
    start: Callable[..., AbstractContextManager[Variables]],
) -> Callable[[Path], AbstractContextManager[Variables]]:
    def run(database: Path) -> AbstractContextManager[Variables]:
        database.parent.mkdir(parents=True, exist_ok=True)
        return start(database=database)

    return run


# Each runs a sandbox on the given file, and gives the settings that reach it.
SANDBOXES = {start.__name__: _on_file(start) for start in (maximo, openpages, tdoms)}
