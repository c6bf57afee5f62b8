"""Every option set by name."""

from dataclasses import replace
from typing import TYPE_CHECKING

from permitwork.systems.tdoms import limits
from permitwork.systems.tdoms.reads import lookups
from permitwork.systems.tdoms.reads.listings import Listing
from permitwork.systems.tdoms.reads.logs import MONITOR
from permitwork.systems.tdoms.reads.readiness import CONFLICTS, LINKS, MOST_TASKS, readiness
from permitwork.systems.tdoms.reads.reading import Found, OptionSet, Query
from permitwork.systems.tdoms.reads.source import OBJECTS
from permitwork.systems.tdoms.records import IDENTITY, SOLUTIONS

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

_ANY = "applicationCode:5"
_APPLICATION = "applicationCode:5!"
_TASK = f"{_APPLICATION} taskNumber:10!"
_MAYBE_TASK = f"{_APPLICATION} taskNumber:10"
_OBJECT = "objectCode objectType:9 objectLibrary:10"
_TRANSFER = f"{_TASK} action<Checkout|Promote|Copy|Move> fromEnvironment:5 toEnvironment:5"
SOURCE_NAME = f"{_OBJECT} memberCode:10 environmentCode:5 path:1024"
SEVERAL_TASKS = f"{_APPLICATION} tasks:{MOST_TASKS}[] taskNumber:10 requestNumber:10"

_TASKS = Listing(
    "OMXFix",
    order="-fixNumber applicationCode",
    shown="fixNumber applicationCode shortFixDescription fixStatus programmer fixType priorityNumeric release pathCode "
    "ratificationCount numberOfRatificationGrps rejectedIndicator expectedCompletionDate reasonCode",
    searched_in="fixNumber shortFixDescription",
    owner="programmer",
)
_REQUESTS = Listing("OMXRequest", order="-requestNumber")
_SOLUTIONS = Listing(SOLUTIONS, order=" ".join(IDENTITY))
_TASK_OBJECTS = replace(_SOLUTIONS, shown="objectCode objectType memberCode objectLibrary environmentCode statusField")
_COMPONENTS = Listing(
    OBJECTS,
    order="objectCode objectType objectLibrary",
    shown="objectCode objectType objectAttribute objectLibrary environmentCode objectDescription versionNumber",
    searched_in="objectCode objectDescription",
)
_HISTORY = Listing("OMXObjectTransferHistory")
_LINKS = Listing(LINKS, columns={})
_DASHBOARDS = Listing("OMDSH", columns={})


def _in_use(about: str, column: str, family: str = "task", table: str = "OMXFix") -> OptionSet:
    """TD/OMS has no call that lists a site's codes, so these are the ones that its records hold."""
    return OptionSet(f"{about} in use", family, _ANY, Listing(table, shown=column, is_distinct=True), column)


async def _dashboards(tdoms: "Tdoms", query: Query) -> Found:
    if "UUID" not in query.context:
        return await _DASHBOARDS(tdoms, query)
    limits.check_call(tdoms.policy, "dashboard.run", query.context)
    return lookups.reply_as_rows(tdoms, await tdoms.client.read("dashboard.run", query.context), query)


