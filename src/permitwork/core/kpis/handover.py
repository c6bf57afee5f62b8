"""The `shift_handover` prompt, for whichever systems hold work orders."""

from collections.abc import Mapping

from permitwork.core.call import Call
from permitwork.core.errors import quoted
from permitwork.core.tools.definition import Prompt

_NOTE = (
    "Keep it to a page, the most urgent first: what needs action now, work in progress and who has it, work on hold "
    "and why, and overdue work. Give each record's id. Report only what the tools return, and change nothing."
)


async def _render(call: Call, arguments: Mapping[str, str]) -> str:
    area = arguments.get("area", "").strip()
    scope = f"the area {quoted(area, 200)}" if area else "the whole plant"
    steps = [system.handover_steps for system in call.runtime.systems.values() if system.handover_steps]
    return "\n\n".join([f"Write the shift handover note for {scope}.", *steps, _NOTE])


SHIFT_HANDOVER = Prompt(
    "shift_handover", "A note for the next shift", _render, {"area": "A site or location. Default: the whole plant"}
)
