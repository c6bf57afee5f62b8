"""Edits of source. Lines that do not change keep their bytes; new ones get the file's encoding and line end."""

import base64
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.steps import FieldChange, Step
from permitwork.core.records.values import Kind
from permitwork.core.results import given
from permitwork.systems.tdoms.actions.action import Order
from permitwork.systems.tdoms.catalogue.inputs import Values, bad_input
from permitwork.systems.tdoms.reads.reading import Found
from permitwork.systems.tdoms.reads.source import LARGEST, Source, digest, locate, read_source, split_lines
from permitwork.systems.tdoms.records import name_of, ref_of
from permitwork.systems.tdoms.workflows.steps import step_for

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms


class Pair(NamedTuple):
    """A line before and after. One side is None where a line is added or removed."""

    place: str
    old: str | None  # With its line end.
    new: str | None


def aligned(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    from rapidfuzz.distance import Levenshtein

    for block in Levenshtein.opcodes(list(map(_bare, old)), list(new)):
        before, after = old[block.src_start : block.src_end], new[block.dest_start : block.dest_end]
        for index, (was, will_be) in enumerate(zip_longest(before, after), 1):
            place = f"line {block.src_start + index}" if was is not None else f"line {block.src_end}+{index}"
            yield Pair(place, was, will_be)


def _bare(line: str) -> str:
    return line.rstrip("\r\n")


def changes(pairs: Sequence[Pair]) -> Iterator[Pair]:
    for place, old, new in pairs:
        if old is None or _bare(old) != new:
            yield Pair(place, old and _bare(old), new)


def rebuilt(old: Sequence[str], pairs: Sequence[Pair]) -> str:
    ends = Counter(line[len(_bare(line)) :] for line in old if line != _bare(line))
    usual = ends.most_common(1)[0][0] if ends else "\r\n"
    lines = [new + ((was and was[len(_bare(was)) :]) or usual) for _, was, new in pairs if new is not None]
    if lines and old and old[-1] == _bare(old[-1]) and _bare(lines[-1]):
        lines[-1] = _bare(lines[-1])  # The file had no final line end.
    return "".join(lines)


def edited(lines: Sequence[str], values: Values) -> list[str]:
    if ("source" in values) == bool(values.get("edits")):
        raise bad_input("it takes either edits or source", "give one of them")
    text = values.get("source", "".join(f"{_bare(line)}\n" for line in lines))
    for edit in values.get("edits", ()):
        old = edit["old"].replace("\r\n", "\n")
        if (count := text.count(old)) != 1:
            remedy = "include more of the lines around it" if count else "copy it exactly from the option set source"
            raise bad_input(f"the source holds {quoted(old, 80)} {count} times, not once", remedy)
        text = text.replace(old, edit.get("new", ""))
    return list(map(_bare, split_lines(text)))


def _encoded(source: Source, text: str) -> bytes:
    try:
        return text.encode(source.encoding or "ascii")
    except UnicodeEncodeError as error:
        character = quoted(text[error.start])
        if source.encoding:
            raise bad_input(f"this source is in {source.encoding}, which has no {character}", "leave it out") from None
        problem = f"this member holds only ASCII, so it does not show how TD/OMS would read {character}"
        raise bad_input(problem, "leave it out, or have the operator set TDOMS_SOURCE_ENCODING") from None


async def plan_save(tdoms: "Tdoms", values: Values) -> list[Step]:
    task, location = await tdoms.records.get(ref_of("task", values)), await locate(tdoms, values)
    source = await read_source(tdoms, location)
    if not source.about.get("canEdit", True):
        raise Failure("read_only", "TD/OMS does not let this copy be edited", "check the object out to the task first")
    old = source.lines
    pairs = list(aligned(old, edited(old, values)))
    changed = list(changes(pairs))
    if not changed:
        raise bad_input("nothing would change", "give a different text")
    widest = 0 if "path" in location else source.about.get("maximumLineLength") or 0
    for place, _, new in changed:
        if widest and len(new or "") > widest:
            raise bad_input(f"{place} would have {len(new or '')} characters, and TD/OMS keeps {widest}", "split it")
    content = _encoded(source, rebuilt(old, pairs))
    sent = (
        location | given(ccsid=source.about.get("ccsid")) | {"lastChangeDate": source.about.get("lastChangeDate", "")}
    )
    sent |= {"sourceCode": base64.b64encode(content).decode(), "basedOn": digest(source.content)}
    step = step_for(Order(name="source.save", values=sent), task, given(**location))
    step.label += f" {location.get('path') or name_of(location)}"
    step.fields = {
        place: FieldChange(kind=Kind.TEXT, before=was, after=new, readable=False) for place, was, new in changed
    }
    if len(content) < len(source.content) / 2:
        step.notes.append(f"the source shrinks from {len(source.content):,} to {len(content):,} bytes")
    return [step]


EDITS = f"edits:500[ old! new ] source:{LARGEST}"


async def compare(tdoms: "Tdoms", values: Values) -> Found:
    """From another environment's copy, by default production's, to the task's or that in `environmentCode`."""
    base = {
        name: values[name] for name in ("applicationCode", "objectCode", "objectType", "memberCode") if name in values
    }
    locations = [
        await locate(tdoms, base | given(environmentCode=values.get("withEnvironment"))),
        await locate(tdoms, values),
    ]
    old, new = [(await read_source(tdoms, location)).lines for location in locations]
    rows = [
        {"place": place, "before": was, "after": now}
        for place, was, now in changes(list(aligned(old, list(map(_bare, new)))))
    ]
    before, after = (location.get("path") or location["objectLibrary"] for location in locations)
    return Found(rows, {"before": before, "after": after, "changedLines": len(rows)})
