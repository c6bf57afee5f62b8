import asyncio
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO, TypeVar, get_args

import click

from permitwork.cli.invocation import Invocation
from permitwork.cli.options import with_settings
from permitwork.core.audit.exporting import write_csv, write_json_lines
from permitwork.core.audit.reading import described
from permitwork.core.audit.retention import archive_old_months, open_archive, whole_trail
from permitwork.core.audit.settings import AuditSettings
from permitwork.core.audit.trail import Operation
from permitwork.core.audit.verifying import verify
from permitwork.core.errors import printable
from permitwork.core.records.values import moment
from permitwork.store.rows import AuditEntry, AuditSearch

if TYPE_CHECKING:
    from permitwork.store.audit_archive import Archive

T = TypeVar("T")

_WRITERS = {"jsonl": write_json_lines, "csv": write_csv}
_RECENT = 50


def _first_millisecond(text: str) -> int:
    return int(moment(text, UTC).timestamp() * 1000)


def _last_millisecond(text: str) -> int:
    span = timedelta(days=1) if len(text) <= len("2025-03-31") else timedelta(seconds=1)
    return _first_millisecond(text) + int(span.total_seconds() * 1000) - 1


def _head_hash(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise ValueError("a head hash is 64 hexadecimal digits")
    return text.lower()


def _filters(function: Callable[..., None]) -> Callable[..., None]:
    """Each option is a field of AuditSearch."""
    options = (
        click.option("--from", "from_ms", type=_first_millisecond, metavar="TIME", help="ISO date or time, in UTC."),
        click.option("--to", "to_ms", type=_last_millisecond, metavar="TIME", help="Inclusive."),
        click.option("--plan", "plan_id", metavar="PLAN_ID"),
        click.option("--working-set", "ws_id", metavar="WS_ID"),
        click.option("--caller"),
        click.option("--system"),
        click.option("--subject", help="Such as an object structure."),
        click.option("--operation", type=click.Choice(get_args(Operation))),
        click.option("--text", help="Found in the record, the diff or the approver."),
    )
    for option in reversed(options):
        function = option(function)
    return function


@click.group("audit", invoke_without_command=True)
@_filters
@click.option("--limit", type=click.IntRange(min=1), default=_RECENT, show_default=True)
@with_settings
def command(invocation: Invocation, limit: int, **filters: Any) -> None:
    """List the newest audit entries, or export, verify or archive the trail."""
    if click.get_current_context().invoked_subcommand:
        if any(value is not None for value in filters.values()):
            raise click.UsageError("filters go after export, and do not apply to verify or archive")
        return
    newest = _read(invocation, filters, lambda entries: list(islice(entries, limit + 1)), newest_first=True)
    if len(newest) > limit:
        click.echo("Older entries are left out: raise --limit, or export them.")
    for entry in reversed(newest[:limit]):
        click.echo(printable("  ".join(filter(None, (str(entry.seq), *described(entry), f"for {entry.caller}")))))
    if not newest:
        click.echo("No audit entries.")


@command.command("export")
@_filters
@click.option("--format", "form", type=click.Choice(list(_WRITERS)), default="jsonl", show_default=True)
@click.option("--output", type=click.File("x", encoding="utf-8"), default="-", help="A new file.")
@with_settings
def export(invocation: Invocation, form: str, output: TextIO, **filters: Any) -> None:
    """Write entries, oldest first, archived ones too."""
    _read(invocation, filters, lambda entries: _WRITERS[form](entries, output))


@command.command("verify")
@click.option("--head", type=_head_hash, metavar="HASH", help="From an earlier run: it must still be in the chain.")
@with_settings
def verify_trail(invocation: Invocation, head: str | None) -> None:
    """Check that no entry was edited, removed or reordered, and print the head hash."""
    archive = _archive(invocation)
    verified = asyncio.run(invocation.store().read(lambda tx: verify(tx, archive, head)))
    if not verified.entries:
        click.echo("The audit trail is empty.")
        return
    kept = f" The given head is entry {verified.kept_head_at}." if head else ""
    click.echo(f"The audit trail is intact: {verified.entries} entries.{kept}\nHead: {verified.head}")


@command.command("archive")
@with_settings
def archive_now(invocation: Invocation) -> None:
    """Move months past the retention period to monthly files now. A running server does this by itself."""
    months, archive = invocation.sources().load(AuditSettings).retention_months, _archive(invocation)
    moved = asyncio.run(archive_old_months(invocation.store(), archive, months, datetime.now(UTC)))
    click.echo(f"Moved {moved} entries to {archive.folder}.")


def _archive(invocation: Invocation) -> "Archive":
    return open_archive(invocation.sources().load(AuditSettings), invocation.settings())


def _read(
    invocation: Invocation,
    filters: dict[str, Any],
    use: Callable[[Iterator[AuditEntry]], T],
    *,
    newest_first: bool = False,
) -> T:
    archive, search = _archive(invocation), AuditSearch(**filters)
    return asyncio.run(
        invocation.store().read(lambda tx: use(whole_trail(tx, archive, search, newest_first=newest_first)))
    )
