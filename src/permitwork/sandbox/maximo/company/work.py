"""Years of work orders, and service requests."""

from collections import Counter

from ...common import Row
from .builder import Builder
from .plant import CRAFT_RATES, GROUPS, STOREROOM, Machine

STATUS_SHARES = {
    "WAPPR": 9, "APPR": 16, "WPCOND": 1, "WSCH": 3, "WMATL": 3, "INPRG": 6, "COMP": 12, "CLOSE": 47, "CAN": 3,
}  # fmt: skip
WORK_TYPE_SHARES = {"PM": 40, "CM": 38, "EM": 10, "INSP": 6, "CAL": 3, "CP": 3}
HISTORY_DAYS = 4 * 365
LONG_LOG = 500
SERVICE_REQUESTS = 120


class WorkHistory:
    """BEDFORD's 1001 has tasks and plans, its 1002 has a very long log, and the awkward texts follow."""

    def __init__(self, builder: Builder, machines: list[Machine], items: list[Row]) -> None:
        self.builder = builder
        self.random = builder.random
        self.machines = machines
        self.items = items
        self.numbers: Counter[str] = Counter()
        self.left = 0

    def add(self, count: int) -> None:
        self.left = count
        bedford = [machine for machine in self.machines if machine.asset["siteid"] == "BEDFORD"]
        nashua = next(machine for machine in self.machines if machine.asset["siteid"] == "NASHUA")
        self._add_job(bedford[0], "APPR", tasks=True, notes=2, details=self.builder.words["details"][-1][0])
        self._add_job(bedford[1], "INPRG", notes=LONG_LOG)
        self._add_job(nashua, "APPR", notes=1)
        for machine, (text,) in zip(bedford[2:], self.builder.words["awkward"], strict=False):
            self._add_job(machine, "WAPPR", summary=text)
        for status in self.random.choices(list(STATUS_SHARES), list(STATUS_SHARES.values()), k=self.left):
            self._add_job(
                self.random.choice(self.machines),
                status,
                tasks=self.builder.chance(0.04),
                notes=self.random.choice((0, 0, 0, 1, 2)),
                details=self.builder.text("details") if self.builder.chance(0.15) else None,
            )

    def _add_job(
        self,
        machine: Machine,
        status: str,
        *,
        tasks: bool = False,
        notes: int = 0,
        details: str | None = None,
        summary: str | None = None,
    ) -> None:
        if self.left == 0:
            return
        site = machine.asset["siteid"]
        self.numbers[site] += 1
        key = {"wonum": str(1000 + self.numbers[site]), "siteid": site}
        is_history = status in ("CLOSE", "CAN")
        age = self.random.uniform(30, HISTORY_DAYS) if is_history else self.random.uniform(12, 150)
        steps = self.builder.words["steps"][: self.left - 1] if tasks else []
        shared = {
            "status": "5CLOSED" if (status, site) == ("CLOSE", "DENVER") else status,
            "historyflag": is_history,
            "assetnum": machine.asset["assetnum"],
            "location": machine.asset["location"],
            "reportdate": self.builder.instant(age),
            "statusdate": self.builder.instant(age - 10),
            "changedate": self.builder.instant(age - 10),
            "changeby": self.builder.person(),
        }
        job = self._kind_of_work(machine, key, status, age) | self._people() | self._schedule(status, age)
        job |= self._plans(machine, key, job["estdur"]) | self._actuals(machine, key, status, age)
        job |= {"description": summary or job["description"], "description_longdescription": details}
        self.builder.add("WORKORDER", **key, **shared, **job, haschildren=bool(steps))
        self.builder.add("WOSTATUS", **key, status=shared["status"], changedate=shared["statusdate"])
        for number, (step,) in enumerate(steps, 1):
            task = {"wonum": f"T{key['wonum']}-{number}", "parent": key["wonum"], "taskid": number * 10}
            self.builder.add("WORKORDER", **task, **shared, siteid=site, description=step, istask=1, woclass="ACTIVITY")
        for number in range(notes):
            _add_note(self.builder, key["wonum"], "WORKORDER", site, age - 10 * (number + 1) / notes)
        self.left -= 1 + len(steps)

    def _kind_of_work(self, machine: Machine, key: Row, status: str, age: float) -> Row:
        work_type = self.random.choices(list(WORK_TYPE_SHARES), list(WORK_TYPE_SHARES.values()))[0]
        priority = 1 if work_type == "EM" else self.random.choice((1, 2, 2, 3, 3, 3, 4, 5, None))
        job = {"worktype": work_type, "wopriority": priority}
        if work_type not in ("CM", "EM"):
            routine = {"pmnum": machine.pm["pmnum"], "jpnum": machine.pm["jpnum"]} if work_type == "PM" else {}
            return job | routine | {"description": self.builder.text("routines").format(machine.noun)}
        problem, summary = self.builder.pick("problems")
        if status in ("COMP", "CLOSE"):
            cause = self.random.choice(("WEAR", "LUBE", "MISALIGN"))
            remedy = self.random.choice(("REPLACE", "ADJUST", "CLEAN"))
            for kind, code in (("PROBLEM", problem), ("CAUSE", cause), ("REMEDY", remedy)):
                self.builder.add(
                    "FAILUREREPORT", **key, type=kind, failurecode=code, assetnum=machine.asset["assetnum"]
                )
        return job | {
            "description": summary.format(machine.noun),
            "failurecode": machine.asset["failurecode"],
            "problemcode": problem,
            "faildate": self.builder.hour(age + 0.1),
            "downtime": work_type == "EM",
        }

    def _people(self) -> Row:
        builder = self.builder
        return {
            "reportedby": builder.person(),
            "supervisor": builder.person() if builder.chance(0.8) else None,
            "lead": builder.person() if builder.chance(0.6) else None,
            "ownergroup": self.random.choice(GROUPS) if builder.chance(0.7) else None,
        }

    def _schedule(self, status: str, age: float) -> Row:
        hour, hours = self.builder.hour, self.random.choice((1, 2, 4, 8))
        start = round(age) - self.random.randint(1, 8) - 14 / 24
        is_scheduled = status not in ("WAPPR", "WSCH", "CAN")
        return {
            "estdur": hours,
            "targstartdate": hour(start),
            "targcompdate": hour(start - self.random.choice((2, 7, 30, 60))),
            "schedstart": hour(start) if is_scheduled else None,
            "schedfinish": hour(start - hours / 24) if is_scheduled else None,
            "actstart": hour(start) if status in ("INPRG", "COMP", "CLOSE") else None,
            "actfinish": hour(start - self.random.randint(1, 20) / 24) if status in ("COMP", "CLOSE") else None,
        }

    def _plans(self, machine: Machine, key: Row, hours: float) -> Row:
        rate, material_cost = CRAFT_RATES[machine.craft], 0.0
        self.builder.add("WPLABOR", **key, wplaborid=str(self.left), craft=machine.craft, laborhrs=hours, rate=rate)
        if key["wonum"] == "1001" or self.builder.chance(0.3):
            quantity, line = self._material()
            material_cost = line["linecost"]
            self.builder.add("WPMATERIAL", **key, **line, itemqty=quantity, location=STOREROOM)
        return {"estlabhrs": hours, "estlabcost": hours * rate, "estmatcost": material_cost}

    def _actuals(self, machine: Machine, key: Row, status: str, age: float) -> Row:
        if status not in ("INPRG", "COMP", "CLOSE"):
            return {}
        when = self.builder.instant(age - 9)
        charge = {
            "refwo": key["wonum"],
            "siteid": key["siteid"],
            "assetnum": machine.asset["assetnum"],
            "transdate": when,
        }
        hours, rate, material_cost = self.random.randint(1, 20) / 2, CRAFT_RATES[machine.craft], 0.0
        labor_cost = round(hours * rate, 2)
        self.builder.add(
            "LABTRANS",
            **charge,
            laborcode=self.builder.person(),
            craft=machine.craft,
            startdate=self.builder.date(age - 9),
            enterdate=when,
            regularhrs=hours,
            payrate=rate,
            linecost=labor_cost,
        )
        if self.builder.chance(0.4):
            quantity, line = self._material()
            material_cost = line["linecost"]
            issue = {"quantity": -quantity, "positivequantity": quantity, "storeloc": STOREROOM, "actualdate": when}
            self.builder.add("MATUSETRANS", **charge, **line, **issue)
        return {"actlabhrs": hours, "actlabcost": labor_cost, "actmatcost": material_cost}

    def _material(self) -> tuple[int, Row]:
        item, quantity = self.random.choice(self.items), self.random.randint(1, 4)
        line = {"itemnum": item["itemnum"], "description": item["description"], "unitcost": item["cost"]}
        return quantity, line | {"linecost": round(quantity * item["cost"], 2)}


