"""What surrounds the company's work: approvals that wait, attachments, outages, and stock about to be issued."""

from datetime import timedelta

from ...common import Row, fetch_rows
from ..pdf import text_pdf
from ..storage.values import parse_instant
from .builder import Builder
from .plant import STOREROOM

# Process, its object and application, which records are in it, and how many.
IN_WORKFLOW = (
    ("WOAPPROVE", "WORKORDER", "WOTRACK", "siteid = 'BEDFORD' and worktype = 'CM'", 6),
    ("WOREVIEW", "WORKORDER", "WOTRACK", "siteid = 'NASHUA' and worktype = 'CM'", 1),
    ("POAPPROVE", "PO", "PO", "siteid = 'BEDFORD'", 2),
)
FIRST_TASK_NODE = 3
ONE_PIXEL_PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d4944415478da636460f85f0f0002870180eb47ba920000000049454e44ae426082"
)


def add_activity(builder: Builder) -> None:
    builder.flush()
    for process, table, app, condition, count in IN_WORKFLOW:
        waiting = f"select rowid id from {table} where status = 'WAPPR' and {condition} order by 1 desc limit {count}"
        for number, row in enumerate(fetch_rows(builder.connection, waiting)):
            _add_assignment(builder, {"processname": process, "ownertable": table, "ownerid": row["id"]}, app, number)
    _add_outages(builder)
    procedure = text_pdf(["Pump service procedure", "Torque the coupling bolts to 45 Nm."])
    _attach(builder, "WORKORDER", "procedure.pdf", procedure)
    _attach(builder, "WORKORDER", "handover.txt", b"Night shift: the outboard bearing ran at 82 C.\n")
    _attach(builder, "ASSET", "nameplate.png", ONE_PIXEL_PNG)
    for usage_number in ("1001", "1002", "1003"):
        usage = {"invusenum": usage_number, "siteid": "BEDFORD"}
        builder.add("INVUSE", **usage, description="Parts for pump repair", fromstoreloc=STOREROOM)
        builder.add("INVUSELINE", **usage, invuselinenum=1, itemnum="5001", quantity=2, unitcost=24.5, linecost=49)


def _add_assignment(builder: Builder, owner: Row, app: str, number: int) -> None:
    """Of six in a process, the fifth belongs to someone else and the sixth is finished."""
    finished = number == 5
    instance = builder.add("WFINSTANCE", **owner, currnodeid=FIRST_TASK_NODE, active=not finished)
    builder.add(
        "WFASSIGNMENT",
        **owner,
        wfid=instance["wfid"],
        assignid=100 + instance["wfid"],
        nodeid=FIRST_TASK_NODE,
        app=app,
        description="Review and approve",
        roleid="SUPERVISOR",
        assigncode="CHEN" if number == 4 else "WILSON",
        assignstatus="COMPLETE" if finished else "ACTIVE",
        startdate=builder.instant(number + 1),
        duedate=builder.hour(number - 2),
    )


def _add_outages(builder: Builder) -> None:
    """An emergency stops its asset while it is worked on. The row that brings the asset back up holds the hours."""
    for job in fetch_rows(builder.connection, "select * from workorder where downtime and actfinish is not null"):
        outage = {name: job[name] for name in ("assetnum", "location", "siteid", "wonum", "changeby")}
        outage |= {"code": "BRKDWN", "operational": True}
        hours = (parse_instant(job["actfinish"]) - parse_instant(job["actstart"])) / timedelta(hours=1)
        builder.add("ASSETSTATUS", **outage, changedate=job["actstart"], isrunning=False, downtime=0)
        builder.add("ASSETSTATUS", **outage, changedate=job["actfinish"], isrunning=True, downtime=hours)


def _attach(builder: Builder, table: str, file_name: str, content: bytes) -> None:
    """To the first record of the table."""
    title = file_name.partition(".")[0]
    document = builder.add("DOCINFO", document=title, description=title.capitalize(), urlname=file_name)
    builder.add("DOCLINKS", document=title, docinfoid=document["docinfoid"], ownertable=table, ownerid=1)
    builder.connection.execute("insert into sandbox_file values (?, ?)", [document["docinfoid"], content])
