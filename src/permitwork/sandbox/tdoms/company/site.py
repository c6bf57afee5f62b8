"""How the site is set up, and what is in production before any task."""

from ...common import Row
from ..call import MANAGER, PROGRAMMER, Call
from ..call import USER as END_USER
from ..services import components
from ..storage.store import Store
from ..storage.tables import READABLE, statements
from .code import COPYBOOK, PARTS, WEB_PAGE, Part

USER = "SANDBOX"
ROLES = {USER: MANAGER, "PGMR1": PROGRAMMER, "PGMR2": PROGRAMMER, "TESTER": END_USER}
APPLICATIONS = {"SALES": "Sales order processing", "WHS": "Warehouse"}
ENVIRONMENTS = {
    # code, description, kind, where it promotes to, ratification type, ratification group
    "SALES": [
        ("*DEV", "Development", "development", "*TST", "0", ""),
        ("*HOT", "Emergency repairs", "emergency", "*PRD", "0", ""),
        ("*TST", "Test", "", "*PRD", "2", "QA"),
        ("*PRD", "Production", "production", "", "0", ""),
    ],
    "WHS": [
        ("*DEV", "Development", "development", "*INT", "0", ""),
        ("*INT", "Integration", "", "*ACC", "0", ""),
        ("*ACC", "Acceptance", "", "*PRD", "1", "OWNERS"),
        ("*PRD", "Production", "production", "", "0", ""),
    ],
}
MACHINES = [
    # description, remote, status, address
    ("Head office", "0", "0", ""),
    ("North depot", "2", "0", "NORTH"),
    ("South depot", "2", "0", "SOUTH"),
    ("Former east depot", "2", "1", "EAST"),
]
CODES = {
    "task type": {"C": "Change", "E": "Error", "N": "New function"},
    "request type": {"S": "Service", "E": "Error"},
    "priority": {"5": "Normal", "1": "Urgent", "3": "High", "9": "Low"},
    "reason": {"D": "Delivered", "W": "Withdrawn"},
    "release": {"R27.1": "Spring", "R26.2": "Autumn"},
    "closing reason": {"FAIL": "Failed", "MAN": "Installed by hand"},
}
SOURCE_FILES = {"PF": "QDDSSRC", "RPGLE": "QRPGLESRC", "CLLE": "QCLLESRC"}
DASHBOARDS = {
    "Open tasks by status": """select applicationCode as Application, fixStatus as Status, count(*) as Tasks
        from OMXFix where fixStatus != '*CMP' group by 1, 2""",
    "Open tasks by programmer": """select programmer as Programmer, count(*) as Tasks
        from OMXFix where fixStatus != '*CMP' group by 1""",
}


def set_up(call: Call) -> None:
    store = call.store
    for statement in statements():
        store.query(statement)
    for kind, codes in CODES.items():
        for code, description in codes.items():
            store.insert("Code", kind=kind, code=code, description=description)
    for code, name in APPLICATIONS.items():
        _application(store, code, name)
        for part in PARTS[code]:
            _install(call, code, part)
    _install(call, "SALES", COPYBOOK, objectCode="QCPYSRC", objectType="*FILE", memberCode=COPYBOOK.name)
    ifs = {"objectType": "*STMF", "objectClass": components.IFS, "routeCode": "WEB", "_folder": "shop/", "_ccsid": 1208}
    ifs |= {"pathExtensionLibraryCode": f"{7:>10}", "sourceMember": "", "_source": WEB_PAGE.source}
    _install(call, "SALES", WEB_PAGE, **ifs)
    _lists(store)


def _application(store: Store, code: str, name: str) -> None:
    key = {"applicationCode": code}
    store.insert("Application", key, applicationName=name, release="R27.1", prefix=code[0])
    store.insert("OMXTransferPath", key, pathCode="MAIN", transferPathDescription="The standard path")
    for user, level in ROLES.items():
        store.insert("Role", key, user=user, authorizationCode=level)
    for position, (environment, description, kind, following, ratification, group) in enumerate(ENVIRONMENTS[code], 1):
        here = key | {"environmentCode": environment}
        store.insert(
            "Environment",
            here,
            sequenceNumber=position * 10,
            description=description,
            kind=kind,
            next=following,
            ratificationType=ratification,
            library=f"{code}_{environment[1:]}",
            directory=f"/apps/{code}/{environment[1:]}/".lower(),
        )
        for member in (USER, "TESTER") if group else ():
            store.insert("RatificationGroup", here, groupCode=group, user=member)
        machines = MACHINES if (code, kind) == ("SALES", "production") else []
        for number, machine in enumerate(machines, 1):
            values = dict(zip(("description", "remote", "status", "address"), machine, strict=True))
            store.insert("SubEnvironment", here, values, sequenceNumber=number)


def _install(call: Call, application: str, part: Part, **particulars: object) -> None:
    stamps = components.change_stamps(call)
    component: Row = {
        "applicationCode": application,
        "objectCode": part.name,
        "iFSObjectCode": part.name,
        "objectType": "*FILE" if part.attribute == "PF" else "*PGM",
        "objectAttribute": part.attribute,
        "memberAttributeMBSEU": part.attribute,
        "objectDescription": part.description,
        "objectClass": "0",
        "sourceFile": particulars.get("objectCode", SOURCE_FILES.get(part.attribute, "")),
        "sourceMember": part.name,
        "objectSourceChangeDate": stamps["sourceChangeDate"],
        "objectChangeDate": stamps["sourceChangeDate"],
        "userWhichCreatedObject": "PGMR1",
        "userDefined": "0",
        "temporaryOrVirtual": "0",
        "versionNumber": 1,
        "_source": part.source.replace("\n", "\r\n"),
        "_ccsid": 37,
    } | particulars
    call.store.insert(
        "Component", component, stamps, components.place(component, call.environment(application, "*PRD"))
    )
    for used in part.uses:
        call.store.insert("Relation", applicationCode=application, objectCode=part.name, usedObjectCode=used)


def _lists(store: Store) -> None:
    for number, (description, query) in enumerate(DASHBOARDS.items(), 1):
        store.insert("OMDSH", UUID=str(number), description=description, _query=query)
    store.insert(
        "OMXUserOption", userOption3="PT", entityCode="*TASK", description="Print task", commandString="PRTTASK"
    )
    store.insert(
        "OMXUserOption", userOption3="OD", entityCode="*OBJECT", description="Describe", commandString="DSPOBJD"
    )
    store.insert("OMXStoredSearchTerm", userIDOrUserClass=USER, searchTerm="rebate")
    listed = store.insert("OMXConnectionListExtended", applicationCode="SALES", connectionListCode=USER)
    for component in store.rows("Component", applicationCode="SALES", objectAttribute="PF"):
        store.insert("OMXConnectionListEntryExtended", component, listed, solutionType="1")
    for table in READABLE:
        for field, is_number in store.fields(table).items():
            store.insert("OMXDataDictionary", tableName=table, fieldName=field, fieldType="N" if is_number else "A")
