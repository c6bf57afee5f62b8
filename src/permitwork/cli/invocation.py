"""What a command is given: its settings, and the store or runtime that follows from them."""

import asyncio
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from permitwork.cli.sandboxes import SANDBOXES
from permitwork.core.local import open_store
from permitwork.core.settings import Settings, Sources

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.store.database import Store

T = TypeVar("T")


@dataclass
class Invocation:
    """The flags given before and after the command's name."""

    flags: dict[str, str] = field(default_factory=dict)  # By the name of the setting's variable.
    sandbox: str | None = None

    def sources(self) -> Sources:
        return _checked_sources(self.flags)

    def settings(self) -> Settings:
        return self.sources().load(Settings)

    def store(self) -> "Store":
        store = open_store(self.settings())
        click.get_current_context().call_on_close(store.close)
        return store

    @contextmanager
    def runtime(self) -> Iterator["Runtime"]:
        from permitwork.cli.installed import SYSTEMS
        from permitwork.core.diagnostics.logs import start_logging
        from permitwork.core.runtime import Runtime

        with ExitStack() as running:
            flags = self.flags
            if self.sandbox:
                database = self.settings().data_dir / "sandbox" / f"{self.sandbox}.db"
                flags = flags | running.enter_context(SANDBOXES[self.sandbox](database))
            runtime = Runtime(_checked_sources(flags), SYSTEMS, self.sandbox)
            start_logging(runtime)
            yield runtime


def run_and_close(runtime: "Runtime", work: Awaitable[T]) -> T:
    async def run() -> T:
        try:
            return await work
        finally:
            await runtime.close()

    return asyncio.run(run())


def _checked_sources(flags: Mapping[str, str]) -> Sources:
    sources = Sources.of_process(flags)
    if Path(".env").exists():
        from permitwork.cli.installed import SYSTEMS
        from permitwork.core.runtime import check_dotenv
        from permitwork.server.http.settings import HTTP_SETTINGS

        check_dotenv(sources, SYSTEMS, *HTTP_SETTINGS)
    return sources
