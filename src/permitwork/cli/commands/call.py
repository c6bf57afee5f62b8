import sys

import click
from pydantic_core import from_json

from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.local import local_user


@click.command("call")
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@with_settings
def command(invocation: Invocation, tool: str, arguments: str) -> None:
    """Call one tool. Working sets and plans carry over between calls. JSON may be - for standard input."""
    try:
        parsed = from_json(sys.stdin.read() if arguments == "-" else arguments)
    except ValueError as error:
        raise Failure("bad_arguments", f"the arguments are not JSON ({error})", "put them in single quotes") from None
    if not isinstance(parsed, dict):
        raise Failure("bad_arguments", "the arguments are not a JSON object", 'write them as {"name": "value"}')
    # Whoever would approve may be waiting for this same terminal.
    invocation.flags.setdefault("MCP_APPROVAL_WAIT", str(_wait_if_set(invocation)))
    with invocation.runtime() as runtime:
        result = run_and_close(runtime, runtime.call(Call(runtime, local_user()), tool, parsed))
    click.echo(result.as_text())
    sys.exit(result.is_error)


def _wait_if_set(invocation: Invocation) -> float:
    settings = invocation.settings()
    return settings.approval_wait if "approval_wait" in settings.model_fields_set else 0
