"""Goes just past each limit and far past it, with the server under a cap on memory."""

import asyncio
import base64
import threading
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import httpx2

from benchmarks.measuring import megabytes, table
from benchmarks.scale import data
from benchmarks.scale.site import running_site
from permitwork.cli.sandboxes import openpages
from permitwork.sandbox.maximo import Fault, MaximoSandbox
from tests.support.agent import WORK_ORDERS
from tests.support.sheets import workbook

MEMORY_CAP_MB = 768
MB = 2**20
_MOST_SECONDS = 120
_HUNG_UP = "(the server hung up while the client was sending)"
_HEADINGS = ("Limit", "Given as", "Size", "Wall ms", "CPU ms", "Peak MB", "Answer")


class Limit(NamedTuple):
    name: str
    form: str
    sizes: tuple[int, int]
    """Just past the limit, and far past it."""
    prepare: Callable
    """Takes the site and a size, and gives the job to time. The job gives the server's answer."""
    says: str
    transport: str = "stdio"


def refused(tool, arguments):
    async def prepare(site, size):
        given = arguments(site, size)
        if "wsId" in given:
            given["wsId"] = (await site.agent.query(given["wsId"]))["wsId"]

        async def job():
            return (await site.agent.fail(tool, **given)).text

        return job

    return prepare


def queried(where):
    return refused("os_query_builder", lambda _, size: {"osName": WORK_ORDERS, "where": where(size)})


def imported(write, name):
    def arguments(site, size):
        write(site.files / name, size)
        return {"table": "work_orders", "path": name}

    return refused("cmms_import", arguments)


