"""The schema. The database service reads tables named OMX...; it never shows a column that starts with `_`."""

from ...common import Row


def columns(names: str) -> Row:
    """A blank row. As on IBM i nothing is null: a name marked `#` starts as 0, any other as empty text."""
    return {name.removeprefix("#"): 0 if name.startswith("#") else "" for name in names.split()}


def shaped(blank: Row, *rows: Row) -> Row:
    """The fields of `blank`, filled from `rows`; a later row wins."""
    return blank | {name: value for row in rows for name, value in row.items() if name in blank}


def visible(row: Row) -> Row:
    return {name: value for name, value in row.items() if not name.startswith("_")}


IDENTITY = "objectCode objectType memberCode routeCode pathExtensionLibraryCode"
JOB = "jobName #jobNumber userIDOrUserClass"
TASK = """applicationCode fixNumber fixType release #developmentExitCount reasonCode fixStatus priorityNumeric
    programmer #expectedStartDate #realizedStartDate #expectedCompletionDate #realizedCompletionDate
    #expectedDevEndDate #realizedDevEndDate shortFixDescription #numberOfRatificationGrps #ratificationCount
    rejectedIndicator freeUserSpace pathCode"""
OBJECT = """applicationCode environmentCode objectCode objectLibrary objectType objectAttribute objectDescription
    sourceFile sourceLibrary sourceMember sourceChangeDate objectSourceChangeDate objectChangeDate
    userWhichCreatedObject userDefined temporaryOrVirtual objectClass #versionNumber #modificationNumber routeCode
    pathExtensionLibraryCode iFSDirectoryCode"""
SOLUTION = f"""applicationCode fixNumber {IDENTITY} objectAttribute objectLibrary objectClass environmentCode
    sourceProcessing #versionNumberBasedOn #versionNumber overrideCode solutionType statusField iFSObjectCode
    iFSDirectoryCode objectDescription"""

_COLUMNS = {
    "Token": "token user #expires #traded",
    "Counter": "name #last",
    "Application": "applicationCode applicationName release prefix",
    "Role": "applicationCode user authorizationCode",
    "Environment": """applicationCode #sequenceNumber environmentCode description kind next library directory
        ratificationType""",
    "SubEnvironment": "applicationCode environmentCode #sequenceNumber description remote status address",
    "Code": "kind code description",
    "RatificationGroup": "applicationCode environmentCode groupCode user",
    "Ratification": "applicationCode ratificationType number groupCode ratificationCode user",
    "Component": f"{OBJECT} memberCode iFSObjectCode memberAttributeMBSEU _source #_ccsid _changed _folder",
    "SourcePage": "#component user #pageNumber sourceCode",
    "Relation": "applicationCode objectCode usedObjectCode",
    "TaskRequest": "applicationCode fixNumber requestApplication requestNumber",
    "Transfer": """preparedNumber transferNumber applicationCode fixNumber action fromEnvironment toEnvironment
        solutions addresses state schedules #jobNumber""",
    "Job": f"{JOB} kind #subject #polls #submitted #ended",
    "EventRecord": "library memberName record",
    "LogMessage": "#jobNumber messageId messageText #severityCode #incomeDate #incomeTime",
    "SpoolFile": f"{JOB} spoolFileName date text",
    "OverrideCommand": """#createCommandKeyNumber createCommandType #createCommandSequenceNumber commandString
        behaviourOnError""",
    "ObjectLabel": f"#labelId {IDENTITY}",
    "OMXFix": f"{TASK} #expectedNumberOfHours #realizedNumberOfHours _longDescription",
    "OMXRequest": """applicationCode requestNumber requestType environmentCode reasonCode priorityNumeric
        userIDOrUserClass userAddressDistribution distributedUserID telephoneNumber #requestedCompletionDate
        #realizedCompletionDate #incomeDate #incomeTime shortRequestDescription #numberOfAccordees #accordanceCount
        rejectedIndicator freeUserSpace _longDescription""",
    "OMXRequestTaskLink": """applicationCode taskNumber requestNumber productCode uUID urlToItem urlToProduct
        remoteIssueInformation disableIndicator createdByUser #creationDate #creationTime""",
    "OMXSolutionExtended": f"{SOLUTION} _longDescription",
    "OMXCreateMonitor": f"applicationCode fixNumber objectCode objectLibrary objectType createStatus {JOB}",
    "OMXObjectTransferHistory": f"""applicationCode fixNumber transferCode {IDENTITY} fromEnvironment toEnvironment
        #versionNumber status userIDOrUserClass #incomeDate #incomeTime""",
    "OMXObjectVersionConflict": """applicationCode fixNumber objectCode objectType memberCode relatedApplicationCode
        relatedFixNumber relatedMemberCode objectVersionConflictType confirmationRequired1required
        userWhoGaveConfirmation #confirmationDate #confirmationTime confirmed1confirmed routeCode pathExtensionCode""",
    "OMXTransferPath": "applicationCode pathCode transferPathDescription",
    "OMXRemoteJobMonitorExtended": """applicationCode transferCode userAddressDistribution #dateSent #timeSent
        #dateJobReceived #timeJobReceived #dateProcessingStarted #timeProcessingStarted #dateProcessingEnded
        #timeProcessingEnded statusField reasonCode2 userIdOrUserClass""",
    "OMXManagedDeploymentExtended": """applicationCode transferCode userAddressDistribution mediumIndicator #incomeDate
        #incomeTime #scheduleDate #scheduleTime #realizedCompletionDate #realizedCompletionTime tableValueCharacter
        userWhoGaveConfirmation status""",
    "OMXConnectionListExtended": "applicationCode connectionListCode taskNumber",
    "OMXConnectionListEntryExtended": """applicationCode connectionListCode taskNumber objectCode objectLibrary
        objectType memberCode solutionType""",
    "OMXCompileOverrideExtended": """objectCode objectType objectAttribute memberCode applicationCode environmentCode
        objectLibrary #createCommandKeyNumber authorizedByUser typeCode""",
    "OMXComment": """applicationCode fixNumber requestNumber objectCode objectType memberCode entityCode #commentID
        #replyID #incomeDate #incomeTime userIDOrUserClass shortCommentDescription commentMarkupType commentText""",
    "OMXLabel": "#labelId labelCode labelDescription color userCode #incomeDate #incomeTime",
    "OMXUserOption": "userOption3 entityCode description commandString",
    "OMXLogHistoryExtended": f"applicationCode {JOB} requestNumber taskNumber releaseNumber #incomeDate #incomeTime",
    "OMXStoredSearchTerm": "userIDOrUserClass searchTerm",
    "OMXDataDictionary": "tableName fieldName fieldType",
    "OMDSH": "UUID description _query",
}
TABLES = {table: columns(names) for table, names in _COLUMNS.items()}


