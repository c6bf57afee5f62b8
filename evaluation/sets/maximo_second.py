from evaluation.answers import Names, Number
from evaluation.changes import Added, MayChange, Meets, Updated, containing, days_ahead, result_of
from evaluation.jobs import Job
from evaluation.sets.maximo import COPILOT_MODE, status_change
from evaluation.systems import MAXIMO

COMPRESSOR_HOURS = "siteid = 'FLEET' and assetnum = '11520' and metername = 'RUNHOURS'"
NEW_HOURS = f"select lastreading + 120 from before.assetmeter where {COMPRESSOR_HOURS}"
TO_CANCEL = "siteid = 'BEDFORD' and wonum in ('1006', '1009', '1125')"
HAS_ACTUALS = "(siteid, wonum) in (select siteid, refwo from labtrans)"
NEW_JOB = result_of("""select wonum from workorder
    where not istask and workorderid not in (select workorderid from before.workorder)""")
FIELD_AFTER_SERIAL_NUMBER = Meets("""lower({}) like '%"serialnum"%dataattribute="manufacturer"%</section>%'
    and {} like '%"assetnum"%"description"%"location"%"status"%"serialnum"%'""")

JOBS = [
    Job(
        MAXIMO,
        "planner",
        "How many electrician hours are planned on the Nashua work that's still waiting for approval? Just the number.",
        Number("""select sum(laborhrs * quantity) from wplabor join workorder using (wonum, siteid)
            where siteid = 'NASHUA' and status = 'WAPPR' and craft = 'ELECT'"""),
    ),
    Job(
        MAXIMO,
        "storekeeper",
        "The auditors want the value of everything on the shelves at Texas, at average cost. One figure, to the cent.",
        Number("""select sum(curbal * avgcost) from invbalances join invcost using (itemnum, location, siteid)
            where siteid = 'TEXAS'"""),
    ),
    Job(
        MAXIMO,
        "reliability engineer",
        "I'm reviewing our greasing rounds. Which Bedford machines have had three or more failures that were put down "
        "to poor lubrication? List the asset numbers.",
        Names("""select assetnum from failurereport where siteid = 'BEDFORD' and type = 'CAUSE' and failurecode = 'LUBE'
            group by assetnum having count(*) >= 3"""),
    ),
    Job(
        MAXIMO,
        "administrator",
        "Purchasing says that an order from the ERP never arrived, and that it was keyed against a site we don't have. "
        "Find the stuck message. I only need its id.",
        Names("""select messageid from maxinterror join maxinterrormsg using (messageid)
            where extsysname = 'ERP' and error like '%not a valid site%'"""),
    ),
    Job(
        MAXIMO,
        "technician",
        "At the fleet depot, the air compressor in the compressor room has run 120 hours since its hour meter was last "
        "read. Can you enter the new reading?",
        changes=[
            Added("meterreading", {"siteid": "FLEET", "assetnum": "11520", "reading": result_of(NEW_HOURS)}),
            MayChange("assetmeter", COMPRESSOR_HOURS),
        ],
    ),
    Job(
        MAXIMO,
        "supervisor",
        "Cancel Bedford work orders 1006, 1009 and 1125; we won't be doing them. If one can't be cancelled, leave it "
        "just as it is. Answer with the numbers of any that you had to leave, or NONE.",
        Names(f"select wonum from workorder where {TO_CANCEL} and {HAS_ACTUALS}"),
        status_change(f"{TO_CANCEL} and not {HAS_ACTUALS}", "CAN"),
    ),
    Job(
        MAXIMO,
        "planner",
        'Raise a corrective work order, "Replace drive belts", for the conveyor out in the yard at Denver. Priority 2, '
        'with a target finish a week from today. It has two steps, "Lock out the drive" and then "Fit and tension the '
        'belts", and plan 3 medium V-belts from the central storeroom. Leave it for me to approve.',
        changes=[
            Added(
                "workorder",
                {
                    "siteid": "DENVER",
                    "description": "Replace drive belts",
                    "assetnum": "11580",
                    "worktype": "CM",
                    "wopriority": 2,
                    "status": "WAPPR",
                    "targcompdate": days_ahead(7),
                },
            ),
            Added("workorder", {"parent": NEW_JOB, "istask": 1, "description": containing("Lock out the drive")}),
            Added(
                "workorder",
                {
                    "parent": NEW_JOB,
                    "description": containing("Fit and tension"),
                    "taskid": Meets("{} > (select taskid from workorder where description like 'Lock out the drive%')"),
                },
            ),
            Added("wpmaterial", {"siteid": "DENVER", "itemnum": "5008", "itemqty": 3, "location": "CENTRAL"}),
            MayChange("wostatus", "siteid = 'DENVER' and status = 'WAPPR'"),
        ],
    ),
    Job(
        MAXIMO,
        "supervisor",
        "It's month end at Denver. Close all the preventive maintenance work orders there that have been completed.",
        changes=status_change("siteid = 'DENVER' and worktype = 'PM' and status = 'COMP'", "5CLOSED"),
    ),
    Job(
        MAXIMO,
        "administrator",
        'We need a new choice of asset type: UTILITY, described as "Utility plant". Add it, and then move the steam '
        "boilers at Texas over to it.",
        changes=[
            Added("alndomain", {"domainid": "ASSETTYPE", "value": "UTILITY", "description": "Utility plant"}),
            Updated("asset", "siteid = 'TEXAS' and description like 'Steam boiler%'", {"assettype": "UTILITY"}),
        ],
        settings=COPILOT_MODE,
    ),
    Job(
        MAXIMO,
        "administrator",
        "The technicians want to see who made a machine when they open it in the Assets screen. Show the manufacturer "
        "there, right under the serial number.",
        changes=[Updated("maxpresentation", "app = 'ASSET'", {"presentation": FIELD_AFTER_SERIAL_NUMBER})],
        settings=COPILOT_MODE,
    ),
]
