import math
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import click

from permitwork.cli.deciding import asking
from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.cli.progress import ProgressLine
from permitwork.core.call import Call, Decision
from permitwork.core.errors import Failure, printable
from permitwork.core.local import local_user
from permitwork.core.plans.asking import WAITING, wait_while
from permitwork.core.plans.commit import plan_for
from permitwork.core.plans.desk import Desk, PlanView
from permitwork.core.plans.wording import describe, describe_outcome
from permitwork.core.runtime import Runtime, safe_failures
from permitwork.core.sheets.request import Answers, Reading
from permitwork.core.sheets.summary import Summary
from permitwork.core.sheets.table import sheets_of
from permitwork.core.working_sets import staging
from permitwork.store.rows import Plan, PlanState

_LINES_SHOWN_UNASKED = 100
_BAD_ROWS_LISTED = 1000
_SOME_ROWS_ARE_BAD = 3  # As an exit status.


@dataclass
class _Choices:
    bad_rows: Path | None
    dry_run: bool
    yes: bool


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A column's name and a value may both hold `=`. A field's name cannot."""
    pairs: dict[str, str] = {}
    for text in given:
        left, equals, right = text.rpartition("=") if option.name == "mapping" else text.partition("=")
        if not equals:
            raise click.BadParameter(f"write {option.metavar}")
        pairs[left] = f"{pairs[left]},{right}" if left in pairs and option.name == "mapping" else right
    return pairs


@click.command("import")
@click.argument("system")
@click.argument("table")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--map", "mapping", metavar="COLUMN=FIELD", multiple=True, callback=_pairs, help="No FIELD ignores it.")
@click.option("--set", "fixed", metavar="FIELD=VALUE", multiple=True, callback=_pairs, help="The same for every row.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Where the file does not settle it.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="Where the file does not settle it.")
@click.option("--encoding", help="Of a CSV file that is not UTF-8 and has no byte-order mark, such as windows-1252.")
@click.option("--sheet", help="Where several sheets fit.")
@click.option("--bad-rows", type=click.Path(dir_okay=False, path_type=Path), help="Save them here as CSV, to correct.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--yes", is_flag=True, help="Do not ask. Only for the CMMS and sandboxes.")
@with_settings
def command(
    invocation: Invocation,
    system: str,
    table: str,
    file: Path,
    mapping: dict[str, str | None],
    fixed: dict[str, str],
    bad_rows: Path | None,
    dry_run: bool,
    yes: bool,
    **answers: str | None,
) -> None:
    """Load a CSV or xlsx FILE into a TABLE or object structure, once you approve the changes.

    Exits with 3 if all went well but for some bad rows.
    """
    invocation.flags["MCP_APPROVAL"] = "console"  # Here there is no host whose own prompt could stand in.
    reading = Reading(map=mapping, set=fixed, answers=Answers.model_validate(answers, by_name=True))
    with invocation.runtime() as runtime, safe_failures("the import"), file.open("rb") as source:
        choices = _Choices(bad_rows, dry_run, yes)
        status = run_and_close(runtime, _import(runtime, system, table, source, reading, choices))
    sys.exit(status)


async def _import(
    runtime: Runtime, system: str, name: str, file: IO[bytes], reading: Reading, choices: _Choices
) -> int:
    from permitwork.core.sheets.exporting import new_file
    from permitwork.core.sheets.importing import Import

    call = Call(runtime, local_user())
    try:
        if runtime.settings.read_only and not choices.dry_run:
            raise Failure("read_only", "Permitwork is set to be read-only", "use --dry-run, or unset MCP_READ_ONLY")
        table = await sheets_of(call, system).table(call, name)
        if choices.yes and not table.may_load_unattended:
            remedy = "approve it at a terminal, or have the policy approve such loads by a rule"
            raise Failure("needs_person", "--yes works only for the CMMS and sandboxes", remedy)
        with new_file(choices.bad_rows) if choices.bad_rows else nullcontext() as bad_rows, ProgressLine() as progress:
            summary = await Import(call, table, reading, progress.show, bad_rows, _BAD_ROWS_LISTED).stage(file)
        click.echo("\n".join(map(printable, _lines_of(summary))))
        went_well = summary.ws_id is None or await _finish(call, summary.ws_id, summary, choices)
        return 1 if not went_well else _SOME_ROWS_ARE_BAD if summary.counts["bad"] else 0
    except Failure as failure:
        raise _in_flags(failure) from None


def _in_flags(failure: Failure) -> Failure:
    remedy = failure.remedy.replace("ask the person, then ", "").replace("dateOrder", "date-order")
    if failure.code == "needs_mapping":
        return Failure(failure.code, failure.problem, f"{remedy} (--map COLUMN=FIELD)")
    is_question = failure.code == "needs_answer"
    return Failure(failure.code, failure.problem, remedy.replace("answer ", "give --")) if is_question else failure


def _lines_of(summary: Summary) -> Iterator[str]:
    width = max(len(heading) for heading, _, _ in summary.mapping)
    for heading, fields, note in summary.mapping:
        yield f"{heading:{width}}  " + (f"-> {fields}{note and f' ({note})'}" if fields else note)
    yield ""
    yield ", ".join(f"{kind} {count:,}" for kind, count in summary.totals.items()).capitalize() + "."
    yield from (f"It also creates {subject}: {count:,}." for subject, count in summary.also_created.items())
    yield from (f"Note: {note}." for note in summary.notes)
    for title, remarks in summary.findings.items():
        yield from (f"{title.replace('_', ' ').capitalize()}: {remark}" for remark in remarks)
    yield from (f"Line {line}: {problem}" for line, problem in summary.bad_rows)
    if unlisted := summary.counts["bad"] - len(summary.bad_rows):
        yield f"And {unlisted:,} more bad rows. --bad-rows FILE saves them all."


async def _finish(call: Call, ws_id: str, summary: Summary, choices: _Choices) -> bool:
    """The working set goes, unless its plan is still open."""
    desk, plan = Desk(call.store), None
    try:
        if choices.dry_run or "guard_violations" in summary.findings:
            click.echo("Nothing is written.")
            return "guard_violations" not in summary.findings
        with ProgressLine() as progress:
            plan = await plan_for(call, ws_id, partial(progress.show, "Planning"))
        if plan.state is PlanState.AWAITING_APPROVAL:
            plan = await _decided(call, plan, choices.yes)
        with ProgressLine() as progress:
            watching = Call(call.runtime, call.caller, report_progress=partial(progress.show, "Writing"))
            await wait_while(watching, plan, (PlanState.APPROVED, PlanState.RUNNING), math.inf)
        view = await desk.view(plan.id)
        plan = view.plan
        click.echo(describe_outcome(view))
        if plan.state in WAITING:
            click.echo("It waits for a person in the console (`permitwork ui`). A running server then goes on with it.")
        return plan.state is PlanState.APPLIED
    finally:
        if plan is None or not plan.state.is_open:
            await staging.remove(call, ws_id)


async def _decided(call: Call, plan: Plan, yes: bool) -> Plan:
    desk = Desk(call.store)
    view = await desk.view(plan.id)
    if bar := view.findings.bars(call.caller, ()):
        click.echo(f"You cannot approve this: {bar}.")
        return plan
    if yes:
        return await desk.decide(plan.id, plan.digest, Decision(True), by=call.caller, how="--yes")
    if sys.stdin.isatty() and sys.stdout.isatty():
        with asking():
            decision = Decision(await _asked(desk, view))
    else:
        decision = Decision(False, "there was no terminal to ask at: use one, --yes where it works, or a policy rule")
    return await desk.decide(plan.id, plan.digest, decision, by=call.caller, how="terminal")


async def _asked(desk: Desk, view: PlanView) -> bool:
    plan = view.plan
    whole = describe(plan, view.steps)
    if view.parts == 1 and whole.count("\n") <= _LINES_SHOWN_UNASKED:
        click.echo(f"\n{whole}\n")
        return click.confirm("Commit this?")
    click.echo(f"\n{describe(plan, view.steps, brief=True)}\n")
    part = 0
    while (
        answer := click.prompt("Commit this? d shows the diff", type=click.Choice(["y", "n", "d"]), default="n")
    ) == "d":
        part = part % view.parts + 1
        click.echo_via_pager(describe(plan, (await desk.view(plan.id, part=part)).steps, part=part))
    return bool(answer == "y")
