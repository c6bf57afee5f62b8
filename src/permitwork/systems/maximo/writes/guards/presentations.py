"""An application has one MAXPRESENTATION row. Maximo appends any that it cannot match, and stores any text."""

from typing import TYPE_CHECKING

from permitwork.core.errors import Failure, quoted
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import FieldChange
from permitwork.core.system import Wanted
from permitwork.systems.maximo.copilot.objects import Written, everything_written
from permitwork.systems.maximo.copilot.presentation import Presentation

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo


async def single_presentation(maximo: "Maximo", review: Review) -> None:
    for written in everything_written(review):
        if written.object != "MAXPRESENTATION":
            continue
        step, change = written.step, written.change
        if change.op == "delete":
            review.block("an application cannot open without its presentation", step)
        elif written.path and step.op != "create" and not await _leaves_one_row(maximo, written):
            review.block("the MAXPRESENTATION row cannot be matched, so Maximo would add a second", step)
        elif "presentation" in change.fields and (fault := _fault(change.fields["presentation"])):
            review.block(fault, step)


async def _leaves_one_row(maximo: "Maximo", written: Written) -> bool:
    step, change, child = written.step, written.change, written.path[0]
    record = (await maximo.read(step.subject, [step.ref], Wanted(children={(child,)}))).get(step.ref)
    rows = record.children.get(child, []) if record else []
    if change.op == "create":
        return not rows and len(step.children[child]) == 1
    return len(rows) == 1 and bool(change.keys)


def _fault(xml: FieldChange) -> str | None:
    try:
        repeated = Presentation(str(xml.after or "")).repeated_ids
    except Failure as failure:
        return failure.problem
    new = sorted(repeated - _repeated_before(xml))
    return f"more than one control would have the id {', '.join(quoted(name, 60) for name in new[:5])}" if new else None


def _repeated_before(xml: FieldChange) -> set[str]:
    try:
        return Presentation(str(xml.before or "")).repeated_ids
    except Failure:
        return set()
