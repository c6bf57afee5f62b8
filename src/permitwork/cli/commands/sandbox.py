import threading
from contextlib import suppress

import click


@click.group("sandbox")
def command() -> None:
    """Run a stand-in for a system on loopback."""


@command.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9080, show_default=True, help="0 takes any free port.")
@click.option("--work-orders", type=click.IntRange(1, 2_000_000), help="How many to generate.")
@click.option("--latency-ms", type=click.FloatRange(0), default=0, help="Delay every reply by this much.")
def maximo(port: int, work_orders: int | None, latency_ms: float) -> None:
    """A Maximo with a generated company. Its data is new at each start."""
    from permitwork.sandbox.maximo import DEFAULT_WORK_ORDERS, MaximoSandbox

    try:
        with MaximoSandbox(work_orders or DEFAULT_WORK_ORDERS, latency_ms, port) as running:
            click.echo(f"MAXIMO_URL={running.url}\nMAXIMO_API_KEY={running.api_key}")
            with suppress(KeyboardInterrupt):
                threading.Event().wait()
    except OSError as error:
        raise click.ClickException(f"cannot serve on port {port} ({error.strerror}); choose another --port") from None
