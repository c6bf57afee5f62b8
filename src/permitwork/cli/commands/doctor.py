import sys
from collections import Counter
from contextlib import ExitStack

import click

from permitwork.cli.findings import show_finding
from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.diagnostics.doctor import examine
from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime


@click.command("doctor")
@with_settings
def command(invocation: Invocation) -> None:
    """Check the store, the policy and each system's address, TLS, key and grants. Only reads."""
    with ExitStack() as running:
        try:
            runtime = running.enter_context(invocation.runtime())
        except Failure as failure:
            verdicts = Counter(
                [show_finding(Finding.of("policy" if failure.code == "bad_policy" else "settings", failure))]
            )
        else:
            verdicts = run_and_close(runtime, _report(runtime))
    click.echo(f"\nFailures: {verdicts[Verdict.FAIL]}. Warnings: {verdicts[Verdict.WARN]}.")
    sys.exit(verdicts[Verdict.FAIL] > 0)


async def _report(runtime: Runtime) -> Counter[Verdict]:
    return Counter([show_finding(finding) async for finding in examine(runtime)])