OPTION_SETS = {
    "applications": OptionSet(
        "Applications, with the user's role", "info", "", lookups.applications, "applicationCode"
    ),
    "environments": OptionSet(
        "An application's environments", "info", _APPLICATION, lookups.environments, "environmentCode"
    ),
    "programmers": _in_use("Programmers", "programmer"),
    "userClasses": replace(
        _in_use("Users and user classes", "userIDOrUserClass", "request", "OMXRequest"),
        fills=("userIDOrUserClass", "userIdOrUserClass", "programmer"),
    ),
    "taskStatuses": _in_use("Task statuses", "fixStatus"),
    "taskTypes": _in_use("Task types", "fixType"),
    "releases": _in_use("Releases", "release"),
    "priorities": _in_use("Priorities", "priorityNumeric"),
    "completionReasons": _in_use("Reasons for completing a task", "reasonCode"),
    "ratificationReasons": _in_use("Reason codes (a ratification takes only a text)", "reasonCode"),
    "memberAttributes": replace(
        _in_use("Source attributes", "objectAttribute", "component", OBJECTS), fills=("objectAttribute", "newAttribute")
    ),
    "branchesPaths": OptionSet(
        "Branches (transfer paths)", "branch", _APPLICATION, Listing("OMXTransferPath"), "pathCode"
    ),
    "tasks": OptionSet(
        "Tasks, by default the user's own. open keeps those that are not completed",
        "task",
        f"{_ANY} taskNumber:10 programmer:10 fixStatus:5 release:10 reasonCode open? allUsers?",
        _TASKS,
        "fixNumber",
    ),
    "requests": OptionSet("Requests", "request", f"{_ANY} requestNumber:10", _REQUESTS, "requestNumber"),
    "taskObjects": OptionSet("A task's objects, and where they are", "solution", _TASK, _TASK_OBJECTS, "objectCode"),
    "solutions": OptionSet(
        "Everything on a task's objects, or the tasks that hold an object",
        "solution",
        f"{_MAYBE_TASK} objectCode",
        _SOLUTIONS,
        "objectCode",
    ),
    "solutionTypes": OptionSet("What a task can do with an object", "info", "", lookups.solution_types, "solutionType"),
    "components": OptionSet(
        "Objects, a row for each library", "component", f"{_APPLICATION} {_OBJECT}", _COMPONENTS, "objectCode"
    ),
    "objectTemplates": OptionSet(
        "Objects that a new one can be copied from",
        "component",
        f"{_APPLICATION} objectType:9",
        _COMPONENTS,
        "objectCode",
        ("templateObject",),
    ),
    "objectLocations": OptionSet(
        "The libraries for a new object",
        "new",
        f"{_TASK} environmentCode:5! objectType:9! objectAttribute:10",
        lookups.object_locations,
        "objectLibrary",
        ("newObjectLibrary",),
    ),
    "source": OptionSet(
        "Source lines: a task's copy, else production's",
        "source",
        f"{_ANY} taskNumber:10 {SOURCE_NAME}",
        lookups.source,
    ),
    "dependencies": OptionSet(
        "What uses an object directly. report: the code of one of the site's own impact reports",
        "impact",
        f"{_APPLICATION} objectCode! objectType:9 objectLibrary:10 memberCode:10 environmentCode:5 report",
        lookups.dependencies,
    ),
    "revisions": OptionSet(
        "An object's versions, by transfer", "transfer", f"{_MAYBE_TASK} objectCode!", _HISTORY, "versionNumber"
    ),
    "conflicts": OptionSet(
        "Version conflicts", "conflict", f"{_MAYBE_TASK} objectCode", Listing(CONFLICTS), "objectCode"
    ),
    "transferTargets": OptionSet(
        "Where a task can go, with objections", "transfer", _TRANSFER, lookups.transfer_targets, "toEnvironment"
    ),
    "subEnvironments": OptionSet(
        "A target's active sub-environments",
        "transfer",
        _TRANSFER,
        lookups.sub_environments,
        "sequenceNumber",
        ("targetSubEnvironments",),
    ),
    "transferHistory": OptionSet("Past transfers", "transfer", f"{_MAYBE_TASK} objectCode", _HISTORY, "transferCode"),
    "remoteJobs": OptionSet(
        "Jobs on remote machines",
        "remote",
        f"{_APPLICATION} transferCode:8",
        Listing("OMXRemoteJobMonitorExtended"),
        "transferCode",
    ),
    "schedules": OptionSet(
        "Managed deployments, and when they run",
        "deployment",
        f"{_APPLICATION} transferCode:8",
        Listing("OMXManagedDeploymentExtended"),
        "transferCode",
    ),
    "buildQueue": OptionSet(
        "The build queue", "queue", _MAYBE_TASK, Listing(MONITOR, order="-jobNumber objectCode"), "objectCode"
    ),
    "compileResults": OptionSet(
        "Each object's last compile, with its errors", "queue", f"{_TASK} objectCode", lookups.compile_results
    ),
    "compileOverrides": OptionSet(
        "Objects with their own compile commands",
        "override",
        "objectCode objectType:9",
        Listing("OMXCompileOverrideExtended"),
        "objectCode",
    ),
    "labels": OptionSet("Labels", "label", "", Listing("OMXLabel"), "labelCode", ("labelKey", "labelCode")),
    "trackerLinks": OptionSet("A task's links to tracker issues", "task", _TASK, _LINKS, "urlToItem"),
    "trackerRecords": OptionSet(
        "All links to tracker issues and requests", "task", f"{_MAYBE_TASK} requestNumber:10", _LINKS, "urlToItem"
    ),
    "userOptions": OptionSet("User options", "option", "", Listing("OMXUserOption"), "userOption3"),
    "connectionLists": OptionSet(
        "The entries of connection lists",
        "list",
        f"{_MAYBE_TASK} connectionListCode:10",
        Listing("OMXConnectionListEntryExtended", columns={}),
        "connectionListCode",
    ),
    "comments": OptionSet("Comments", "comment", f"{_MAYBE_TASK} requestNumber:10", Listing("OMXComment"), "commentID"),
    "logs": OptionSet(
        "Logged jobs or, given jobName and jobNumber, one job's messages",
        "log",
        f"{_MAYBE_TASK} jobName:10 jobNumber# userIDOrUserClass:10",
        lookups.log,
    ),
    "spoolFiles": OptionSet("Spool files, by default the user's", "spool", "user:20 jobName:28", lookups.spool_files),
    "dashboards": OptionSet(
        "Stored dashboard queries or, given a UUID, one's result", "dashboard", "UUID", _dashboards
    ),
    "readiness": OptionSet(
        "Release readiness of tasks or a request: approvals, conflicts, compiles, dependants and a verdict",
        "task",
        SEVERAL_TASKS,
        readiness,
    ),
}
TABLES = {name: one.read for name, one in OPTION_SETS.items() if isinstance(one.read, Listing)}
