"""People, locations, assets, job plans and PM schedules."""

from dataclasses import dataclass

from ...common import Row
from .builder import ORGANIZATION, Builder

# Each site, with its share of the assets.
SITES = {"BEDFORD": 0.4, "NASHUA": 0.25, "DENVER": 0.15, "TEXAS": 0.1, "FLEET": 0.1}
CRAFT_RATES = {"MECH": 42.5, "ELECT": 48.0, "INSTR": 51.25, "PIPE": 44.0, "HVAC": 46.0}
GROUPS = ("MAINT", "ELEC", "FACIL", "OPS")
STOREROOM = "CENTRAL"
GAUGES = {"PRESSURE": ("PSI", 60, 120), "TEMP-F": ("DEG F", 90, 190), "VIBRATION": ("IPS", 0.05, 0.6)}


@dataclass
class Machine:
    asset: Row
    noun: str
    craft: str
    pm: Row


def add_plant(builder: Builder, items: list[Row], assets: int) -> list[Machine]:
    _add_people(builder)
    for kind, noun, *_ in builder.words["equipment"]:
        builder.add("CLASSSTRUCTURE", classstructureid=kind, classificationid=kind, description=noun)
        _add_job_plan(builder, kind, noun, builder.random.choice(items))
    machines = []
    for site, share in SITES.items():
        builder.add("LOCATIONS", location=STOREROOM, siteid=site, description="Central storeroom", type="STOREROOM")
        for location, description in builder.words["areas"]:
            builder.add("LOCATIONS", location=location, siteid=site, description=description)
        machines += [_add_machine(builder, site, number) for number in range(round(assets * share))]
    return machines


def _add_people(builder: Builder) -> None:
    for index, (person, first, last) in enumerate(builder.words["people"]):
        site, craft = list(SITES)[index % len(SITES)], list(CRAFT_RATES)[index % len(CRAFT_RATES)]
        builder.add(
            "PERSON",
            personid=person,
            firstname=first,
            lastname=last,
            displayname=f"{first} {last}",
            title="Technician" if index else "Maintenance Supervisor",
            department="MAINTENANCE",
            supervisor="WILSON" if index else None,
            primaryemail=f"{person.lower()}@example.com",
            primaryphone=f"555-01{index:02}",
            locationsite=site,
            hiredate=builder.date(builder.random.uniform(400, 7000)),
        )
        builder.add("LABOR", laborcode=person, personid=person, worksite=site)
        builder.add("LABORCRAFTRATE", laborcode=person, craft=craft, rate=CRAFT_RATES[craft])
        builder.add("PERSONGROUPTEAM", persongroup=GROUPS[index % len(GROUPS)], respparty=person)


def _add_job_plan(builder: Builder, kind: str, noun: str, item: Row) -> None:
    description = f"{noun} service"
    plan = builder.add("JOBPLAN", jpnum=f"JP{kind}", description=description, status="ACTIVE", jpduration=4)
    owner = {"jpnum": plan["jpnum"], "jobplanid": plan["jobplanid"], "orgid": ORGANIZATION}
    for number, (step,) in enumerate(builder.words["steps"], 1):
        builder.add("JOBTASK", **owner, jptask=number * 10, description=step, taskduration=1)
    builder.add("JOBLABOR", **owner, craft="MECH", laborhrs=4)
    builder.add("JOBMATERIAL", **owner, itemnum=item["itemnum"], itemqty=1)


def _add_machine(builder: Builder, site: str, number: int) -> Machine:
    random, equipment = builder.random, builder.words["equipment"]
    kind, noun, failure_class, asset_type, maker, craft, *meters = equipment[number % len(equipment)]
    age, price = random.uniform(1500, 7000), round(random.uniform(800, 60000), -1)
    asset = builder.add(
        "ASSET",
        assetnum=str(11400 + number * 10),
        siteid=site,
        description=f"{noun} {number // len(equipment) + 1}",
        status=random.choices(["OPERATING", "NOT READY", "DECOMMISSIONED"], [92, 5, 3])[0] if number else "OPERATING",
        statusdate=builder.instant(age),
        location=builder.pick("areas")[0],
        serialnum=f"{maker[:2]}-{random.randrange(10**7):07}",
        assettag=f"{site[0]}{number:05}",
        assettype=asset_type,
        classstructureid=kind,
        failurecode=failure_class,
        manufacturer=maker,
        vendor=random.choice(["ATLAS", "BAYSTATE", "GRANITE"]),
        priority=random.randint(1, 5),
        installdate=builder.date(age),
        warrantyexpdate=builder.date(age - 1825),
        purchaseprice=price,
        replacecost=round(price * 1.4, 2),
        budgetcost=round(price * 0.05, 2),
        ytdcost=round(price * random.uniform(0, 0.07), 2),
        totalcost=round(price * random.uniform(0.1, 0.9), 2),
        totdowntime=round(random.uniform(0, 200), 1),
        changedate=builder.instant(random.uniform(1, 400)),
    )
    owner = {"assetnum": asset["assetnum"], "siteid": site}
    for meter in " ".join(meters).split():
        _add_meter(builder, owner | {"metername": meter})
    specification = owner | {"classstructureid": kind}
    builder.add(
        "ASSETSPEC", **specification, assetattrid="POWER", numvalue=random.choice([5, 25, 75]), measureunitid="HP"
    )
    builder.add(
        "ASSETSPEC", **specification, assetattrid="SPEED", numvalue=random.choice([1750, 3500]), measureunitid="RPM"
    )
    builder.add("ASSETSPEC", **specification, assetattrid="MATERIAL", alnvalue=random.choice(["Cast iron", "Steel"]))
    pm = builder.add(
        "PM",
        **owner,
        pmnum=str(1001 + number),
        description=f"Service {asset['description'].lower()}",
        status="ACTIVE",
        jpnum=f"JP{kind}",
        worktype="PM",
        priority=3,
        frequency=random.choice([1, 3, 6, 12]),
        frequnit="MONTHS",
        nextdate=builder.date(random.uniform(-90, 10)),
        lastcompdate=builder.date(random.uniform(10, 120)),
    )
    return Machine(asset, asset["description"].lower(), craft, pm)


def _add_meter(builder: Builder, meter: Row) -> None:
    name, random = meter["metername"], builder.random
    unit, reading = None, "AMBER"
    total = random.randrange(1000, 30000)
    for days_ago in (65, 35, 5):
        when = builder.hour(days_ago)
        if name in GAUGES:
            unit, low, high = GAUGES[name]
            reading = str(round(random.uniform(low, high), 2))
            builder.add("MEASUREMENT", **meter, measurementvalue=reading, measuredate=when)
        elif name != "OILCOLOR":
            unit, delta = "MILES" if name == "ODOM-M" else "HOURS", random.randrange(100, 700)
            total += delta
            reading = str(total)
            builder.add("METERREADING", **meter, reading=total, delta=delta, readingdate=when, measureunitid=unit)
    accumulates = unit in ("MILES", "HOURS")
    builder.add(
        "ASSETMETER",
        **meter,
        measureunitid=unit,
        lastreading=reading,
        lastreadingdate=builder.hour(5),
        lifetodate=total if accumulates else 0,
        readingtype="ACTUAL" if accumulates else None,
    )
