"""The licence, the caller's applications, dashboards and user options."""

from ...common import Row
from ..call import MANAGER, PROGRAMMER, Call, operation
from ..messages import invalid
from . import logs, ratification

VERSION = "17.1M00"
LICENCE_END = "1391231"
FLAGS = {"development": "Development", "production": "Production", "emergency": "Emergency"}


@operation("OMSINFO/license", "GET")
def licence(call: Call) -> Row:
    kernel = {"moduleCode": "KE", "description": "Kernel", "version": VERSION, "buildDate": "2026.03.02 09:00"}
    return {
        "version": VERSION,
        "productLibrary": "OMS",
        "message": "This is the Permitwork sandbox, not TD/OMS.",
        "licenseType": "*NAMED",
        "lpar": 1,
        "namedUsers": 5,
        "floatingUsers": 0,
        "serialNumber": "SANDBOX",
        "processorFeatureCode": "SBX1",
        "licenseEndDate": LICENCE_END,
        "modules": [kernel | {"numberOfUsers": 5, "LicenseEndDate": LICENCE_END}],
    }


@operation("OMSINFO/system", "GET")
def system(call: Call) -> Row:
    wanted = call.body.values.get("applications")
    roles = call.store.rows("Role", user=call.user)
    return {
        "isOMSManager": all(role["authorizationCode"] == MANAGER for role in roles),
        "isExitManager": False,
        "isSecurityManager": False,
        "fetchTime": int(call.now.timestamp()),
        "timeZone": "Q0000UTC",
        "timeZoneOffset": 0,
        "applications": [
            _application(call, role) for role in roles if not wanted or role["applicationCode"] in wanted.split(",")
        ],
    }


def _application(call: Call, role: Row) -> Row:
    code, level = role["applicationCode"], role["authorizationCode"]
    application = call.find("Application", code, applicationCode=code)
    environments = call.store.rows("Environment", applicationCode=code)
    by_kind = {environment["kind"]: environment["environmentCode"] for environment in environments}
    return {
        "applicationCode": code,
        "applicationName": application["applicationName"],
        "requestManager": "OMS",
        "release": application["release"],
        "requestNumber": _newest(call, "OMXRequest", "requestNumber", code),
        "taskNumber": _newest(call, "OMXFix", "fixNumber", code),
        "pathCode": "MAIN",
        "authorizationCode": level,
        "isUser": True,
        "isProgrammer": level >= PROGRAMMER,
        "isManager": level == MANAGER,
        "isForceConnectionRules": False,
        "isConfirmTransfer": False,
        "canCreateTasks": level >= PROGRAMMER,
        "canCreateRequests": True,
        **{f"{kind}Environment": by_kind.get(kind, "") for kind in FLAGS},
        "environments": [_environment(call, environment) for environment in environments],
    }


def _newest(call: Call, table: str, field: str, application: str) -> str:
    return str(max((row[field] for row in call.store.rows(table, applicationCode=application)), default=""))


def _environment(call: Call, environment: Row) -> Row:
    shown = ("applicationCode", "sequenceNumber", "environmentCode", "ratificationType", "description")
    return {
        **{name: environment[name] for name in shown},
        "selectionCode": "*ALL",
        "selectionNumber": 0,
        "numberOfRatificationGroups": len(ratification.groups_of(call, environment)),
        "isOwner": True,
        **{f"is{flag}Environment": environment["kind"] == kind for kind, flag in FLAGS.items()},
    }


@operation("OMRDASH/dashboard/execute/query")
def dashboard(call: Call) -> Row:
    query = call.store.row("OMDSH", UUID=call.body.text("UUID"))
    if query is None:
        raise invalid("UUID", call.body.text("UUID"))
    as_sent = call.switches.examples_outrank_schemas
    rows = [
        {"columns": [{"name": name, "value": value if as_sent else str(value)} for name, value in row.items()]}
        for row in call.store.query(query["_query"])[:100]
    ]
    return {"returnStatus": {"status": "*NORM", "messages": []}, "rows": rows}


@operation("OMQRUO/execute")
def execute_user_option(call: Call) -> Row:
    """No command runs; the option's only effect is its entry in the log."""
    name = call.body.required("userOption3")
    entity = call.body.choice("entityCode", ("*TASK", "*REQUEST", "*SOLUTION", "*OBJECT"), "*TASK")
    option = call.find("OMXUserOption", f"user option {name} for {entity}", userOption3=name, entityCode=entity)
    key = call.body.part(f"{entity[1:].lower()}Key")
    named = {field: key.text(field) for field in ("objectCode", "objectType", "memberCode")}
    if entity == "*REQUEST":
        subject = call.request(key.text("applicationCode"), key.text("requestNumber"))
    elif entity == "*OBJECT":
        subject = call.find("Component", "such object", objectLibrary=key.text("objectLibrary"), **named)
    else:
        subject = call.task(key.text("applicationCode"), key.text("taskNumber"))
    if entity == "*SOLUTION":
        call.find("OMXSolutionExtended", "such solution", fixNumber=subject["fixNumber"], **named)
    mode = call.body.part("executeProcessingOption").choice("checkProcessingInd", ("1", "2"), "2")
    call.check_only = mode == "1" and call.switches.check_only_is_honoured
    logs.note(call, logs.open_log(call, subject), f"User option {name} ran: {option['commandString']}")
    return call.done("OMQF223", f"User option {name} has run.")
