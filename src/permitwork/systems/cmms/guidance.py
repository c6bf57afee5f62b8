"""What the CMMS tells a model besides its tools."""

from importlib.resources import files

from permitwork.core.call import Call
from permitwork.core.tools.definition import Resource

HANDOVER_STEPS = (
    "In the CMMS: call get_plant_overview; list_alarms with state=active, then state=acknowledged; list_work_orders "
    "with overdue_only=true, then status=in_progress and status=on_hold; and get_asset for each class A asset with an "
    "active alarm. An area is a location: list_assets gives its assets. Say so if the plant is the sample."
)


async def _glossary(call: Call, uri: str) -> str:
    return files(__package__).joinpath("glossary.txt").read_text(encoding="utf-8")


GLOSSARY = Resource("cmms://glossary", "glossary", "The CMMS's terms, life cycle and roles", _glossary)
