"""Every action. A new one is a class in a file of its own, and a line here."""

from typing import TYPE_CHECKING

from permitwork.core.plans.review import Review
from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.actions.attachments import AddAttachment
from permitwork.systems.maximo.actions.invoking import InvokeAction
from permitwork.systems.maximo.actions.meters import AddReading
from permitwork.systems.maximo.actions.scripts import CallScript
from permitwork.systems.maximo.actions.status import ChangeStatus
from permitwork.systems.maximo.actions.workflow import RespondToAssignment, StartWorkflow
from permitwork.systems.maximo.copilot.actions import COPILOT_ACTIONS
from permitwork.systems.maximo.scripts.calling import RunScriptTool
from permitwork.systems.maximo.scripts.deploying import DeployScript, RemoveScript
from permitwork.systems.maximo.sql.running import RunSql

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

ACTIONS: tuple[type[Action], ...] = (
    AddAttachment,
    AddReading,
    CallScript,
    ChangeStatus,
    DeployScript,
    InvokeAction,
    RemoveScript,
    RespondToAssignment,
    RunScriptTool,
    RunSql,
    StartWorkflow,
    *COPILOT_ACTIONS,
)


async def action_rules(maximo: "Maximo", review: Review) -> None:
    """Puts the actions in order, and lets each check its steps."""
    actions = [step for step in review.steps if step.op == "action"]
    actions.sort(key=lambda step: maximo.action_for(step).order)
    review.steps = [step for step in review.steps if step.op != "action"] + actions
    for step in actions:
        await maximo.action_for(step).check(step, review)
