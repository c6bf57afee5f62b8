"""Starts the sandboxes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def _maximo(database: Path) -> Iterator[dict[str, str]]:
    from permitwork.sandbox.maximo import MaximoSandbox

    database.parent.mkdir(parents=True, exist_ok=True)
    with MaximoSandbox(database=database) as running:
        yield {"MAXIMO_URL": running.url, "MAXIMO_API_KEY": running.api_key}


# Each runs a sandbox on the given file, and gives the settings that reach it.
SANDBOXES = {"maximo": _maximo}
