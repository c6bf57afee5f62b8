"""What `permitwork doctor` says of an OpenPages. It only reads."""

import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.metadata import fetched_since

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.openpages.connector import OpenPages


async def checks(runtime: "Runtime") -> AsyncIterator[Finding]:
    openpages = cast("OpenPages", runtime.connector("openpages"))
    site = openpages.site
    with fetched_since(time.time()):
        entries = await openpages.catalogue.entries()
    yield Finding(Verdict.OK, "sign-in", f"{site.api_root} takes {site.mode} sign-in and offers {len(entries)} types")
    for entry in entries[:1]:
        await openpages.client.query(f"SELECT [Resource ID] FROM [{entry.name}]", 0, 1, ignore_case=False)
        yield Finding(Verdict.OK, "query", f"{entry.name} can be queried")
    if site.time_zone is None:
        detail = "dates are read in the zone that OpenPages sends, and written as noon in UTC"
        yield Finding(Verdict.NOTE, "time zone", detail, "set OPENPAGES_TIME_ZONE to the zone that your users see")
