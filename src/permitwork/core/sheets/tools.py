"""What every system's import and export tools share."""

import io
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import PurePath
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure, TooLarge, quoted
from permitwork.core.files.access import confined, opened_file
from permitwork.core.files.settings import FileSettings
from permitwork.core.results import File, Result, given
from permitwork.core.sheets import uploads
from permitwork.core.sheets.request import Reading
from permitwork.core.sheets.settings import SheetSettings
from permitwork.core.tools.definition import Toolset

if TYPE_CHECKING:
    from permitwork.core.sheets.table import Extract, Progress, Table

SHEETS = Toolset("sheets")

_UPLOAD = "have the person upload the file on the console's Upload page, which gives a path"


class ImportArguments(Reading):
    path: str | None = None
    csv: str | None = Field(None, description="Inline, if small")
    bad_rows: str | None = Field(None, description="CSV file to save them in")


async def import_file(call: Call, table: "Table", args: ImportArguments) -> Result:
    from permitwork.core.sheets.importing import Import

    if args.bad_rows and not args.bad_rows.lower().endswith(".csv"):
        raise Failure("bad_arguments", f"{quoted(args.bad_rows, 100)} is not a CSV file's name", "end it in .csv")
    files: list[File] = []
    with ExitStack() as open_files:
        source = await _source(call, args, open_files)
        async with _destination(call, args.bad_rows, "text/csv", files) as bad_rows:
            summary = await Import(call, table, args, _progress_of(call), bad_rows).stage(source)
    may_commit = summary.ws_id and "guard_violations" not in summary.findings
    result = summary.as_result(given(next=may_commit and "ws_commit"), call.settings.max_result_chars)
    result.files = files
    return result


async def export_file(call: Call, extract: "Extract", path: str) -> Result:
    from permitwork.core.sheets.exporting import export, writer_for

    writer, most_rows = writer_for(path), call.runtime.load(SheetSettings).max_rows
    files: list[File] = []
    async with _destination(call, path, writer.media_type, files) as file:
        assert file
        records = await export(extract, writer(file), most_rows, _progress_of(call))
    place = {"attached": files[0].name} if files else {"path": str(confined(call, path))}
    return Result({"records": records} | place, files=files)


async def _source(call: Call, args: ImportArguments, open_files: ExitStack) -> IO[bytes]:
    if args.csv and not args.path:
        return io.BytesIO(args.csv.encode(errors="replace"))
    if args.csv or not args.path:
        raise Failure("bad_arguments", "the rows need exactly one source", f"give path or csv, or {_UPLOAD}")
    if args.path.startswith(uploads.PREFIX):
        file = open_files.enter_context(TemporaryFile())  # noqa: SIM115
        await uploads.fetch(call.store, args.path, file)
        return file
    if call.grants.is_remote:
        raise Failure("path_not_allowed", "file paths work only on stdio", _UPLOAD)
    return open_files.enter_context(opened_file(call, args.path))


@asynccontextmanager
async def _destination(
    call: Call, path: str | None, media_type: str, attached: list[File]
) -> AsyncIterator[IO[bytes] | None]:
    """A file in the agent's folder or, where it has none here, one that travels in the protocol."""
    from permitwork.core.sheets.exporting import new_file

    settings = call.runtime.load(FileSettings)
    if path is None:
        yield None
    elif settings.folder and not call.grants.is_remote:
        with new_file(confined(call, path)) as file:
            yield file
    else:
        with TemporaryFile() as file:
            yield file
            if file.tell() > settings.max_attachment_bytes:
                raise TooLarge(settings.max_attachment_bytes)
            file.seek(0)
            attached.append(File(PurePath(path).name, media_type, file.read()))


def _progress_of(call: Call) -> "Progress":
    """The protocol's progress only grows, so each stage goes on where the last one ended."""
    done_in: dict[str, int] = {}

    async def report(stage: str, done: int, total: int | None) -> None:
        done_in[stage] = done
        if call.report_progress:
            so_far = sum(done_in.values())
            await call.report_progress(so_far, so_far + (done if total is None else max(total - done, 0)))

    return report
