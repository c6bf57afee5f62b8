"""Integration messages that failed, or that Maximo tracks."""

import time
from typing import TYPE_CHECKING

from permitwork.core.call import Call
from permitwork.core.results import Result, Table
from permitwork.core.working_sets import reading
from permitwork.systems.maximo.api.replies import unexpected

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_STRUCTURES = {"errors": "MXAPIMSGREPROC", "tracking": "MXAPIMSGTRACK"}
_GROUPS = ("ifacename", "status")
_DATES = ("changedate", "initialdatetime")
_SHOWN = (*_GROUPS, "extsysname", "queuename", "messageid", "meamsgid", "msgerror", "error", *_DATES)
_MOST_GROUPS = 30


async def messages(call: Call, maximo: "Maximo", view: str, where: str | None) -> Result:
    """The latest ones, as a working set like any other. Without a filter, counts by interface and status too."""
    structure = _STRUCTURES[view]
    shape = await maximo.shape(structure)
    select = [name for name in _SHOWN if name in shape.fields]
    if errors := shape.child_name("maxinterrormsg"):
        select.append(errors)
    request = {"osName": structure, "where": where, "select": select}
    request["orderBy"] = [f"-{name}" for name in _DATES if name in shape.fields][:1]
    result = await reading.open_query(call, maximo, structure, {"request": request, "asked_at": time.time()}, lean=True)
    groups = [name for name in _GROUPS if name in shape.fields]
    if groups and where is None and not (shape.site_field and maximo.policy.sites):
        counts = await maximo.client.get(f"os/{structure.lower()}", {"gbcols": f"{','.join(groups)},count.*"})
        if not isinstance(counts, list):
            raise unexpected("a list of groups")
        counts.sort(key=lambda group: -group["count"])
        columns = [*groups, "count"]
        result.tables.append(
            Table(columns, [[one.get(name) for name in columns] for one in counts[:_MOST_GROUPS]], "counts")
        )
    return result
