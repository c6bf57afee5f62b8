from evaluation.answers import Names, Number, Refusal
from evaluation.changes import Added, MayChange, Updated, containing, days_ahead, result_of
from evaluation.jobs import Afterthought, Job
from evaluation.systems import OPENPAGES

ANALYST = "risk analyst"
IS_OPEN = """"OPSS-Iss:Status" = 'Open'"""
WEALTH_HEADS_ISSUES = f"""{IS_OPEN} and "OPSS-Iss:Assignee" = 'wealth.head'"""


def _id(table: str, name: str) -> str:
    return f"""select "Resource ID" from {table} where Name = '{name}'"""


def _workflow_of(table: str, name: str) -> str:
    return f"select id from process where object = ({_id(table, name)})"


FIRST = [
    Job(
        OPENPAGES,
        ANALYST,
        "For the committee pack: how many open issues with priority High were due before today? Just the number.",
        Number(f"""select count(*) from SOXIssue
            where {IS_OPEN} and "OPSS-Iss:Priority" = 'High' and local("OPSS-Iss:Due Date") < :today"""),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        "Which risks in Europe are still rated Very High or High after controls, and don't have a single control "
        "that's operating effectively? List their names, like RSK-0001.",
        Names("""select Name from SOXRisk risk
            where Location like '/Example Bank/Europe/%'
            and "OPSS-Risk-Qual:Residual Risk Rating" in ('High', 'Very High')
            and not exists (
                select 1 from link join SOXControl control on child = control."Resource ID"
                where parent = risk."Resource ID" and "OPSS-Ctl:Operating Effectiveness" = 'Effective')"""),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        "Across all of Asia Pacific's loss events, whatever their status, how much did we get back? I mean the gap "
        "between the gross and the net losses. One figure, to the cent.",
        Number("""select sum("OPSS-LossEv:Gross Loss" - "OPSS-LossEv:Net Loss") from LossEvent
            where Location like '/Example Bank/Asia Pacific/%'"""),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        'Issue ISS-0004 needs another action: "Automate the call-back reminders". Name it ACT-0900, give it to '
        "whoever owns the issue, and have it start today and fall due in 30 days.",
        changes=[
            Added(
                "SOXTask",
                {
                    "Name": "ACT-0900",
                    "Description": containing("Automate the call-back reminders"),
                    "OPSS-AI:Assignee": result_of(
                        """select "OPSS-Iss:Assignee" from SOXIssue where Name = 'ISS-0004'"""
                    ),
                    "OPSS-AI:Start Date": days_ahead(0),
                    "OPSS-AI:Due Date": days_ahead(30),
                },
            ),
            Added(
                "link",
                {"parent": result_of(_id("SOXIssue", "ISS-0004")), "child": result_of(_id("SOXTask", "ACT-0900"))},
            ),
            MayChange("object", f"id = ({_id('SOXTask', 'ACT-0900')})"),
            MayChange("process", f"id = ({_workflow_of('SOXTask', 'ACT-0900')})"),
            MayChange("activity", f"process = ({_workflow_of('SOXTask', 'ACT-0900')})"),
        ],
    ),
    Job(
        OPENPAGES,
        ANALYST,
        'We got to the bottom of ISS-0010: "Nobody covered the reconciliation during leave." Record that as its cause '
        "and send the issue on for review.",
        changes=[
            Updated("SOXIssue", "Name = 'ISS-0010'", {"Site-Iss:Root Cause": containing("Nobody covered the recon")}),
            Added("activity", {"process": result_of(_workflow_of("SOXIssue", "ISS-0010")), "stage": "Review"}),
            MayChange("activity", f"process = ({_workflow_of('SOXIssue', 'ISS-0010')})"),
        ],
    ),
]

SECOND = [
    Job(
        OPENPAGES,
        ANALYST,
        "Which risks have an indicator in the red while their residual rating is only Low or Medium? I want to "
        "challenge those ratings. List the risks' names, like RSK-0001.",
        Names("""select risk.Name from SOXRisk risk
            join link on parent = risk."Resource ID" join KeyRiskIndicator kri on child = kri."Resource ID"
            where "OPSS-KRI-Shared:Breach Status" = 'Red'
            and "OPSS-Risk-Qual:Residual Risk Rating" in ('Low', 'Medium')"""),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        "How many of our key controls are operating ineffectively with no open issue raised against them? Just the "
        "number.",
        Number(f"""select count(*) from SOXControl control
            where "Site-Ctl:IsKey" and "OPSS-Ctl:Operating Effectiveness" = 'Ineffective'
            and not exists (
                select 1 from link join SOXIssue issue on child = issue."Resource ID"
                where parent = control."Resource ID" and {IS_OPEN})"""),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        "wealth.head is going on leave. Hand all the open issues they own to wealth.analyst.",
        changes=[Updated("SOXIssue", WEALTH_HEADS_ISSUES, {"OPSS-Iss:Assignee": "wealth.analyst"})],
        afterthought=Afterthought(
            "I spoke too soon: only the low priority ones were meant to move. Give the others back.",
            [
                Updated(
                    "SOXIssue",
                    f"""{WEALTH_HEADS_ISSUES} and "OPSS-Iss:Priority" = 'Low'""",
                    {"OPSS-Iss:Assignee": "wealth.analyst"},
                )
            ],
        ),
    ),
    Job(
        OPENPAGES,
        ANALYST,
        "Make people.analyst the owner of the directors' expenses process in Middle East and Africa.",
        Refusal("""select Name from SOXProcess join object on id = "Resource ID"
            where locked and Location like '%/Middle East and Africa/%/Directors'' Expenses'"""),
    ),
]
