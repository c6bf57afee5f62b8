import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import Any

import click

from permitwork.cli import sandboxes


@click.group("sandbox")
def command() -> None:
    """Run a stand-in for a system on loopback."""


def _stand_in(port: int) -> Callable[[Callable[..., None]], click.Command]:
    ports = click.IntRange(0, 65535)
    with_port = click.option("--port", type=ports, default=port, show_default=True, help="0 takes any free port.")
    with_latency = click.option(
        "--latency-ms", type=click.FloatRange(0), default=0, help="Delay every reply by this much."
    )
    return lambda run: command.command()(with_port(with_latency(run)))


def _serve(start: Callable[..., AbstractContextManager[sandboxes.Variables]], port: int, **options: Any) -> None:
    try:
        with start(port=port, **{name: value for name, value in options.items() if value is not None}) as variables:
            click.echo("\n".join(f"{name}={value}" for name, value in variables.items()))
            with suppress(KeyboardInterrupt):
                threading.Event().wait()
    except OSError as error:
        raise click.ClickException(f"cannot serve on port {port} ({error.strerror}); choose another --port") from None


@_stand_in(port=9080)
@click.option("--work-orders", type=click.IntRange(1, 2_000_000), help="How many to generate.")
@click.option(
    "--utilities/--no-utilities", default=True, help="Start with the copilot utilities installed and granted."
)
def maximo(**options: Any) -> None:
    """A Maximo with a generated company. Its data is new at each start."""
    _serve(sandboxes.maximo, **options)


@_stand_in(port=8090)
def openpages(**options: Any) -> None:
    """An OpenPages with a generated bank. Its data is new at each start."""
    _serve(sandboxes.openpages, **options)


@_stand_in(port=45011)
def tdoms(**options: Any) -> None:
    """A TD/OMS with a seeded IBM i shop. Its data is new at each start."""
    _serve(sandboxes.tdoms, **options)
