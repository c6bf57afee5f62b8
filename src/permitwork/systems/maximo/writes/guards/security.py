"""No agent writes users, groups, grants or credentials, in any mode or through any structure."""

from typing import TYPE_CHECKING

from permitwork.core.plans.review import Review
from permitwork.systems.maximo.actions.scripts import CallScript
from permitwork.systems.maximo.copilot.objects import POWERFUL_OBJECTS, Written, everything_written
from permitwork.systems.maximo.metadata.stock import PROTECTED_OBJECTS

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_NEVER_WRITTEN = PROTECTED_OBJECTS - POWERFUL_OBJECTS
_NAMING_A_TABLE = ("extendsobject", "entityname")


async def security_objects(maximo: "Maximo", review: Review) -> None:
    for written in everything_written(review):
        step, change = written.step, written.change
        if written.object in _NEVER_WRITTEN:
            review.block(f"{written.object} controls access, so agents cannot write it", step)
        elif written.object == "MAXAPPS" and change.op == "delete":
            review.block("deleting an application deletes its APPLICATIONAUTH rows, which agents cannot write", step)
        elif alias := _alias_made(written):
            review.block(f"an object over {alias} would let agents write it under another name", step)
        elif step.action == CallScript.name and step.slot.startswith("MCPUTILS."):
            review.block("a copilot utility is called only through its own tool, which has its gates", step)


def _alias_made(written: Written) -> str | None:
    fields = written.change.fields if written.object == "MAXOBJECTCFG" else {}
    tables = (str(fields[name].after).upper() for name in _NAMING_A_TABLE if name in fields)
    return next((table for table in tables if table in _NEVER_WRITTEN), None)
