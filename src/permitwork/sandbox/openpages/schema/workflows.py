"""The site's workflow definitions."""

from dataclasses import dataclass, field
from typing import Any

END = "End"


@dataclass(frozen=True)
class Action:
    name: str
    label: str
    target: str
    sets: dict[str, Any] = field(default_factory=dict)
    requires: tuple[str, ...] = ()
    """Fields that must have a value. Like `sets` and `needs_comment`, the API does not show this."""
    needs_comment: bool = False


@dataclass(frozen=True)
class Stage:
    name: str
    label: str
    actions: tuple[Action, ...]


@dataclass(frozen=True)
class Workflow:
    id: int
    name: str
    type_name: str
    assignee_field: str
    stages: tuple[Stage, ...]
    starts_on_create: bool = False

    def stage(self, name: str) -> Stage:
        return next(stage for stage in self.stages if stage.name == name)


def _submit(name: str, status_field: str, *requires: str) -> Action:
    return Action(name, "Submit for Approval", "In Review", {status_field: "Awaiting Approval"}, requires)


ACTION_APPROVAL = (
    Stage("Stage 2", "In Progress", (_submit("Submit for Approval", "OPSS-AI:Status"),)),
    Stage(
        "In Review",
        "In Review",
        (
            Action("Approve", "Approve", END, {"OPSS-AI:Status": "Closed", "OPSS-AI:Percent Complete": 100}),
            Action("Reject", "Reject", "Stage 2", {"OPSS-AI:Status": "Open"}),
        ),
    ),
)
ISSUE_REVIEW = (
    Stage(
        "Remediation",
        "In Progress",
        (Action("Review Request", "Submit for Review", "Review", requires=("Site-Iss:Root Cause",)),),
    ),
    Stage(
        "Review",
        "In Review",
        (
            Action("Close", "Close Issue", END, {"OPSS-Iss:Status": "Closed"}),
            Action("Return", "Send Back", "Remediation", needs_comment=True),
        ),
    ),
)
CONTROL_ASSESSMENT = (
    Stage("Assess", "In Progress", (_submit("Assessed", "OPSS-Ctl:Status", "OPSS-Ctl:Operating Effectiveness"),)),
    Stage(
        "In Review",
        "In Review",
        (
            Action("Approve", "Approve", END, {"OPSS-Ctl:Status": "Approved"}),
            Action("Reject", "Reject", "Assess", {"OPSS-Ctl:Status": "Awaiting Assessment"}, needs_comment=True),
        ),
    ),
)
CONTROL_CHANGE = (Stage("Change Review", "In Review", (Action("Accept", "Approve", END),)),)

WORKFLOWS = {
    workflow.id: workflow
    for workflow in (
        Workflow(
            1, "Action Item Approval Workflow", "SOXTask", "OPSS-AI:Assignee", ACTION_APPROVAL, starts_on_create=True
        ),
        Workflow(2, "Issue Review Workflow", "SOXIssue", "OPSS-Iss:Assignee", ISSUE_REVIEW),
        Workflow(3, "Control Assessment", "SOXControl", "OPSS-Ctl:Control Owner", CONTROL_ASSESSMENT),
        Workflow(4, "Control Change Request", "SOXControl", "OPSS-Ctl:Control Owner", CONTROL_CHANGE),
    )
}
