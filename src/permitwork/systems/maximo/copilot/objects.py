"""Which of Maximo's objects are configuration, and what changing them outdates here."""

import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure
from permitwork.core.metadata import fetched_since
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Change, Step
from permitwork.core.records.record import Record
from permitwork.core.records.shapes import ChildPath, Shape
from permitwork.systems.maximo.actions.finding import add_known, optional_structure_for
from permitwork.systems.maximo.copilot.pending import is_marked_for_deletion
from permitwork.systems.maximo.query.reader import Reader
from permitwork.systems.maximo.query.selection import Selection

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

# Whoever writes these can run code on the server, or choose what the API exposes.
POWERFUL_OBJECTS = frozenset(
    (
        "AUTOSCRIPT",
        "AUTOSCRIPTVARS",
        "SCRIPTLAUNCHPOINT",
        "LAUNCHPOINTVARS",
        "ACTION",
        "CRONTASKDEF",
        "SIGOPTION",
        "MAXINTOBJECT",
        "MAXINTOBJDETAIL",
    )
)
# A write only stages a change to these, for Configure Database.
STAGED_OBJECTS = frozenset(("MAXOBJECTCFG", "MAXATTRIBUTECFG", "MAXSYSINDEXES"))
CONFIGURATION_OBJECTS = (
    POWERFUL_OBJECTS
    | STAGED_OBJECTS
    | {"MAXOBJECT", "MAXATTRIBUTE", "MAXTABLE", "MAXTABLECFG", "MAXVIEWCFG", "MAXVIEWCOLUMNCFG", "MAXSYSKEYS"}
    | {"MAXDOMAIN", "SYNONYMDOMAIN", "ALNDOMAIN", "NUMERICDOMAIN", "NUMRANGEDOMAIN", "MAXTABLEDOMAIN"}
    | {"CROSSOVERDOMAIN", "MAXDOMVALCOND", "MAXRELATIONSHIP", "MAXLOOKUPMAP", "MAXMESSAGES", "MAXVARS", "AUTOKEY"}
    | {"MAXAPPS", "MAXPRESENTATION", "MAXMENU", "MAXLABELS", "CONDITION", "ESCALATION", "MCPTOOL"}
    | {"CRONTASKINSTANCE", "CRONTASKPARAM", "WFPROCESS", "WFNODE", "WFACTION"}
    | {"MAXEXTSYSTEM", "MAXIFACEIN", "MAXIFACEOUT", "MAXIFACEINVOKE", "MAXSERVICE", "OSLCROUTE"}
)

_CACHED = ("schema ", "related ", "list ", "domain ", "structures", "defined")
_MOST_RELEARNT = 10


class Written(NamedTuple):
    step: Step
    path: ChildPath
    change: Change
    object: str


def everything_written(review: Review) -> Iterator[Written]:
    """Goes by objects, since any structure can be given any of them as a child."""
    for step in review.steps:
        for path, change in step.walk():
            yield Written(step, path, change, review.shapes[step.subject].descend(path)[1].object.upper())


async def read_undeleted(reader: Reader, selection: Selection, refs: Collection[str]) -> dict[str, Record]:
    """Maximo keeps a deleted attribute, index or object, with a mark, until the database is configured."""
    if selection.shape.object not in STAGED_OBJECTS:
        return await reader.by_refs(selection, refs)
    add_known(selection, ["changed"])
    records = await reader.by_refs(selection, refs)
    return {ref: record for ref, record in records.items() if undeleted(selection.shape, [record])}


def undeleted(shape: Shape, records: Iterable[Record]) -> list[Record]:
    """Also takes the marked rows out of the children of those that are left."""
    kept = [record for record in records if not is_marked_for_deletion(shape.object, record)]
    for record in kept:
        for name in record.children.keys() & shape.children.keys():
            record.children[name] = undeleted(shape.children[name], record.children[name])
    return kept


async def after_writing(maximo: "Maximo", structure: str) -> None:
    """A new domain value, relationship or structure works at once."""
    with suppress(Failure):  # The write's reply must not be lost over this.
        if (await maximo.shape(structure)).object in CONFIGURATION_OBJECTS - STAGED_OBJECTS:
            await forget_metadata(maximo)


async def forget_metadata(maximo: "Maximo") -> None:
    for prefix in _CACHED:
        await maximo.cache.forget(prefix, time.time())


async def relearn(maximo: "Maximo", objects: Collection[str]) -> None:
    """Reads the first few again at once, so that search finds their new fields before the next sync."""
    await forget_metadata(maximo)
    with fetched_since(time.time()), suppress(Failure):
        for name in sorted(objects)[:_MOST_RELEARNT]:
            await maximo.dictionary.objects.facts(name)
            await optional_structure_for(maximo, name)
