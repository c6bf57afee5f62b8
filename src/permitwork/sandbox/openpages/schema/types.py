"""The object types of the sandbox's site. Groups that begin with `OPSS` are stock; `Site` ones are its own."""

from .model import RESOURCE_ID, Association, Choice, Field, Kind, ObjectType

ROOT = "/_op_sox/Project/Default"
DOCUMENTATION = f"{ROOT}/ICDocumentation"
FILES = "/_op_sox_documents/Files and Forms"


def _label(name: str, label: str = "") -> str:
    return label or name.rpartition(":")[2]


def _plain(name: str, kind: Kind = Kind.STRING) -> Field:
    return Field(name, _label(name), kind)


def _user(name: str, label: str = "") -> Field:
    return Field(name, _label(name, label), Kind.STRING, holds_users=True)


def _choices(*choices: str | Choice) -> tuple[Choice, ...]:
    return tuple(Choice(choice, choice) if isinstance(choice, str) else choice for choice in choices)


def _enum(name: str, *choices: str | Choice, required: bool = False) -> Field:
    return Field(name, _label(name), Kind.ENUM, _choices(*choices), required=required)


def _domain(name: str) -> Field:
    choices = _choices("Compliance", "Financial Management", "Fraud, Theft and Misuse", "Operational", "Technology")
    return Field(name, "Domain", Kind.MULTI_ENUM, choices)


SYSTEM_FIELDS = (
    Field(RESOURCE_ID, RESOURCE_ID, Kind.ID, required=True, read_only=True),
    Field("Comment", "Comment", Kind.STRING, minimum=1),
    Field("Created By", "Created By", Kind.INTEGER, required=True, read_only=True, minimum=1),
    Field("Creation Date", "Creation Date", Kind.DATE, required=True, read_only=True),
    Field("Description", "Description", Kind.STRING),
    Field("Last Modification Date", "Last Modification Date", Kind.DATE, required=True, read_only=True),
    Field("Last Modified By", "Last Modified By", Kind.INTEGER, required=True, read_only=True, minimum=1),
    Field("Location", "Folder", Kind.STRING, required=True, read_only=True),
    Field("Name", "Name", Kind.STRING, required=True, read_only=True),
    Field("Orphan", "Orphan", Kind.STRING, read_only=True, minimum=1),
    Field("Title", "Title", Kind.STRING),
)

RATINGS = ("Low", "Medium", "High", "Very High")
ASSESSMENT = ("Awaiting Assessment", "Awaiting Approval", "Approved")
EFFECTIVENESS = ("Effective", "Ineffective", "Not Determined")
SUBMITTED = ("OPSS-AI:Status", ("Awaiting Approval", "Closed"))

ENTITY = (
    _enum("OPSS-BusEnt:Entity Type", "Headquarters", "Region", "Division"),
    _user("OPSS-BusEnt:Executive Owner"),
)
PROCESS = (_user("OPSS-Process:Owner"), _enum("OPSS-Process:Status", *ASSESSMENT))
RISK = (
    _user("OPSS-Risk:Owner"),
    _enum("OPSS-Risk:Status", *ASSESSMENT),
    _domain("OPSS-Risk:Domain"),
    _enum("OPSS-Risk-Qual:Inherent Impact", *RATINGS),
    _enum("OPSS-Risk-Qual:Inherent Likelihood", *RATINGS),
    _enum("OPSS-Risk-Qual:Inherent Risk Rating", *RATINGS),
    _enum("OPSS-Risk-Qual:Residual Impact", *RATINGS),
    _enum("OPSS-Risk-Qual:Residual Likelihood", *RATINGS),
    _enum("OPSS-Risk-Qual:Residual Risk Rating", *RATINGS),
    _user("Site-Risk:Owner"),
    _enum("Site-Risk:Velocity", Choice("1", "Years"), Choice("2", "Months"), Choice("3", "Weeks"), Choice("4", "Days")),
    _plain("Site-Risk:Exposure", Kind.CURRENCY),
    _plain("Site-Risk:Probability", Kind.FLOAT),
    _plain("Site-Risk:Treatment Plan", Kind.LARGE_STRING),
)
CONTROL = (
    _user("OPSS-Ctl:Control Owner"),
    _enum("OPSS-Ctl:Status", *ASSESSMENT),
    _enum("OPSS-Ctl:Design Effectiveness", *EFFECTIVENESS),
    _enum("OPSS-Ctl:Operating Effectiveness", *EFFECTIVENESS),
    _enum("OPSS-Ctl:Control Type", "Preventive", "Detective", "Corrective"),
    _enum("OPSS-Ctl:Control Method", "Manual", "Automated"),
    Field("Site-Ctl:IsKey", "Key Control", Kind.BOOLEAN),
    _plain("Site-Ctl:Procedure", Kind.MEDIUM_STRING),
)
ISSUE = (
    _user("OPSS-Iss:Assignee", "Issue Owner"),
    _enum("OPSS-Iss:Status", "Open", "Closed"),
    _enum("OPSS-Iss:Priority", "Low", "Medium", "High", Choice("Urgent", "Urgent", hidden=True)),
    _plain("OPSS-Iss:Due Date", Kind.DATE),
    _enum("OPSS-Iss:Issue Type", "Control Design", "Control Operation", "Documentation", "Policy Breach"),
    _domain("OPSS-Iss:Domain"),
    _enum("Site-Iss:Source", Choice("Internal Audit", "Audit"), "Regulator", "Self-Identified"),
    _plain("Site-Iss:Root Cause", Kind.MEDIUM_STRING),
)
ACTION_ITEM = (
    _plain("OPSS-AI:Actual Completion Date", Kind.DATE),
    _plain("OPSS-AI:Additional Description"),
    Field("OPSS-AI:Approve Reject", "Approve / Reject", Kind.ENUM, _choices("Approve", "Reject"), shown_when=SUBMITTED),
    _user("OPSS-AI:Assignee", "Action Assignee"),
    _plain("OPSS-AI:Due Date", Kind.DATE),
    _plain("OPSS-AI:Expected Completion Date", Kind.DATE),
    Field(
        "OPSS-AI:Issue Owner for Approval",
        "Issue Owner for Approval",
        Kind.STRING,
        holds_users=True,
        shown_when=SUBMITTED,
    ),
    Field("OPSS-AI:Percent Complete", "Percent Complete", Kind.INTEGER, minimum=0, maximum=100),
    _plain("OPSS-AI:Start Date", Kind.DATE),
    _enum("OPSS-AI:Status", "Open", "Awaiting Approval", "Closed"),
    Field(
        "OPSS-AI:Submit for Approval",
        "Submit for Approval",
        Kind.ENUM,
        _choices("Yes", "No"),
        shown_when=("OPSS-AI:Status", ("Open",)),
    ),
)
LOSS_EVENT = (
    _enum("OPSS-LossEv:Status", "Open", "Awaiting Approval", "Approved"),
    _plain("OPSS-LossEv:Gross Loss", Kind.CURRENCY),
    _plain("OPSS-LossEv:Net Loss", Kind.CURRENCY),
    Field("Site-LossEv:Discovery Date", "Discovery Date", Kind.DATE, required=True),
)
INDICATOR = (
    _enum("OPSS-KRI-Shared:Breach Status", "Green", "Yellow", "Red"),
    _plain("OPSS-KRI-Shared:Red Threshold", Kind.FLOAT),
    Field("Site-KRI:Latest Value", "Latest Value", Kind.FLOAT, read_only=True, computed=True),
)
PLAN_ITEM = (
    _enum("Site-Plan:Status", "Planned", "In Progress", "Closed", required=True),
    Field("Site-Plan:Hrs", "Planned Hours", Kind.INTEGER, minimum=1),
)