def add_service_requests(builder: Builder, machines: list[Machine]) -> None:
    for number in range(SERVICE_REQUESTS):
        asset, age = builder.random.choice(machines).asset, builder.random.uniform(2, 300)
        status = ("NEW", "QUEUED", "INPROG", "PENDING", "RESOLVED", "CLOSED")[number % 6]
        ticket, person = str(1001 + number), builder.person()
        builder.add(
            "SR",
            ticketid=ticket,
            description=builder.text("requests"),
            description_longdescription=builder.text("details") if builder.chance(0.3) else None,
            status=status,
            statusdate=builder.instant(age - 1),
            changedate=builder.instant(age - 1),
            historyflag=status == "CLOSED",
            siteid=asset["siteid"],
            assetsiteid=asset["siteid"],
            assetnum=asset["assetnum"],
            location=asset["location"],
            reportedby=person,
            affectedperson=person,
            reportedemail=f"{person.lower()}@example.com",
            reportdate=builder.instant(age),
            reportedpriority=builder.random.randint(1, 4),
        )
        if status != "NEW":
            _add_note(builder, ticket, "SR", asset["siteid"], age - 1)


def _add_note(builder: Builder, record: str, record_class: str, site: str, days_ago: float) -> None:
    when, author = builder.instant(days_ago), builder.person()
    note = {"recordkey": record, "class": record_class, "siteid": site, "description": builder.text("notes")}
    builder.add("WORKLOG", **note, logtype="WORK", createby=author, createdate=when, modifyby=author, modifydate=when)
