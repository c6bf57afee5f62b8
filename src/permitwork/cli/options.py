"""Gives commands the flags that the settings declare, and turns failures into messages."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import click

from permitwork.cli.sandboxes import SANDBOXES
from permitwork.core.diagnostics.logs import start_logging
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime, check_dotenv, open_store, settings_groups
from permitwork.core.settings import Flag, Settings, Sources, variables_of
from permitwork.core.system import installed_systems
from permitwork.server.http.settings import HTTP_SETTINGS
from permitwork.store.errors import StoreError

if TYPE_CHECKING:
    from permitwork.store.database import Store

SYSTEMS = installed_systems()
SETTINGS_GROUPS = [*settings_groups(SYSTEMS), *HTTP_SETTINGS]


@dataclass
class Invocation:
    """The flags given before and after the command's name."""

    flags: dict[str, str] = field(default_factory=dict)  # By the name of the setting's variable.
    sandbox: str | None = None

    def sources(self) -> Sources:
        sources = Sources.of_process(self.flags)
        check_dotenv(sources, SYSTEMS, *HTTP_SETTINGS)
        return sources

    def settings(self) -> Settings:
        return self.sources().load(Settings)

    def store(self) -> "Store":
        return open_store(self.settings())

    @contextmanager
    def runtime(self) -> Iterator[Runtime]:
        with ExitStack() as running:
            flags = self.flags
            if self.sandbox:
                database = self.settings().data_dir / "sandbox" / f"{self.sandbox}.db"
                flags = flags | running.enter_context(SANDBOXES[self.sandbox](database))
            sources = Sources.of_process(flags)
            check_dotenv(sources, SYSTEMS, *HTTP_SETTINGS)
            runtime = Runtime(sources, SYSTEMS, self.sandbox)
            start_logging(runtime)
            yield runtime


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The command takes an Invocation as its first argument."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(click.get_current_context().ensure_object(Invocation), **arguments)
        except (Failure, StoreError) as failure:
            raise click.ClickException(str(failure)) from None

    for option in reversed(_options(hidden=command.__name__ != "main")):
        run = option(run)
    return run


def _options(*, hidden: bool) -> list[Callable[[Any], Any]]:
    """Every command takes them, and the main help lists them."""
    options: list[Callable[[Any], Any]] = [
        click.option(
            "--sandbox",
            is_flag=False,
            flag_value="maximo",
            metavar="[SYSTEM]",
            expose_value=False,
            hidden=hidden,
            callback=_remember_sandbox,
            help="Work against a built-in sandbox (maximo by default), which is kept in the data folder.",
        )
    ]
    for setting in (setting for group in SETTINGS_GROUPS for setting in group.model_fields.values()):
        for flag in (mark for mark in setting.metadata if isinstance(mark, Flag)):
            variable, is_switch = variables_of(setting)[0], setting.annotation is bool
            options.append(
                click.option(
                    f"{flag.name}/--no-{flag.name[2:]}" if is_switch else flag.name,
                    default=None,
                    metavar=None if is_switch else "VALUE",
                    expose_value=False,
                    hidden=hidden,
                    callback=functools.partial(_remember, variable),
                    help=f"{setting.description}. [{variable}]",
                )
            )
    return options


def _remember(variable: str, context: click.Context, _: click.Parameter, value: object) -> None:
    if value is not None:
        context.ensure_object(Invocation).flags[variable] = str(value)


def _remember_sandbox(context: click.Context, _: click.Parameter, system: str | None) -> None:
    if system is not None:
        if system not in SANDBOXES:
            raise click.BadParameter(f"there is no sandbox {system!r}; choose from {', '.join(SANDBOXES)}")
        context.ensure_object(Invocation).sandbox = system
