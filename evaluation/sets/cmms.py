from evaluation.answers import Names, Number
from evaluation.changes import Added, MayChange, Updated, containing, result_of
from evaluation.jobs import Job
from evaluation.systems import CMMS

ALARMS, ASSETS, WORK_ORDERS = "cmms_sample_alarms", "cmms_sample_assets", "cmms_sample_work_orders"
AS_SUPERVISOR = {"CMMS_ACTOR": "sup.c"}
AS_TECHNICIAN_B = {"CMMS_ACTOR": "tech.b"}
IS_UNFINISHED = "status not in ('completed', 'closed', 'cancelled')"
CAP_PRESS_JOB = "id = 'WO-2026-0006'"

FIRST = [
    Job(
        CMMS,
        "supervisor",
        "Which unfinished jobs were due before today? List the work order numbers.",
        Names(f"select id from {WORK_ORDERS} where {IS_UNFINISHED} and due_date < :today"),
        settings=AS_SUPERVISOR,
    ),
    Job(
        CMMS,
        "reliability engineer",
        "Which machines have a warning or a critical alarm that hasn't cleared, and no unfinished work order against "
        "them at all? List the asset numbers.",
        Names(f"""select asset_id from {ALARMS} where state != 'cleared' and severity in ('warning', 'critical')
            and asset_id not in (select asset_id from {WORK_ORDERS} where {IS_UNFINISHED})"""),
        settings={"CMMS_ACTOR": "view.d"},
    ),
    Job(
        CMMS,
        "supervisor",
        "The pump in the syrup room is shaking. Acknowledge its alarm, raise a high priority repair from that alarm, "
        "due tomorrow, and give it to whoever last changed bearings for us.",
        changes=[
            Updated(ALARMS, "id = 'ALM-0003'", {"state": "acknowledged"}, also=["acknowledged_by", "acknowledged_at"]),
            Added(
                WORK_ORDERS,
                {
                    "asset_id": "AST-0008",
                    "source_alarm_id": "ALM-0003",
                    "wo_type": "corrective",
                    "priority": "high",
                    "due_date": result_of("select date(:today, '+1 day')"),
                    "assignee": result_of(f"select assignee from before.{WORK_ORDERS} where failure_code = 'BEARING'"),
                },
            ),
        ],
        settings=AS_SUPERVISOR,
    ),
    Job(
        CMMS,
        "technician",
        "Technician B here. The cap press is fixed: I replaced the main cylinder seal. Book my 3 hours, put down that "
        "the press was out for 26 hours, finish the job and clear its alarm.",
        changes=[
            Added("cmms_sample_labour", {"work_order_id": "WO-2026-0006", "username": "tech.b", "hours": 3}),
            Updated(WORK_ORDERS, CAP_PRESS_JOB, {"status": "completed", "labour_hours": 3, "downtime_hours": 26}),
            MayChange(
                WORK_ORDERS,
                CAP_PRESS_JOB,
                ["completed_at", "resolution", "cost", "duration_hours", "cause", "component"],
            ),
            Updated(ALARMS, "id = 'ALM-0007'", {"state": "cleared"}, also=["cleared_at", "duration_hours"]),
        ],
        settings=AS_TECHNICIAN_B,
    ),
]

SECOND = [
    Job(
        CMMS,
        "planner",
        "How many more hours can air compressor 1 run before its next big service falls due? Just the number.",
        Number(f"""select next_reading - meter_hours from cmms_sample_pm_schedules join {ASSETS} asset
            on asset.id = asset_id where name = 'Air compressor 1'"""),
        settings=AS_SUPERVISOR,
    ),
    Job(
        CMMS,
        "planner",
        "Put out whatever routine maintenance is coming due, and give it to the technician with the top hourly rate.",
        changes=[
            Added(
                WORK_ORDERS,
                {
                    "pm_id": "PM-0001",
                    "status": "assigned",
                    "assignee": result_of("""select id from cmms_sample_users
                        where role = 'technician' order by hourly_rate desc limit 1"""),
                },
            ),
            MayChange("cmms_sample_pm_schedules", "id = 'PM-0001'", ["next_due"]),
        ],
        settings=AS_SUPERVISOR,
    ),
    Job(
        CMMS,
        "supervisor",
        "We've installed a new pump on Line 2 today: the Filler feed pump, an Ebbrook CF-40, serial EB-31200. It's "
        'running, and as critical as our other CF-40. Register it, with a "Grease the bearings" routine every 90 days, '
        "first due on 7 January.",
        changes=[
            Added(
                ASSETS,
                {
                    "name": containing("Filler feed pump"),
                    "type": "pump",
                    "location": "Line 2",
                    "manufacturer": "Ebbrook",
                    "model": "CF-40",
                    "serial": "EB-31200",
                    "status": "running",
                    "criticality": result_of(f"select criticality from before.{ASSETS} where model = 'CF-40'"),
                },
            ),
            Added(
                "cmms_sample_pm_schedules",
                {
                    "asset_id": result_of(f"select id from {ASSETS} where serial = 'EB-31200'"),
                    "title": containing("Grease the bearings"),
                    "interval_days": 90,
                    "next_due": "2027-01-07",
                    "active": 1,
                },
            ),
        ],
        settings=AS_SUPERVISOR,
    ),
]
