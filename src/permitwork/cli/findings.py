"""Prints the findings of a check."""

import click

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import printable

_COLOURS = {Verdict.OK: "green", Verdict.NOTE: "blue", Verdict.WARN: "yellow", Verdict.FAIL: "red"}


def show_finding(finding: Finding) -> Verdict:
    verdict = click.style(f"{finding.verdict:<4}", fg=_COLOURS[finding.verdict])
    click.echo(f"{verdict}  {printable(finding.topic)}: {printable(finding.detail)}")
    if finding.remedy:
        click.echo(f"      Remedy: {printable(finding.remedy)}")
    return finding.verdict
