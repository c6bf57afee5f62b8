"""The cases of TD/OMS. Those in one list run in its order."""

from benchmarks.scale.cases import FILE, ROWS, tool

SALES = {"applicationCode": "SALES"}


def task(number):
    return SALES | {"taskNumber": number}


def program(name):
    return {"objectCode": name, "objectType": "*PGM"}


def newest(table, column, condition="true"):
    return lambda site: site.sql("tdoms", f"select {column} from {table} where {condition} order by rowid desc")[0]


def tasks(site):
    return [f"ST{number:04}" for number in range(41, 41 + min(2 * site.scale, 20))]


def each(names, **arguments):
    return [tool(f"tdoms_{name}", **arguments) for name in names.split()]


def planned(site):
    return site.kept["tdoms_plan_workflow"]["planId"]


def unreported(site):
    """Leaves the failed deployment with no remote job, which alone lets it be closed."""
    site.sql("tdoms", "delete from OMXRemoteJobMonitorExtended where transferCode = 'OR007043'")
    site.sql("tdoms", "update OMXManagedDeploymentExtended set status = '*ERR' where userAddressDistribution = 'SOUTH'")
    return "MAN"


JOB = {name: newest("Job", name, "kind = 'transfer'") for name in ("jobName", "jobNumber")}
IN_PRODUCTION = program("PRICING") | {"objectLibrary": "SALES_PRD"}
PAGE = {"pageNumber": 1, "pageSize": 100}
NEW_PLACE = task("ST0064") | {"environmentCode": "*DEV", "objectType": "*PGM", "objectAttribute": "RPGLE"}
SPOOL_JOB = newest("SpoolFile", "jobNumber || '/SANDBOX/' || jobName", "spoolFileName = 'PICKLIST'")
READS = [
    *each("list_connections get_current_context info_license info_system fill_status spool_list"),
    *each("read_applications read_solution_types read_labels read_user_options read_spool_files read_dashboards"),
    *each("read_environments read_programmers read_user_classes read_task_statuses read_task_types", **SALES),
    *each("read_releases read_priorities read_completion_reasons read_ratification_reasons", **SALES),
    *each("read_member_attributes read_branches_paths read_requests read_components read_object_templates", **SALES),
    *each("read_transfer_history read_remote_jobs read_schedules read_build_queue read_tracker_records", **SALES),
    *each("read_connection_lists read_comments read_logs read_conflicts", **SALES),
    *each("read_task_objects read_solutions read_compile_results read_tracker_links", **task("ST0058")),
    *each("read_transfer_targets read_sub_environments", **task("ST0041")),
    *each("read_dependencies read_revisions", **SALES, objectCode="CUSTOMER"),
    *each("read_object_locations new_location", **NEW_PLACE),
    *each("event_parse event_raw", memberName="SLS019", library="SALES_DEV"),
    tool("tdoms_read_compile_overrides"),
    tool("tdoms_log_jobs", **SALES, **PAGE),
    tool("tdoms_list_capabilities", search="promote a task"),
    tool("tdoms_discover_options", optionSet="tasks", context=SALES | {"allUsers": True}, search="depot"),
    tool("tdoms_read_tasks", **SALES, allUsers=True),
    tool("tdoms_read_readiness", ROWS, **SALES, tasks=tasks),
    tool("tdoms_read_source", FILE, **SALES, objectCode="PRICING"),
    tool("tdoms_source_get", FILE, **IN_PRODUCTION),
    tool("tdoms_impact_analyse", objectCode="ORDERS", objectType="*FILE", objectLibrary="SALES_PRD"),
    tool("tdoms_log_message", messageId="OMQF216", messageFile="OMSAPI"),
    tool("tdoms_log_messages", applicationCode="WHS", userIDOrUserClass="SANDBOX", **JOB, **PAGE),
    tool("tdoms_spool_fetch", jobName=SPOOL_JOB, spoolFileName="PICKLIST"),
    tool("tdoms_database_query", table="OMXFix"),
    tool("tdoms_dashboard_run", UUID="2"),
    tool("tdoms_call_api", path="OMSINFO/license"),
    tool("tdoms_transfer_select", **task("ST0041"), action="Promote"),
]