def long_filter(size):
    return ("wonum = '1' or " * (size // 15 - 1) + "wonum = '1'").ljust(size)


def nested(size, condition="wonum = '1'"):
    return "not(" * size + condition + ")" * size


def many_updates(_, size):
    return {"wsId": None, "updates": [{"restId": str(one), "fields": {"wopriority": 1}} for one in range(size)]}


def attached_inline(_, size):
    return {"wsId": None, "restId": "#1", "fileName": "a.bin", "contentBase64": base64.b64encode(bytes(size)).decode()}


def sparse_file(path, size):
    with path.open("wb") as file:
        file.write(b"title\n")
        file.truncate(size)


def attached_file(site, size):
    sparse_file(site.files / "large.bin", size)
    return {"wsId": None, "restId": "#1", "path": "large.bin"}


def packed_workbook(path, size):
    workbook(path.with_name("small.xlsx"), ["title"], ["A leak"])
    with (
        zipfile.ZipFile(path.with_name("small.xlsx")) as small,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as large,
    ):
        for name in small.namelist():
            with large.open(name, "w", force_zip64=True) as part:
                part.write(small.read(name))
                part.writelines(b" " * MB for _ in range(size // MB + 1) if name.endswith("sheet1.xml"))


def many_rows(path, size):
    path.write_text("title\n" + "A leak\n" * size)


async def long_result(site, size):
    async def job():
        answer = await site.agent.query(select="wonum,description,changedate,reportdate,lead", pageSize=size)
        assert len(answer.text) <= 24_000, f"the result has {len(answer.text):,} characters"
        assert answer["shown"] < size, "the result was not cut"
        return answer.text.partition("\n")[0]

    return job


async def long_download(site, size):
    ws_id = (await site.agent.query("workorderid = 1"))["wsId"]
    site.kept["maximo"].sql("update sandbox_file set content = zeroblob(?)", [size])

    async def job():
        return (await site.agent.fail("ws_get_attachment", wsId=ws_id, restId="#1", attachmentRef="procedure.pdf")).text

    return job


def long_request(declared):
    async def prepare(site, size):
        async def body():
            for start in range(0, size, MB):
                yield b" " * min(MB, size - start)

        async def job():
            headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
            length = {"content-length": str(size)} if declared else {}
            try:
                response = await site.http.post(f"{site.url}/mcp", content=body(), headers=headers | length)
            except httpx2.NetworkError:
                assert size > 80 * MB, "the server hung up before the client could read its refusal"
                return _HUNG_UP
            assert response.status_code == 413, response.status_code
            return response.text

        return job

    return prepare


async def many_at_once(site, size):
    """These are not refused: they wait their turn."""
    places, overflowed = threading.Semaphore(8), threading.Event()

    def occupy(_):
        if not places.acquire(blocking=False):
            return overflowed.set()
        time.sleep(0.05)
        return places.release()

    async def job():
        await asyncio.gather(*(site.agent.query(f"workorderid = {number + 1}") for number in range(size)))
        assert not overflowed.is_set(), "Maximo had over 8 requests at once"
        return "all answered, at most 8 at a time"

    site.kept["maximo"].inject(Fault("callback", times=None, callback=occupy))
    return job


async def idle_working_set(site, hours):
    ws_id = (await site.agent.query())["wsId"]
    await site.move_clock(hours)
    await asyncio.sleep(2)

    async def job():
        return (await site.agent.fail("ws_load", wsId=ws_id)).text

    return job


STAGED, SCANNED = "10,000 records staged", "100,000 rows scanned"
LENGTH, DEPTH = "A filter of 100,000 characters", "A filter of 32 levels"
ATTACHMENT, SHEET, REQUEST = "An attachment of 25 MB", "A spreadsheet of 100 MB", "An HTTP request of 40 MB"
_COPIES = 125
_LAST_ID = data.WORK_ORDERS * _COPIES
LIMITS = [
    Limit("A result of 24,000 characters", "rows of a page", (300, _LAST_ID), long_result, '"more"'),
    Limit(STAGED, "updates", (10_001, 200_000), refused("ws_multi_update", many_updates), "10,000"),
    Limit(
        STAGED,
        "rows of a query",
        (10_001, _LAST_ID),
        refused("ws_batch_update", lambda _, size: {"wsId": f"workorderid <= {size}", "fields": {"wopriority": 1}}),
        "10,000",
    ),
    Limit(
        SCANNED,
        "rows to narrow",
        (100_001, _LAST_ID),
        queried(lambda size: f"workorderid <= {size} and not description like '%a_b%'"),
        "100,000",
    ),
    Limit(LENGTH, "Maximo filter", (100_001, 30_000_000), queried(long_filter), "100,000"),
    Limit(
        LENGTH,
        "OpenPages query",
        (100_001, 30_000_000),
        refused("wxo_op_execute_query", lambda _, size: {"localized_sql": long_filter(size)}),
        "100,000",
    ),
    Limit(DEPTH, "Maximo filter", (33, 19_000), queried(nested), "32"),
    Limit(
        DEPTH,
        "OpenPages query",
        (40, 19_000),
        refused(
            "wxo_op_execute_query",
            lambda _, size: {"localized_sql": "SELECT [Name] FROM [Risk] WHERE " + nested(size, "[Name] = 'a'")},
        ),
        "32",
    ),
    Limit(ATTACHMENT, "bytes in the call", (25_000_001, 75 * MB), refused("ws_add_attachment", attached_inline), "25"),
    Limit(ATTACHMENT, "bytes in a file", (25_000_001, 5000 * MB), refused("ws_add_attachment", attached_file), "25"),
    Limit(ATTACHMENT, "bytes from Maximo", (25_000_001, 800 * MB), long_download, "25"),
    Limit(SHEET, "bytes of CSV", (100_000_001, 5000 * MB), imported(sparse_file, "large.csv"), "100"),
    Limit(SHEET, "bytes of xlsx, unpacked", (100_000_001, 1000 * MB), imported(packed_workbook, "large.xlsx"), "100"),
    Limit(
        "A spreadsheet of 1,000,000 rows",
        "rows of CSV",
        (1_000_001, 14_000_000),
        imported(many_rows, "long.csv"),
        "1,000,000",
    ),
    Limit(REQUEST, "bytes, declared", (40 * MB + 1, 1000 * MB), long_request(declared=True), "40 MB", "http"),
    Limit(REQUEST, "bytes, in chunks", (40 * MB + 1, 1000 * MB), long_request(declared=False), "40 MB", "http"),
    Limit("8 simultaneous requests", "calls at once", (9, 300), many_at_once, "8"),
    Limit("A day for an idle working set", "hours idle", (25, 1000), idle_working_set, "expire"),
]


class Row(NamedTuple):
    limit: Limit
    size: int
    wall: float
    cpu: float
    peak: float
    answer: str

    @property
    def cells(self):
        figures = (f"{figure:,.0f}" for figure in (self.size, self.wall * 1000, self.cpu * 1000, self.peak))
        return self.limit.name, self.limit.form, *figures, self.answer[:200]


async def _exceed(site, limit, size):
    await site.agent.query()
    job = await limit.prepare(site, size)
    Path(f"/proc/{site.pid}/clear_refs").write_text("5")  # noqa: ASYNC240 - Resets the peak.
    started, cpu = time.perf_counter(), site.cpu_seconds
    answer = await asyncio.wait_for(job(), _MOST_SECONDS)
    row = Row(limit, size, time.perf_counter() - started, site.cpu_seconds - cpu, megabytes(site.pid, "VmHWM"), answer)
    click.echo(table(row.cells, []).splitlines()[0])
    assert (await site.agent.query("workorderid = 1"))["total"] == 1, "the server no longer answers"
    assert limit.says in answer or answer == _HUNG_UP, f"the answer does not name the limit: {answer}"
    return row


async def run(scratch, patterns):
    """Prints every row. Gives the text for the manual, and what went wrong."""
    chosen = [one for one in LIMITS if not patterns or any(text in f"{one.name} {one.form}" for text in patterns)]
    if not chosen:
        raise click.UsageError("No limit has such a name.")
    rows, problems = [], []
    click.echo(table(_HEADINGS, []))
    with MaximoSandbox() as maximo, openpages() as reach:
        data.repeat_rows(maximo, "workorder", _COPIES, wonum="wonum || '-' || copy.number")
        settings = reach | {"MAXIMO_URL": maximo.url, "MAXIMO_API_KEY": maximo.api_key}
        settings["MEMORY_CAP_MB"] = str(MEMORY_CAP_MB)
        for limit in chosen:
            async with running_site(scratch, limit.transport, settings) as site:
                site.kept["maximo"] = maximo
                for size in limit.sizes:
                    try:
                        rows.append(await _exceed(site, limit, size))
                    except Exception as error:
                        problems.append(f"{limit.name}, {size:,} {limit.form}: {error!r:.400}")
                    maximo.clear_faults()
    worst = {row.limit.name: row for row in sorted(rows, key=lambda row: row.cpu)}
    shown = [worst[name].cells[:-1] for name in dict.fromkeys(row.limit.name for row in rows)]
    summary = (
        f"{len(rows)} trials under a cap of {MEMORY_CAP_MB} MB, with a peak of {max(row.peak for row in rows):.0f} MB. "
        "For each limit, the trial that took most CPU time:"
    )
    return f"{summary}\n\n{table(_HEADINGS[:-1], shown)}", problems
