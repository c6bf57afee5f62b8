"""Makes many mixed calls on one server while its clock runs ahead, and follows its memory and its store."""

import asyncio
import sqlite3
import statistics
from collections import Counter
from contextlib import closing
from typing import NamedTuple

import click

from benchmarks.measuring import megabytes, table
from benchmarks.scale import data
from benchmarks.scale.data import dice, words
from benchmarks.scale.site import running_site, sandboxes
from tests.support.agent import WORK_ORDERS

SAMPLES = 40
DAYS_A_SAMPLE = 8  # In all, less than the audit trail's retention.
_HOUSEKEEPING_SECONDS = 1.5
_MOST_GROWTH = 1.05  # Of the last quarter over the third.


class Sample(NamedTuple):
    calls: int
    day: int
    cpu_ms_a_call: float
    memory: float
    store: float
    audit: float
    files: float

    @property
    def cells(self):
        return f"{self.calls:,}", self.day, *(f"{figure:.1f}" for figure in self[2:])


_HEADINGS = ("Calls", "Day", "CPU ms a call", "Memory MB", "Store MB, audit aside", "Audit MB", "Store's files MB")


async def _some_work(site):
    where = f"status = 'APPR' and istask = false and workorderid > {dice.randrange(data.WORK_ORDERS - 400)}"
    return (await site.call("os_query_builder", osName=WORK_ORDERS, where=where, pageSize=dice.randint(5, 10)))["wsId"]


async def _browse(site):
    ws_id = await _some_work(site)
    await site.call("ws_load", wsId=ws_id, next=True)
    await site.call("ws_get_records", wsId=ws_id)


async def _stage_and_abandon(site):
    ws_id = await _some_work(site)
    await site.call("ws_update_field", wsId=ws_id, restId="#1-3", field="description", value=words(8))
    await site.call("ws_preview_changes", wsId=ws_id)
    return ws_id


async def _discard(site):
    await site.call("ws_discard", wsId=await _stage_and_abandon(site))


async def _commit(site):
    await site.call("ws_commit", wsId=await _stage_and_abandon(site))


async def _leave_undecided(site):
    await site.waiting_plan(await _stage_and_abandon(site))


async def _err(site):
    await site.agent.fail("os_query_builder", osName=WORK_ORDERS, where=f"field{dice.random()} = 1")


async def _use_cmms(site):
    asset = f"AST-{dice.randint(1, 2000):04}"
    await site.call("list_work_orders", asset_id=asset)
    await site.call("get_asset", asset_id=asset)
    if dice.random() < 0.2:
        await site.call("cmms_save", table="assets", id=asset, fields={"name": words(8)})


async def _use_others(site):
    statement = f"SELECT [Name] FROM [Issue] WHERE [Name] LIKE 'ISS-0{dice.randrange(300):03}%'"
    await site.call("wxo_op_execute_query", localized_sql=statement)
    await site.call("tdoms_read_task_objects", applicationCode="SALES", taskNumber=f"ST{dice.randint(41, 60):04}")


MIX = {
    _browse: 40,
    _discard: 10,
    _stage_and_abandon: 3,
    _commit: 6,
    _leave_undecided: 1,
    _err: 5,
    _use_cmms: 20,
    _use_others: 15,
}


def _jobs():
    """In random order, but each hundred holds the same mix, so that chance does not look like growth."""
    while True:
        yield from dice.sample([*MIX], sum(MIX.values()), counts=MIX.values())


def _table_megabytes(file):
    """With their indexes."""
    statement = "select tbl_name, sum(pgsize) from dbstat join sqlite_master using (name) group by 1"
    with closing(sqlite3.connect(file)) as connection:
        return Counter({name: size / 2**20 for name, size in connection.execute(statement)})


def _growth(samples, measure):
    quarter = len(samples) // 4
    figures = [getattr(sample, measure) for sample in samples]
    return statistics.mean(figures[-quarter:]) / statistics.mean(figures[-2 * quarter : -quarter])


async def _sample(site, jobs, calls_wanted, day):
    """Taken after a day's calls, when the store holds most."""
    calls, cpu = site.agent.calls, site.cpu_seconds
    while site.agent.calls < calls_wanted:
        await next(jobs)(site)
    cpu_ms = (site.cpu_seconds - cpu) * 1000 / max(1, site.agent.calls - calls)
    tables = _table_megabytes(site.folder / "data" / "permitwork.db")
    files = sum(file.stat().st_size for file in site.folder.glob("data/permitwork.db*")) / 2**20
    audit = tables.pop("audit_entries")
    return Sample(site.agent.calls, day, cpu_ms, megabytes(site.pid), tables.total(), audit, files), tables


async def run(scratch, calls, transport):
    """Prints every sample. Gives the text for the manual, and what went wrong."""
    await data.fill(scratch, 1)
    samples, jobs = [], _jobs()
    click.echo(table(_HEADINGS, []))
    with sandboxes(scratch) as reach:
        async with running_site(scratch, transport, reach) as site:
            for number in range(SAMPLES):
                sample, tables = await _sample(site, jobs, calls * (number + 1) // SAMPLES, number * DAYS_A_SAMPLE + 1)
                samples.append(sample)
                click.echo(table(sample.cells, []).splitlines()[0])
                await site.move_clock(DAYS_A_SAMPLE * 24)
                await asyncio.sleep(_HOUSEKEEPING_SECONDS)
    click.echo("\n" + table(("Table", "MB"), [(name, f"{size:.2f}") for name, size in tables.most_common(6)]))
    growth = {measure: _growth(samples, measure) for measure in ("memory", "store")}
    summary = (
        f"{samples[-1].calls:,} calls over {transport}. From the third quarter of the run to the last, memory changed "
        f"by {growth['memory'] - 1:+.1%} and the store, the audit trail aside, by {growth['store'] - 1:+.1%}."
    )
    shown = [samples[0], *samples[SAMPLES // 4 - 1 :: SAMPLES // 4]]
    problems = [f"the {measure} is still growing" for measure, factor in growth.items() if factor > _MOST_GROWTH]
    return f"{summary}\n\n{table(_HEADINGS, [sample.cells for sample in shown])}", problems
