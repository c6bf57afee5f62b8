"""Configuration is written only in copilot mode, and code only with a person's own approval."""

from typing import TYPE_CHECKING

from permitwork.core.plans.review import Review
from permitwork.systems.maximo.copilot.actions import COPILOT_ACTIONS
from permitwork.systems.maximo.copilot.objects import (
    CONFIGURATION_OBJECTS,
    POWERFUL_OBJECTS,
    STAGED_OBJECTS,
    everything_written,
)
from permitwork.systems.maximo.copilot.settings import CopilotSettings

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_DATA_USES = ("INTEGRATION", "OSLC", "REPORTING")


async def copilot_mode(maximo: "Maximo", review: Review) -> None:
    if maximo.load(CopilotSettings).enabled:
        for written in everything_written(review):
            # A web method of a configuration object may do anything, such as configure the database.
            is_method = written.step.op == "action" and written.object in CONFIGURATION_OBJECTS
            written.step.needs_person |= is_method or written.object in POWERFUL_OBJECTS
            if written.object in STAGED_OBJECTS and not written.path:
                review.warn("this takes effect only after maximo_dbconfig_apply", written.step)
        return
    migrating = {subject for subject in review.shapes if await _is_migration_structure(maximo, subject)}
    for step, _, _, object_name in everything_written(review):
        if step.subject in migrating or object_name in CONFIGURATION_OBJECTS:
            review.block(f"{step.subject} changes Maximo's configuration, which needs --copilot-mode", step)
        elif any(step.action == action.name for action in COPILOT_ACTIONS):
            review.block(f"{step.action} needs --copilot-mode", step)


async def _is_migration_structure(maximo: "Maximo", structure: str) -> bool:
    """A site's own structure for data may begin with DM too."""
    if not structure.startswith("DM"):
        return False
    described = await maximo.client.get(f"apimeta/{structure.lower()}")
    return str(described.get("useWith")).upper() not in _DATA_USES