def _count(table: str, condition: str = "1", key: str = "fixNumber") -> str:
    return f"""(select count(*) from {table}
        where applicationCode = task.applicationCode and {key} = task.fixNumber and {condition})"""


def _description(kind: str, field: str) -> str:
    return f"coalesce((select description from Code where kind = '{kind}' and code = task.{field}), '')"


VIEWS = {
    "OMXFixExtended": f"""select *,
        {_count("OMXComment")} as commentCount,
        {_count("OMXSolutionExtended", "statusField = '*CMP'")} as completedSolutionsCount,
        {_count("OMXSolutionExtended", "statusField = '*ACT'")} as activeSolutionCount,
        {_count("OMXRequestTaskLink", "productCode != ''", "taskNumber")} as linkedItemsCount,
        {_count("TaskRequest")} as linkedRequestsCount,
        {_count("Transfer", "state = 'running'")} as activeJobsCount,
        {_description("priority", "priorityNumeric")} as priorityValueDescription,
        {_description("task type", "fixType")} as typeValueDescription,
        {_description("reason", "reasonCode")} as reasonValueDescription,
        '' as taskURI
        from OMXFix task""",
    "OMXObjectExtended": f"select {', '.join(columns(OBJECT))}, iFSObjectCode from Component where memberCode = ''",
    "OMXObjectDetailExtended": """select applicationCode, environmentCode, objectCode, objectLibrary, objectType,
        memberCode, memberAttributeMBSEU, objectDescription as memberText from Component where memberCode != ''""",
    "OMXCreateObjectMonitorExtended": "select * from OMXCreateMonitor",
    "OMXCommentLink": """select commentID, entityCode, applicationCode, fixNumber, requestNumber, objectCode,
        objectType, memberCode from OMXComment""",
    "OMXSolutionOverride": """select applicationCode, fixNumber, objectCode, objectType, memberCode, overrideCode
        from OMXSolutionExtended where overrideCode != ''""",
}
READABLE = [name for name in (*TABLES, *VIEWS) if name.startswith("OM")]


def statements() -> list[str]:
    tables = [
        f"create table {table} ({', '.join(_definition(name, value) for name, value in blank.items())})"
        for table, blank in TABLES.items()
    ]
    indexes = [
        f"create index {table}ByTask on {table} (applicationCode, fixNumber)"
        for table, blank in TABLES.items()
        if "fixNumber" in blank
    ]
    return tables + indexes + [f"create view {view} as {query}" for view, query in VIEWS.items()]


def _definition(name: str, blank: int | str) -> str:
    return f'"{name}" {"integer" if blank == 0 else "text"} not null default {blank!r}'
