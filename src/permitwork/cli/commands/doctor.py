import asyncio
import sys
from collections import Counter
from contextlib import ExitStack

import click

from permitwork.cli.options import Invocation, with_settings
from permitwork.core.diagnostics.doctor import examine
from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure, printable
from permitwork.core.runtime import Runtime

_COLOURS = {Verdict.OK: "green", Verdict.NOTE: "blue", Verdict.WARN: "yellow", Verdict.FAIL: "red"}


@click.command("doctor")
@with_settings
def command(invocation: Invocation) -> None:
    """Check the store, the policy and each system's address, TLS, key and grants. Only reads."""
    with ExitStack() as running:
        try:
            runtime = running.enter_context(invocation.runtime())
        except Failure as failure:
            verdicts = Counter([_show(Finding.of("policy" if failure.code == "bad_policy" else "settings", failure))])
        else:
            verdicts = asyncio.run(_report(runtime))
    click.echo(f"\nFailures: {verdicts[Verdict.FAIL]}. Warnings: {verdicts[Verdict.WARN]}.")
    sys.exit(verdicts[Verdict.FAIL] > 0)


async def _report(runtime: Runtime) -> Counter[Verdict]:
    try:
        return Counter([_show(finding) async for finding in examine(runtime)])
    finally:
        await runtime.close()


def _show(finding: Finding) -> Verdict:
    verdict = click.style(f"{finding.verdict:<4}", fg=_COLOURS[finding.verdict])
    click.echo(f"{verdict}  {printable(finding.topic)}: {printable(finding.detail)}")
    if finding.remedy:
        click.echo(f"      Remedy: {printable(finding.remedy)}")
    return finding.verdict
