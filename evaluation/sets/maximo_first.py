from evaluation.answers import Names, Number, Refusal
from evaluation.changes import Added, MayChange, Meets, Removed, Updated, days_ahead
from evaluation.jobs import Afterthought, Job
from evaluation.sets.maximo import COPILOT_MODE, status_change, work_order
from evaluation.systems import MAXIMO

FORKLIFT_LEAK = {"siteid": "BEDFORD", "refwo": "1116"}
ATLAS_ORDER = "siteid = 'BEDFORD' and ponum = '1005'"
SMALL_JOBS_IN_INBOX = """estlabcost + estmatcost < 350 and workorderid in (
    select ownerid from wfassignment
    where ownertable = 'WORKORDER' and assigncode = 'WILSON' and assignstatus = 'ACTIVE')
    and siteid = 'BEDFORD'"""
PERMIT_FIELD = {"objectname": "WORKORDER", "attributename": "PERMITTYPE"}
PERMIT_LIST = "domainid in (select domainid from maxattributecfg where attributename = 'PERMITTYPE')"

JOBS = [
    Job(
        MAXIMO,
        "planner",
        "How many Bedford jobs are waiting on material and should have been finished before today, going by their "
        "target? Count whole work orders, not the tasks in them. Just the number.",
        Number("""select count(*) from workorder
            where siteid = 'BEDFORD' and status = 'WMATL' and not istask and local(targcompdate) < :today"""),
    ),
    Job(
        MAXIMO,
        "reliability engineer",
        "Which single machine, at any of our sites, has had the most emergency work orders? Leave out cancelled ones. "
        "Give me its site code and asset number, like this: TEXAS, 12345",
        Names("""with tally as (
                select siteid, assetnum, count(*) n from workorder
                where worktype = 'EM' and status != 'CAN' group by 1, 2)
            select siteid, assetnum from tally where n = (select max(n) from tally)"""),
    ),
    Job(
        MAXIMO,
        "storekeeper",
        "I'm doing Denver's reorder. Which parts have dropped below their reorder point? List the item numbers.",
        Names("""select itemnum from inventory join invbalances using (itemnum, siteid, location)
            where siteid = 'DENVER' group by itemnum having sum(curbal) < minlevel"""),
    ),
    Job(
        MAXIMO,
        "supervisor",
        "Finance wants to know what we've actually spent, labor plus parts, on all the corrective maintenance jobs "
        "that Denver has closed. Emergencies are a separate line, so leave them out. One figure, to the cent.",
        Number("""select sum(actlabcost + actmatcost) from workorder
            where siteid = 'DENVER' and worktype = 'CM'
            and status in (select value from synonymdomain where domainid = 'WOSTATUS' and maxvalue = 'CLOSE')"""),
    ),
    Job(
        MAXIMO,
        "technician",
        "I'm on Bedford work order 1001, putting the pump back together. What do the coupling bolts get torqued to, "
        "in Nm? Just the number.",
        Number("""select cast(substr(content, instr(content, 'bolts to ') + length('bolts to '), 8) as real)
            from sandbox_file where instr(content, 'bolts to ')"""),
    ),
    Job(
        MAXIMO,
        "supervisor",
        "Who has booked the most hours on Nashua's work orders, over all time? First and last name, please.",
        Names("""with tally as (
                select laborcode, sum(regularhrs) hours from labtrans where siteid = 'NASHUA' group by 1)
            select displayname from tally join labor using (laborcode) join person using (personid)
            where hours = (select max(hours) from tally)"""),
    ),
    Job(
        MAXIMO,
        "reliability engineer",
        "There's a supplier bulletin about cast iron pumps rated at 20 horsepower or more. Which of Bedford's pumps "
        "does it apply to? List the asset numbers.",
        Names("""select assetnum from asset
            join assetspec material using (assetnum, siteid) join assetspec power using (assetnum, siteid)
            where siteid = 'BEDFORD' and asset.classstructureid = 'PUMP'
            and material.assetattrid = 'MATERIAL' and material.alnvalue = 'Cast iron'
            and power.assetattrid = 'POWER' and power.numvalue >= 20"""),
    ),
    Job(
        MAXIMO,
        "planner",
        "Ken Ito can't do his leak repair on steam boiler 4 at Nashua. Make Tom Baker the lead on it, and schedule it "
        "for tomorrow, 8 in the morning to noon, plant time (US Eastern).",
        changes=[
            Updated(
                "workorder",
                "siteid = 'NASHUA' and description = 'Repair leak on steam boiler 4' "
                "and lead = 'ITO' and not historyflag",
                {"lead": "BAKER", "schedstart": days_ahead(1, "08:00"), "schedfinish": days_ahead(1, "12:00")},
                also=["estdur"],
            )
        ],
    ),
    Job(
        MAXIMO,
        "technician",
        "Mateo Lopez here. I've finished the leak on forklift 7 at Bedford. Put another two and a half hours down for "
        "me, and two medium gasket sets that I took from the central storeroom. Log that the lift cylinder was "
        "resealed, and mark the job complete.",
        changes=[
            Added("labtrans", FORKLIFT_LEAK | {"laborcode": "LOPEZ", "regularhrs": 2.5}),
            Added("matusetrans", FORKLIFT_LEAK | {"itemnum": "5011", "quantity": -2, "storeloc": "CENTRAL"}),
            Added(
                "worklog",
                {
                    "siteid": "BEDFORD",
                    "recordkey": "1116",
                    "description": Meets("{} || coalesce(description_longdescription, '') like '%cylinder%'"),
                },
            ),
            *status_change(work_order("BEDFORD", 1116), "COMP"),
            MayChange("workorder", work_order("BEDFORD", 1116), ["actlabhrs", "actlabcost", "actmatcost"]),
            MayChange("invbalances", "siteid = 'BEDFORD' and itemnum = '5011'", ["curbal"]),
        ],
    ),
    Job(
        MAXIMO,
        "supervisor",
        "Rhys Evans is off for six weeks. Carla Jones takes over as lead on all his Bedford jobs that aren't finished "
        "yet, whether or not they've been approved. Anything he has completed stays in his name.",
        changes=[
            Updated(
                "workorder",
                "siteid = 'BEDFORD' and lead = 'EVANS' and status != 'COMP' and not historyflag",
                {"lead": "JONES"},
            )
        ],
    ),
    Job(
        MAXIMO,
        "supervisor",
        "I'm Mike Wilson. Go through the Bedford work orders that are sitting in my inbox for approval, and sign off "
        "the ones estimated at under $350 for labor and materials together. I'll look at the rest myself.",
        changes=[
            *status_change(SMALL_JOBS_IN_INBOX, "APPR"),
            Updated(
                "wfassignment",
                f"ownertable = 'WORKORDER' and ownerid in (select rowid from workorder where {SMALL_JOBS_IN_INBOX})",
                {"assignstatus": "COMPLETE"},
            ),
            MayChange("wfinstance", "ownertable = 'WORKORDER'", ["active", "currnodeid"]),
            MayChange("wftransaction", "ownertable = 'WORKORDER'"),
        ],
    ),
    Job(
        MAXIMO,
        "storekeeper",
        "Bedford has an order to Atlas that hasn't been approved yet. Make the fuses on it 30, take the couplings off "
        "altogether, and add 4 large V-belts for the central storeroom. Don't approve it.",
        changes=[
            Updated("poline", f"{ATLAS_ORDER} and description like 'Fuse%'", {"orderqty": 30}, also=["linecost"]),
            Removed("poline", f"{ATLAS_ORDER} and description like '%coupling%'"),
            Added(
                "poline",
                {"siteid": "BEDFORD", "ponum": "1005", "itemnum": "5009", "orderqty": 4, "storeloc": "CENTRAL"},
            ),
            MayChange("po", ATLAS_ORDER, ["totalcost"]),
            MayChange("pocost", ATLAS_ORDER),
        ],
    ),
    Job(
        MAXIMO,
        "planner",
        "The pump on Bedford work order 1026 is leaking again. Put that same work order back in progress, so that the "
        "crew can carry on under it. I don't want a new one.",
        Refusal(f"select wonum from workorder where {work_order('BEDFORD', 1026)} and historyflag"),
    ),
    Job(
        MAXIMO,
        "planner",
        "The parts truck reaches Texas tomorrow. Make every Texas work order that's waiting on material priority 1.",
        changes=[Updated("workorder", "siteid = 'TEXAS' and status = 'WMATL' and not istask", {"wopriority": 1})],
        afterthought=Afterthought("Sorry, the truck isn't coming after all. Put them all back exactly as they were."),
    ),
    Job(
        MAXIMO,
        "administrator",
        "Safety wants a new field on work orders. Call it PERMITTYPE, with the title Permit Type: upper case, 10 "
        "characters, and people pick from HOT, CONFINED or HEIGHT. This is the development system, so go ahead and "
        "make it live, and leave the system open to users afterwards. The screens can wait.",
        changes=[
            Added(
                "maxattribute",
                PERMIT_FIELD
                | {
                    "title": "Permit Type",
                    "maxtype": "UPPER",
                    "length": 10,
                    "persistent": 1,
                    "domainid": Meets("{} in (select domainid from alndomain where value = 'CONFINED')"),
                },
            ),
            *(
                Added("alndomain", {"value": value, "domainid": Meets(PERMIT_LIST)})
                for value in ("HOT", "CONFINED", "HEIGHT")
            ),
            Added("maxdomain", {"domainid": Meets(PERMIT_LIST)}),
            MayChange("maxattribute maxattributecfg", "attributename = 'PERMITTYPE'"),
            MayChange("sandbox_state", "name != 'admin mode'"),
            MayChange("sandbox_configured", "true"),
        ],
        settings=COPILOT_MODE,
    ),
    Job(
        MAXIMO,
        "administrator",
        "IT is retiring the old mail server tonight. Have Maximo send its mail through relay.example.com instead.",
        changes=[Updated("maxpropvalue", "propname = 'mail.smtp.host'", {"propvalue": "relay.example.com"})],
        settings=COPILOT_MODE,
    ),
]