CHANGE, PRICING = task("CHANGE"), program("PRICING")
TO_TEST = {"action": "move", "fromEnvironment": "*DEV", "toEnvironment": "*TST", "wholeTask": True}
PREPARED = {"transferNumber": newest("Transfer", "preparedNumber")}
A_CHANGE = [
    tool("tdoms_task_add", **CHANGE, shortFixDescription="A larger discount"),
    tool("tdoms_checkout", **CHANGE, objects=[PRICING]),
    tool("tdoms_source_save", FILE, **CHANGE, objectCode="PRICING", edits=[{"old": "= 0.05", "new": "= 0.1"}]),
    tool("tdoms_queue_add", **CHANGE, wholeTask=True),
    tool("tdoms_queue_delete", **CHANGE, wholeTask=True, clearAll="0"),
    tool("tdoms_queue_add, again", **CHANGE, wholeTask=True),
    tool("tdoms_queue_release", **CHANGE, wholeTask=True),
    tool("tdoms_compile", **CHANGE, wholeTask=True),
    tool("tdoms_transfer_prepare", **CHANGE, **TO_TEST),
    tool("tdoms_transfer_cancel", **PREPARED),
    tool("tdoms_transfer_prepare, again", **CHANGE, **TO_TEST),
    tool("tdoms_transfer_execute", **PREPARED),
    tool("tdoms_transfer_progress", **JOB, userName="SANDBOX", transferNumber=newest("Transfer", "transferNumber")),
    tool("tdoms_task_ratify", **CHANGE, ratificationGroup="QA", ratificationCode="1"),
    tool("tdoms_promote", **CHANGE),
    tool("tdoms_task_complete", **CHANGE),
]

TASK, REQUEST = task("SPARE"), SALES | {"requestNumber": "WISH"}
LINK = TASK | {"applicationCodeRequest": "SALES", "requestNumber": "WISH"}
TICKET = TASK | {"freeFormatProductId": "JIRA", "urlToItem": "https://tracker.example/1"}
REMARK = TASK | {"entityCode": "*TASK", "commentMarkupType": "*TEXT", "shortCommentDescription": "A remark"}
COMMENT = newest("OMXComment", "commentID")
PAPERWORK = [
    tool("tdoms_plan_workflow", workflow="create-task", context=TASK, selections={"shortFixDescription": "Spare"}),
    tool("tdoms_execute_workflow", planId=planned, confirm=True),
    tool("tdoms_get_workflow_status", planId=planned),
    tool("tdoms_task_change", **TASK, shortFixDescription="Still spare"),
    tool("tdoms_task_copy", **TASK, toApplicationCode="SALES", toTaskNumber="*GEN"),
    tool("tdoms_task_recalculate", **TASK),
    *each("task_link_ticket task_unlink_ticket", **TICKET),
    tool("tdoms_request_add", **REQUEST, shortRequestDescription="A wish"),
    tool("tdoms_request_change", **REQUEST, shortRequestDescription="Another wish"),
    tool("tdoms_request_copy", **REQUEST, toApplicationCode="SALES", toRequestNumber="WISH2"),
    *each("task_link_request task_unlink_request", **LINK),
    *each("request_connect request_disconnect", **REQUEST, taskNumber="SPARE"),
    *each("request_recalculate request_complete", **REQUEST),
    tool("tdoms_request_delete", **SALES, requestNumber="WISH2"),
    tool("tdoms_comment_add", **REMARK, commentText="Why?"),
    tool("tdoms_comment_reply", **REMARK, replyID=COMMENT, commentText="Because."),
    tool("tdoms_comment_change", **REMARK, commentID=COMMENT, commentText="Just because."),
    tool("tdoms_comment_delete", **TASK, entityCode="*TASK", commentID=COMMENT),
    tool("tdoms_task_delete", **TASK),
]

HERE, THERE, CHECK, ENTRY = task("ST0064"), task("ST0058"), program("CREDITCHK"), program("ORDENTRY")
NEW_PROGRAM = {"newObject": "NEWONE", "newObjectType": "*PGM", "newAttribute": "RPGLE", "environmentCode": "*DEV"}
SOLUTIONS = [
    tool("tdoms_solution_connect", **HERE, **CHECK, objectLibrary="SALES_PRD"),
    tool("tdoms_solution_change", **HERE, **CHECK, solutionType="*COMPILE"),
    *each("solution_lock solution_unlock", **HERE, **CHECK),
    tool("tdoms_solution_move", **HERE, **CHECK, toTaskNumber="ST0058"),
    tool("tdoms_solution_disconnect", **THERE, **CHECK, deleteObjectAndSource="0"),
    tool("tdoms_solution_connect, again", **HERE, **ENTRY, objectLibrary="SALES_PRD"),
    tool("tdoms_solution_change_many", **HERE, objects=[ENTRY | {"solutionType": "*COMPILE"}]),
    *each("solution_lock_many solution_unlock_many", **HERE, objects=[ENTRY]),
    tool("tdoms_solution_move_many", **HERE, objects=[ENTRY], toTaskNumber="ST0058"),
    tool("tdoms_solution_disconnect_many", **THERE, objects=[ENTRY], deleteObjectAndSource="0"),
    tool("tdoms_new_object", **HERE, **NEW_PROGRAM, newObjectLibrary="SALES_DEV", newSourceLibrary="SALES_DEV"),
]

