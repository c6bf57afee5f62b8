"""What uses an object, from TD/OMS's impact analysis."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from permitwork.systems.tdoms.api.database import Row

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

USED_BY = "used by"
_SHOWN = ("objectCode", "objectType", "objectLibrary", "applicationCode", "environmentCode", "objectDescription")


async def related_objects(tdoms: "Tdoms", of: Row, report: str | None = None) -> list[Row]:
    """Each with the heading that it stands under in the tree, such as `used by`."""
    names = {name: of[name] for name in ("objectCode", "objectType", "objectLibrary")}
    tree = await tdoms.client.read(
        "impact.analyse", names | {"memberCode": of.get("memberCode") or "*NONE", "report": report}
    )
    root = tree.get("reportResult", tree)  # The vendor's examples have this wrapper, and its schema has not.
    return [row for branch in root.get("children") or () for row in _objects(branch, _heading(branch))]


def _heading(branch: Row) -> str:
    return "" if branch.get("objectCode") else str(branch.get("name", "")).strip("<-> ")


def _objects(node: Row, relation: str) -> Iterator[Row]:
    if node.get("objectCode"):
        yield {name: node[name] for name in _SHOWN if name in node} | {"relation": relation}
    for child in node.get("children") or ():
        yield from _objects(child, relation)
