"""The one-shot flags of copilot mode: --setup-copilot, --copilot-status and --uninstall-copilot."""

import sys

import click

from permitwork.cli.deciding import commit_at_terminal
from permitwork.cli.findings import show_finding
from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.core.call import Call
from permitwork.core.diagnostics.findings import Verdict
from permitwork.core.errors import Failure
from permitwork.core.local import local_user
from permitwork.core.runtime import Runtime, safe_failures
from permitwork.systems.maximo.copilot.settings import CopilotSettings
from permitwork.systems.maximo.tools.common import maximo_of


def exit_after_one_shot(invocation: Invocation) -> None:
    """Returns only if none of the flags is given."""
    asked = invocation.sources().load(CopilotSettings)
    if not (asked.setup or asked.status or asked.uninstall):
        return
    if asked.setup and asked.uninstall:
        raise Failure("bad_setting", "--setup-copilot and --uninstall-copilot contradict each other", "give one")
    mode = "provision" if asked.setup else "uninstall" if asked.uninstall else "status"
    invocation.flags["MCP_COPILOT_MODE"] = "true"
    with invocation.runtime() as runtime, safe_failures("the copilot set-up"):
        if "maximo" not in runtime.systems:
            raise Failure("not_configured", "there is no Maximo", "set MAXIMO_URL and MAXIMO_API_KEY, or use --sandbox")
        if runtime.settings.read_only and mode != "status" and not asked.dry_run:
            raise Failure("read_only", "nothing can be written in read-only mode", "unset MCP_READ_ONLY")
        sys.exit(not run_and_close(runtime, _run(runtime, mode, dry_run=asked.dry_run)))


async def _run(runtime: Runtime, mode: str, *, dry_run: bool) -> bool:
    from permitwork.systems.maximo.copilot import installing, readiness

    call = Call(runtime, local_user())
    maximo = maximo_of(call)
    if mode == "status":
        return {show_finding(finding) async for finding in readiness.findings(maximo)} == {Verdict.OK}
    utilities = await installing.inspect(maximo)
    steps = await installing.steps_for(maximo, mode, utilities)
    if dry_run or not steps:
        click.echo("\n".join(f"Would {job}." for job in installing.jobs_of(steps)) or "There is nothing to do.")
    elif not await commit_at_terminal(call, maximo, steps):
        return False
    if mode == "provision" and (grants := installing.grants_needed(utilities)):
        click.echo(f"\nIn Security Groups, an administrator grants the API user's group: {', '.join(grants)}.")
        click.echo(f"It also needs IBM's {installing.IBM_OPTIONS}.")
    return True
