"""What `permitwork doctor` says of the CMMS."""

from collections.abc import AsyncIterator

from permitwork.core.call import Call
from permitwork.core.diagnostics.findings import Finding, Verdict
from permitwork.core.local import local_user
from permitwork.core.runtime import Runtime
from permitwork.systems.cmms.tools.common import cmms_of


async def checks(runtime: Runtime) -> AsyncIterator[Finding]:
    call = Call(runtime, local_user())
    cmms = cmms_of(call)
    name, place = cmms.identity(call), cmms.database.place
    exists, user = await cmms.database.read(lambda plants: (plants.own.exists, plants.own.get("users", name)))
    if not exists:
        yield Finding(
            Verdict.NOTE, "cmms", f"the sample plant is served, from {place}", "`permitwork cmms init` makes yours"
        )
        return
    yield Finding(Verdict.OK, "cmms", f"your own plant is served, from {place}")
    if user:
        yield Finding(Verdict.OK, "cmms user", f"a local agent acts as {name}, a {user['role']}")
    else:
        remedy = "give --actor, or run `permitwork cmms add-user`"
        yield Finding(Verdict.WARN, "cmms user", f"{name} is not a user, so a local agent cannot write", remedy)
