"""What other plants' files call our fields. A heading that could mean two things is not listed."""

ASSET_NAME = "asset_name"  # No column of ours: it finds a row's asset, or names a new one.

_THINGS = ("asset", "equipment", "equip", "machine")
_NUMBERS = ("", "id", "no", "num", "number", "tag", "code")
_ASSET_IDS = " ".join(thing + number for thing in _THINGS for number in _NUMBERS)
_ASSET_NAMES = " ".join(f"{thing}name" for thing in _THINGS)
_WORK_IDS = " ".join(work + number for work in ("wo", "workorder", "job", "ticket") for number in _NUMBERS[:5])
_ON_ASSET = {"asset_id": _ASSET_IDS, ASSET_NAME: _ASSET_NAMES}
_MOMENT = "datetime timestamp date"

_HEADINGS = {
    "assets": {
        "id": f"{_ASSET_IDS} tag",
        "name": _ASSET_NAMES,
        "type": "assettype equipmenttype machinetype",
        "manufacturer": "make",
        "serial": "serialno serialnum serialnumber",
        "installed_on": "installdate installationdate installed",
        "cost": "purchaseprice",
        "parent_id": "parent",
    },
    "locations": {"id": "location locationid locationcode", "name": "locationname", "parent_id": "parent"},
    "users": {"id": "username user userid login", "display_name": "name fullname", "hourly_rate": "rate"},
    "work_orders": {
        **_ON_ASSET,
        "id": _WORK_IDS,
        "title": "summary",
        "description": "wodescription workdescription problem problemdescription",
        "wo_type": "type worktype workordertype maintenancetype",
        "priority": "wopriority workpriority",
        "assignee": "assignedto technician",
        "created_at": "created reported raised createddate datecreated reportdate reporteddate datereported",
        "started_at": "start startdate starttime datestart actstart actualstart",
        "completed_at": f"end enddate endtime dateend finish actfinish actualfinish completed completeddate "
        f"datecompleted completiondate {_MOMENT}",
        "due_date": "due duedate targcompdate",
        "component": "comp",
        "failure_code": "failure failuremode",
        "resolution": "action actiontaken remedy",
        "labour_hours": "laborhours actuallaborhours actuallabourhours actlabhrs labourh laborh labourhrs laborhrs",
        "duration_hours": "duration durationh durationhrs",
        "downtime_hours": "downtimeh downtimehrs",
        "cost": "totalcost actualcost acttotalcost",
    },
    "alarms": {
        **_ON_ASSET,
        "id": "alarmid alertid",
        "code": "alarmcode errorcode errorid ruleid",
        "message": "description text",
        "raised_at": f"start starttime raised {_MOMENT}",
        "cleared_at": "end endtime cleared",
    },
    "meters": {**_ON_ASSET, "id": "meterid", "name": "meter metername", "unit": "units uom"},
    "readings": {
        **_ON_ASSET,
        "name": "metername kpi measurement",
        "read_at": f"readingdate {_MOMENT}",
        "value": "reading",
        "lower_limit": "lowerbound",
        "upper_limit": "upperbound",
        "score": "anomalyscore",
    },
    "pm_schedules": {
        **_ON_ASSET,
        "id": "pm pmid pmnum",
        "wo_type": "type worktype",
        "next_due": "nextdate nextduedate",
    },
    "labour": {"work_order_id": _WORK_IDS, "username": "user technician", "worked_on": "date", "hourly_rate": "rate"},
    "failure_codes": {"id": "code failurecode"},
}


def aliases_of(table: str) -> dict[str, str]:
    return {heading: name for name, headings in _HEADINGS[table].items() for heading in headings.split()}
