"""What `permitwork doctor` says of a TD/OMS. It only reads."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, cast

from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.errors import Failure

if TYPE_CHECKING:
    from permitwork.core.runtime import Runtime
    from permitwork.systems.tdoms.connector import Tdoms


async def checks(runtime: "Runtime") -> AsyncIterator[Finding]:
    from permitwork.systems.tdoms.reads.option_sets import TABLES

    tdoms = cast("Tdoms", runtime.connector("tdoms"))
    try:
        applications = await tdoms.applications()
    except Failure as failure:
        yield Finding.of("sign-in", failure)
        return
    yield Finding(Verdict.OK, "sign-in", f"{tdoms.user} can use {', '.join(applications) or 'no application'}")
    for name in dict.fromkeys(listing.table for listing in TABLES.values()):
        try:
            await tdoms.database.page(name, {}, size=1)
        except Failure as failure:
            yield Finding.of(f"table {name}", failure, Verdict.WARN)