TYPES = (
    ObjectType("SOXBusEntity", "Business Entity", "Business Entities", f"{ROOT}/BusinessEntity", ENTITY),
    ObjectType("SOXProcess", "Process", "Processes", f"{DOCUMENTATION}/Processes", PROCESS),
    ObjectType("SOXRisk", "Risk", "Risks", f"{DOCUMENTATION}/Risks", RISK),
    ObjectType("SOXControl", "Control", "Controls", f"{DOCUMENTATION}/Controls", CONTROL),
    ObjectType("SOXIssue", "Issue", "Issues", f"{ROOT}/Issue", ISSUE),
    ObjectType("SOXTask", "Action Item", "Action Items", f"{ROOT}/IssueActionItems", ACTION_ITEM),
    ObjectType("SOXTest", "Test Plan", "Test Plans", f"{DOCUMENTATION}/Tests"),
    ObjectType("LossEvent", "Loss Event", "Loss Events", f"{DOCUMENTATION}/Loss Events", LOSS_EVENT),
    ObjectType("KeyRiskIndicator", "KRI", "KRIs", f"{DOCUMENTATION}/KRI's", INDICATOR),
    ObjectType("AuditProgram", "Audit", "Audits", f"{DOCUMENTATION}/Audits"),
    ObjectType("Audit Plan Item", "Plan Item", "Plan Items", f"{ROOT}/Audit Plan Item", PLAN_ITEM),
    ObjectType("Policy", "Policy", "Policies", f"{DOCUMENTATION}/Policies"),
    ObjectType("Vendor", "Vendor", "Vendors", f"{DOCUMENTATION}/Vendors"),
    ObjectType("Location", "Location", "Locations", f"{DOCUMENTATION}/Locations"),
    ObjectType("Register", "Model Use Case", "Model Use Cases", f"{DOCUMENTATION}/Registers"),
    ObjectType("Resource", "Asset", "Assets", f"{DOCUMENTATION}/Resources"),
    ObjectType("RiskEntity", "System", "Systems", f"{DOCUMENTATION}/Risk Entities"),
    ObjectType("SOXDocument", "File", "Files", FILES),
    ObjectType("SOXExternalDocument", "Link", "Links", FILES),
    ObjectType("SOXSignature", "Signature", "Signatures", f"{DOCUMENTATION}/Signatures"),
)

CHILDREN = {
    "SOXBusEntity": (
        "SOXBusEntity",
        "SOXProcess",
        "SOXIssue",
        "LossEvent",
        "AuditProgram",
        "Policy",
        "Vendor",
        "Location",
        "Register",
        "Resource",
        "RiskEntity",
    ),
    "SOXProcess": ("SOXRisk", "SOXIssue"),
    "SOXRisk": ("SOXControl", "SOXIssue", "KeyRiskIndicator", "LossEvent"),
    "SOXControl": ("SOXIssue", "SOXTest"),
    "SOXIssue": ("SOXDocument", "SOXExternalDocument"),
    "SOXTask": ("SOXDocument", "SOXExternalDocument", "SOXSignature"),
}
ASSOCIATIONS = (
    Association("SOXIssue", "SOXTask", min_parents=1),
    Association("AuditProgram", "Audit Plan Item", max_parents=1),
    Association("Vendor", "SOXRisk", enabled=False),
    *(Association(parent, child) for parent, children in CHILDREN.items() for child in children),
)
