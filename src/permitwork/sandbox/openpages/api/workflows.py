"""Routes for workflow definitions, their running instances and their actions."""

import time
from dataclasses import dataclass

from ...common import Reply
from ..call import Call, Json, refuse_locked, whole_number
from ..errors import OpenPagesError, not_found
from ..schema.workflows import END, WORKFLOWS, Action, Stage, Workflow
from ..storage.store import Record

NOTHING_DONE = 204
ADMINISTRATOR = "OpenPagesAdministrator"
PUBLISHED_ON = "2024-01-15T09:00:00.000-05:00"


@dataclass
class Activity:
    """An object's stay at one stage."""

    id: int
    process: int
    workflow: Workflow
    stage: Stage
    record: Record


def list_definitions(call: Call) -> Reply:
    chosen = list(WORKFLOWS.values())
    if type_key := call.query.get("object_type"):
        chosen = [workflow for workflow in chosen if workflow.type_name == call.object_type(type_key).name]
    return Reply({"definitions": [_definition(call, workflow) for workflow in chosen]})


def start_workflow(call: Call, definition_id: str, key: str) -> Reply:
    workflow = next((each for each in WORKFLOWS.values() if str(each.id) == definition_id), None)
    if workflow is None:
        raise not_found(f"The workflow definition {definition_id}")
    record = call.record(key)
    refuse_locked(record)
    if record.type.name != workflow.type_name:
        raise OpenPagesError(f"{workflow.name} does not apply to a {record.type.name}.")
    if call.store.sql("select 1 from process where object = ?", [record.id]):
        raise OpenPagesError(f"{record.name} already has an active workflow.")
    _start(call, workflow, record)
    return Reply(None, 202)


def start_automatic(call: Call, record: Record) -> None:
    for workflow in WORKFLOWS.values():
        if workflow.starts_on_create and workflow.type_name == record.type.name:
            _start(call, workflow, record)


def search_instances(call: Call) -> Reply:
    """Filters by object are ignored. `offset` counts pages from 1, so stepping it by rows skips most of them."""
    found = _activities(call)
    if call.switches.search_filters_by_workflow:
        if name := call.query.get("workflow"):
            found = [each for each in found if each.workflow.name == name]
        if type_key := call.query.get("type_definition"):
            found = [each for each in found if type_key in (each.record.type.name, str(each.record.type.id))]
    limit = whole_number(call.query, "limit", 50)
    offset = whole_number(call.query, "offset", 1) or 1
    page = [_instance(call, activity) for activity in found[(offset - 1) * limit : offset * limit]]
    return Reply({"activity_instances": page, "paging": {"total_count": len(found), "offset": offset, "limit": limit}})


def get_instance(call: Call, activity_id: str) -> Reply:
    for activity in _activities(call, activity_id):
        workflow: Json = {"activity": {"name": activity.stage.name, "label": call.label(activity.stage.label)}}
        if call.switches.instance_names_workflow:
            workflow |= {"id": str(activity.workflow.id), "name": activity.workflow.name}
        return Reply(_instance(call, activity) | {"workflow": workflow})
    return Reply(None, NOTHING_DONE)


def transition(call: Call, activity_id: str, action_name: str) -> Reply:
    for activity in _activities(call, activity_id):
        for action in activity.stage.actions:
            if action.name == action_name:
                return _take(call, activity, action)
        if call.switches.unknown_action_is_error:
            raise OpenPagesError(f"The action {action_name} is not available at this stage.")
    return Reply(None, NOTHING_DONE)


def _start(call: Call, workflow: Workflow, record: Record) -> None:
    call.store.start_process(workflow, record, time.time() + call.switches.workflow_start_seconds)


def _activities(call: Call, only_id: str | None = None) -> list[Activity]:
    rows = call.store.sql(
        "select activity.*, workflow, object from activity join process on process.id = process "
        "where appears <= :now and (:id is null or activity.id = :id) order by activity.id",
        {"now": time.time(), "id": only_id},
    )
    found = []
    for row in rows:
        workflow, record = WORKFLOWS[row["workflow"]], call.store.get(row["object"])
        if record and call.can_see(record):
            found.append(Activity(row["id"], row["process"], workflow, workflow.stage(row["stage"]), record))
    return found


def _take(call: Call, activity: Activity, action: Action) -> Reply:
    record = activity.record
    refuse_locked(record)
    if action.needs_comment and not _has_comment(call):
        raise OpenPagesError(f"A comment must be provided when performing action {action.label}.", number=8571)
    for name in action.requires:
        if record.values[name] is None:
            raise OpenPagesError(f"[{call.label(record.type.by_name[name].label)}] is required", number=8557)
    if action.sets:
        call.store.update(record, action.sets)
    outcome = {
        "grc_object_id": str(record.id),
        "process_state": "complete" if action.target == END else "open",
        "activity_instance_id": str(call.store.enter_stage(activity.process, action.target)),
        "activity_name": action.target,
    }
    return Reply(outcome)


def _has_comment(call: Call) -> bool:
    return bool(call.switches.action_comment_accepted and call.request.body and call.body().get("comment"))


def _instance(call: Call, activity: Activity) -> Json:
    record = activity.record
    assignees = record.values[activity.workflow.assignee_field] or ""
    subject = {"id": str(record.id), "name": record.name, "path": record.path, "type_definition": record.type.name}
    return {
        "id": str(activity.id),
        "status": call.label(activity.stage.label),
        "assignees": [login.strip() for login in assignees.split(",") if login],
        "grc_object": subject,
    }


def _definition(call: Call, workflow: Workflow) -> Json:
    described: Json = {
        "id": str(workflow.id),
        "name": workflow.name,
        "label": call.label(workflow.name),
        "version_id": str(workflow.id),
        "type_definition_name": workflow.type_name,
        "type": "create" if workflow.starts_on_create else "standard",
        "version_number": "1",
        "latest_version_number": "1",
        "state": "published",
        "last_version_state": "published",
        "is_automated": False,
        "is_enabled": True,
        "last_modified_by": ADMINISTRATOR,
        "modified_on": PUBLISHED_ON,
        "created_by": ADMINISTRATOR,
        "created_on": PUBLISHED_ON,
    }
    if call.flag("include_activities"):
        first = workflow.stages[0]
        start = Stage("Start", "Start", (Action(first.label, first.label, first.name),))
        stages = [(Stage(END, END, ()), "end"), (start, "start"), *((stage, "node") for stage in workflow.stages)]
        numbered = enumerate(stages, workflow.id * 10)
        described["activities"] = [_stage(call, stage, kind, number) for number, (stage, kind) in numbered]
    return described


def _stage(call: Call, stage: Stage, kind: str, number: int) -> Json:
    described: Json = {"name": stage.name, "label": call.label(stage.label)}
    if stage.actions:
        notices = {"run_in_background": False, "notify_assignees": True, "notify_subscribers": True}
        described["transitions"] = [
            {"name": action.name, "label": call.label(action.label), "target": action.target, **notices}
            for action in stage.actions
        ]
    return described | {"id": str(number), "type": kind, "access_type": "open"}
