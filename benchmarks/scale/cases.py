"""What a row in the tables of cases is, and the inputs that several tables share."""

import csv
import inspect
import io
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from benchmarks.scale.data import dice, words
from permitwork.core.features import CORE_TOOLS
from permitwork.core.system import installed_systems
from permitwork.core.tools.definition import Effect
from tests.support.agent import WORK_ORDERS

RECORDS = 100  # In a usual job on many records.

# What a job grows with.
DATA = "the data behind it"
ROWS = "its records"
FILE = "file size"
PLANS = "plans"
AUDIT = "audit entries"

TOOLS = (*CORE_TOOLS, *(one for system in installed_systems() for one in system.tools))
_READS = {one.name for one in TOOLS if one.effect is Effect.READ} - {"ws_remove"}


@dataclass
class Case:
    kind: str
    name: str
    grows_with: str
    prepare: Callable[..., Awaitable[Callable[[], Awaitable]]]
    """Takes the site, and gives the job to time. The job fails unless it succeeded."""
    transports: tuple[str, ...] = ("stdio", "http")
    may_repeat: bool = False

    @property
    def covers(self):
        """The listed name. What follows a comma tells two cases of it apart."""
        return self.kind, self.name.partition(",")[0]


async def value_of(site, value):
    """In a table, a function of the site stands for what it gives."""
    if isinstance(value, dict):
        return {name: await value_of(site, one) for name, one in value.items()}
    value = value(site) if callable(value) else value
    return await value if inspect.isawaitable(value) else value


def tool(name, grows_with=DATA, /, **arguments):
    async def prepare(site):
        given, listed_name = await value_of(site, arguments), name.partition(",")[0]
        if listed_name not in site.tools:  # A site's own tools are found after the start.
            await site.list_tools()
        listed = site.tools[listed_name]
        if "connection" in listed.input_schema["properties"]:
            given.setdefault("connection", "default")

        async def job():
            site.kept[listed_name] = await site.call(listed_name, **given)

        return job

    return Case(
        "tool", name, grows_with, prepare, may_repeat=name.partition(",")[0] in _READS and "path" not in arguments
    )


def once(make):
    async def shared(site):
        if make not in site.kept:
            site.kept[make] = await make(site)
        return site.kept[make]

    return shared


def times(usual):
    return lambda site: usual * site.scale


def ids_of(site, status="APPR"):
    """As many work orders as the job has records."""
    statement = (
        "select workorderid from workorder where status = ? and istask = 0 and haschildren = 0 order by 1 limit ?"
    )
    ids = site.sql("maximo", statement, status, RECORDS * site.scale)
    assert len(ids) == RECORDS * site.scale, f"too few work orders are {status}"
    return ids


def filter_of(site, status="APPR"):
    return (
        f"status = '{status}' and istask = false and haschildren = false and workorderid <= {max(ids_of(site, status))}"
    )


async def queried(site, status="APPR"):
    found = await site.agent.query(filter_of(site, status), connection="default")
    assert found["total"] == RECORDS * site.scale, found.text
    return found["wsId"]


def updates(site):
    return [{"restId": f"id:{one}", "fields": {"description": words(5)}} for one in ids_of(site)]


async def staged(site):
    """A different change on each record."""
    return (await site.call("ws_multi_update", wsId=await queried(site), updates=updates(site)))["wsId"]


@once
async def committed(site):
    return (await site.call("ws_commit", wsId=await staged(site)))["planId"]


async def one_record(site):
    query = await site.agent.query("wonum = '1001' and siteid = 'BEDFORD'", osName=WORK_ORDERS, connection="default")
    return query["wsId"]


async def small_waiting_plan(site):
    ws_id = await one_record(site)
    await site.call("ws_update_field", wsId=ws_id, restId="#1", field="description", value=f"Plan {dice.random()}")
    return await site.waiting_plan(ws_id)


async def new_waiting_plan(site):
    return await site.waiting_plan(await staged(site))


large_waiting_plan = once(new_waiting_plan)


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def history_csv(site, usual=RECORDS):
    def row():
        finished = f"20{dice.randint(15, 25)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02} 09:30"
        return f"AST-{dice.randint(1, 500):04}", words(5), finished, f"${dice.uniform(10, 9000):,.2f}"

    return as_csv(("Equipment ID", "Description", "Actual finish", "Cost"), *(row() for _ in range(usual * site.scale)))