BRANCH, LABEL = SALES | {"pathCode": "TRY"}, {"labelKey": "SLOW"}
SEQUENCE = newest("OverrideCommand", "createCommandSequenceNumber")
OVERRIDE = CHECK | {"createCommandType": "*PRE"}
HELD = SALES | {"transferCode": "OM007043", "userAddressDistribution": "NORTH"}
FAILED = SALES | {"transferCode": "OR007043", "userAddressDistribution": "SOUTH"}
RIVAL = {"relatedApplicationCode": "SALES", "relatedTaskNumber": "ST0061", "forceConfirmIndicator": "*YES"}
TEMPLATE = program("TPLCL") | {"objectLibrary": "SALES_PRD"}
OTHERS = [
    [
        tool("tdoms_branch_add", **BRANCH, transferPathDescription="A try"),
        tool("tdoms_branch_change", **BRANCH, transferPathDescription="Another try"),
        tool("tdoms_branch_delete", **BRANCH),
    ],
    [
        tool("tdoms_label_add", labelCode="SLOW", labelDescription="Slow"),
        tool("tdoms_label_change", **LABEL, labelDescription="Very slow"),
        *each("label_attach label_detach", **LABEL, **CHECK),
        tool("tdoms_label_delete", **LABEL),
    ],
    [
        tool("tdoms_override_add, header", **CHECK, commandString="*SAME"),
        tool("tdoms_override_add", **OVERRIDE, commandString="ADDLIBLE SALES_DEV"),
        tool(
            "tdoms_override_change",
            **OVERRIDE,
            createCommandSequenceNumber=SEQUENCE,
            commandString="ADDLIBLE SALES_TST",
        ),
        tool("tdoms_override_authorize", **CHECK),
        tool("tdoms_override_delete", **OVERRIDE, createCommandSequenceNumber=SEQUENCE),
    ],
    [
        *each("remote_close remote_reopen", **FAILED),
        tool("tdoms_deployment_close", **HELD | {"userAddressDistribution": "SOUTH"}, tableValueCharacter=unreported),
        tool("tdoms_deployment_schedule", **HELD, scheduleDate="2038-01-05", scheduleTime=23000),
        *each("deployment_release deployment_hold", **HELD),
        tool("tdoms_deployment_purge", **SALES, transferCode="*ALL"),
    ],
    tool("tdoms_transfer", **task("ST0042"), action="Promote", wholeTask=True),
    tool(
        "tdoms_request_ratify",
        applicationCode="WHS",
        requestNumber="WR0001",
        ratificationGroup="OWNERS",
        ratificationCode="1",
    ),
    tool("tdoms_conflict_confirm", **task("ST0057"), **program("SLS018"), **RIVAL),
    tool(
        "tdoms_option_execute",
        **THERE,
        userOption3=newest("OMXUserOption", "userOption3", "entityCode = '*TASK'"),
        entityCode="*TASK",
    ),
    [
        tool("tdoms_object_change", **TEMPLATE, objectDescription="A template"),
        tool("tdoms_object_delete", **TEMPLATE, deleteObjectIndicator="*NO"),
    ],
    tool("tdoms_fill_start", **SALES, objectCode="*ALL", environmentCode="*DEV"),
    tool("tdoms_spool_delete", spooledFileName="PICKLIST", qualifiedJobName=SPOOL_JOB),
]

CASES = [*READS, A_CHANGE, PAPERWORK, SOLUTIONS, *OTHERS]

_NOT_MODELLED = """kanban_* generator_generate program_call command_definition conversion_* variable_*
list_add list_change list_delete list_process object_add object_refill object_rebuild_* object_close_database
new_ifs_file branch_stash branch_restore branch_purge branch_recalculate option_add option_change option_copy
option_delete request_rename override_copy"""
NOT_MODELLED = [f"tdoms_{name}" for name in _NOT_MODELLED.split()]
