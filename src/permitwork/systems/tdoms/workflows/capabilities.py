"""The list of what can be done and read, and each entry's inputs."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.results import Result, Table, given
from permitwork.core.search.index import WordIndex
from permitwork.systems.tdoms.catalogue.operations import operations
from permitwork.systems.tdoms.reads.option_sets import OPTION_SETS
from permitwork.systems.tdoms.workflows.registry import workflow_named, workflows

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_HITS = 10


class Entry(NamedTuple):
    name: str
    kind: str
    about: str
    needs: str
    family: str


@cache
def _entries() -> list[Entry]:
    entries = []
    for name, one in workflows().items():
        kind = "mutation" if one.writes else "read-only" if one.read else "unsupported"
        entries.append(
            Entry(name, kind, one.about, " ".join(n for n, i in one.inputs.items() if i.required), one.family)
        )
    for name, options in OPTION_SETS.items():
        needs = " ".join(key for key, one in options.inputs.items() if one.required)
        entries.append(Entry(name, "optionSet", options.about, needs, options.family))
    return entries


@cache
def _index() -> WordIndex:
    index = WordIndex()
    for entry in _entries():
        index.add([(entry.name.replace(".", " ").replace("-", " "), 1), (entry.about, 0.7)])
    return index


def listed(tdoms: "Tdoms", search: str | None, mode: str | None, support: str | None) -> Result:
    def is_wanted(entry: Entry) -> bool:
        writes = entry.kind == "mutation"
        if (writes and tdoms.settings.read_only) or not tdoms.policy.allows_structure(entry.family):
            return False
        is_supported = entry.kind != "unsupported"
        return support in (None, "supported" if is_supported else "unsupported") and mode in (
            None,
            "mutation" if writes else "read-only" if is_supported else None,
        )

    if search:
        hits = [_entries()[number] for number, _ in _index().search(search, len(_entries()))]
        rows = [hit[:4] for hit in filter(is_wanted, hits)][:_HITS]
        facts = {"shown": len(rows)} | given(hint=not rows and "try other words, or leave search out")
        return Result(facts, [Table(Entry._fields[:4], rows)])
    wanted = list(filter(is_wanted, _entries()))
    own = [entry.name for entry in wanted if entry.name in operations()]
    named = [entry[:3] for entry in wanted if entry.name not in operations() and entry.kind != "optionSet"]
    facts = given(
        optionSets=" ".join(entry.name for entry in wanted if entry.kind == "optionSet"),
        more=own and f"{len(own)} more workflows, one for each API operation: use search",
    )
    return Result(facts, [Table(Entry._fields[:3], named)])


def described(name: str) -> Result:
    """An option set's context, or a workflow's inputs."""
    if name in OPTION_SETS:
        about, variants = OPTION_SETS[name].about, {"": OPTION_SETS[name].inputs}
    else:
        workflow = workflow_named(name)
        about = workflow.about
        variants = {action: dict(one.inputs) for action, one in (workflow.variants or {"": workflow}).items()}
    rows = [
        (f"{action}: {key}" if action else key, one.takes, "yes" if one.required else "")
        for action, inputs in variants.items()
        for key, one in inputs.items()
    ]
    return Result({"name": name, "about": about}, [Table(("input", "takes", "required"), rows, "inputs")])
