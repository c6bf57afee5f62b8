"""Gives commands the flags that the settings declare, and turns failures into messages."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.sandboxes import SANDBOXES
from permitwork.core.errors import Failure
from permitwork.core.settings import Flag, Settings, SettingsGroup, variables_of
from permitwork.store.errors import StoreError

_TAKERS: set[Callable[..., Any]] = set()


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """The command takes an Invocation as its first argument, and the flags of all settings."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(click.get_current_context().ensure_object(Invocation), **arguments)
        except (Failure, StoreError) as failure:
            raise click.ClickException(str(failure)) from None

    _TAKERS.add(run)
    return run


def offer_flags(command: click.Command, args: Sequence[str], *, listed: bool = False) -> None:
    """Most flags are declared by systems, which are loaded only if `args` name a flag that is not known without them.

    Every command takes the flags, but only one has them `listed` in its help.
    """
    if command.callback not in _TAKERS:
        return
    _add(command, [_sandbox_option(listed), *_flags_of([Settings], listed)])
    named = {argument.partition("=")[0] for argument in args if argument.startswith("--")}
    if named - _names_in(command) - (set() if listed else {"--help"}):
        from permitwork.cli.installed import SETTINGS_GROUPS

        _add(command, _flags_of(SETTINGS_GROUPS, listed))


def _names_in(command: click.Command) -> set[str]:
    return {name for option in command.params for name in (*option.opts, *option.secondary_opts)}


def _add(command: click.Command, options: Iterable[click.Option]) -> None:
    known = _names_in(command)
    command.params += [option for option in options if known.isdisjoint(option.opts)]


def _sandbox_option(listed: bool) -> click.Option:
    return click.Option(
        ["--sandbox"],
        is_flag=False,
        flag_value="maximo",
        metavar="[SYSTEM]",
        expose_value=False,
        hidden=not listed,
        callback=_remember_sandbox,
        help="Work against a built-in sandbox (maximo by default), which is kept in the data folder.",
    )


def _flags_of(groups: Iterable[type[SettingsGroup]], listed: bool) -> Iterator[click.Option]:
    for setting in (setting for group in groups for setting in group.model_fields.values()):
        for flag in (mark for mark in setting.metadata if isinstance(mark, Flag)):
            variable, is_switch = variables_of(setting)[0], setting.annotation is bool
            yield click.Option(
                [f"{flag.name}/--no-{flag.name[2:]}" if is_switch else flag.name],
                default=None,
                metavar=None if is_switch else "VALUE",
                expose_value=False,
                hidden=not listed,
                callback=functools.partial(_remember, variable),
                help=f"{setting.description}. [{variable}]",
            )


def _remember(variable: str, context: click.Context, _: click.Parameter, value: object) -> None:
    if value is not None:
        context.ensure_object(Invocation).flags[variable] = str(value)


def _remember_sandbox(context: click.Context, _: click.Parameter, system: str | None) -> None:
    if system is not None:
        if system not in SANDBOXES:
            raise click.BadParameter(f"there is no sandbox {system!r}; choose from {', '.join(SANDBOXES)}")
        context.ensure_object(Invocation).sandbox = system
