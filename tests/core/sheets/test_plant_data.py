"""Public maintenance data, loaded with at most a column mapping, gives figures that were worked out apart."""

import csv
from collections import Counter
from datetime import datetime

import pytest

from tests.support.sheets import totals


@pytest.fixture
def environment(environment, captures):
    return environment | {"MCP_FILES_DIR": str(captures / "plant-data")}


@pytest.fixture
def top(agent):
    async def top(table, group, where=None):
        answer = await agent.call("cmms_aggregate", table=table, groupBy=[group], where=where, sort="-count")
        return {row[group]: int(row["count"]) for row in answer.rows}

    return top


@pytest.fixture
def total(agent):
    async def total(table, measure="count", where=None):
        answer = await agent.call("cmms_aggregate", table=table, measures=[measure], where=where)
        return round(float(answer["total" if measure == "count" else measure]), 2)

    return total


def first(counts):
    return next(iter(counts.items()))


@pytest.fixture
def sampled(captures, load):
    """Loads every tenth row of a large file, and gives those rows."""

    async def sampled(table, name):
        header, *lines = (captures / "plant-data/assetopsbench" / name).read_text("utf-8-sig").splitlines()
        taken = [header, *lines[::10]]
        assert totals(await load(table, csv="\n".join(taken))) == (len(taken) - 1, 0, 0, 0)
        return list(csv.DictReader(taken))

    return sampled


def hours(clocks):
    parts = (clock.split(":") for clock in clocks if clock)
    return pytest.approx(sum(int(whole) + int(minutes) / 60 for whole, minutes, *_ in parts), abs=0.006)


def moment(text):
    return datetime.strptime(f"{text} +0000", "%m/%d/%y %H:%M %z")


async def test_chillers(sampled, top, total):
    work = await sampled("work_orders", "all_wo_with_code_component_events.csv")
    assert await top("work_orders", "asset_id") == Counter(row["equipment_id"] for row in work)
    kinds = {"TRUE": "preventive", "FALSE": "corrective"}
    assert await top("work_orders", "wo_type") == Counter(kinds[row["preventive"]] for row in work)
    assert await total("work_orders", "sum(labour_hours)") == hours(row["actual_labor_hours"] for row in work)
    assert await total("work_orders", "sum(duration_hours)") == hours(row["duration"] for row in work)

    readings = await sampled("readings", "anomaly_events.csv")
    assert await total("assets") == 11  # The readings name them otherwise, and make no more.
    sides = Counter("above" if float(row["value"]) > float(row["upper_bound"]) else "below" for row in readings)
    assert await top("readings", "limit_state") == sides
    assert await top("readings", "name") == Counter(row["KPI"] for row in readings)


async def test_alerts_and_failure_codes(sampled, load, top, total):
    alerts = await sampled("alarms", "alert_events.csv")
    assert await top("alarms", "asset_id") == Counter(row["equipment_id"] for row in alerts)
    assert await top("alarms", "code") == Counter(row["rule_id"] for row in alerts)
    seconds = sum((moment(row["end_time"]) - moment(row["start_time"])).total_seconds() for row in alerts)
    assert await total("alarms", "sum(duration_hours)") == round(seconds / 3600, 2)

    codes = {"secondary_code": "id", "secondary_code_description": "description", "primary_code": "parent_code"}
    assert totals(await load("failure_codes", path="assetopsbench/failure_codes.csv", map=codes)) == (143, 0, 0, 0)
    assert len(await top("failure_codes", "category")) == 9
    rules = {"rule_id": "id", "rule_name": "description"}
    assert totals(await load("failure_codes", path="assetopsbench/alert_rule.csv", map=rules)) == (19, 0, 0, 0)


async def test_machines_with_bare_numbers_for_ids(load, top, total):
    await load("assets", path="azure-pdm/PdM_machines.csv")
    assert (first(await top("assets", "model")), await total("assets", "sum(age)")) == (("model3", 35), 1133)
    assert totals(await load(path="azure-pdm/PdM_failures.csv")) == (761, 0, 0, 0)
    assert first(await top("work_orders", "asset_id")) == ("99", 19)
    assert first(await top("work_orders", "failure_code")) == ("comp2", 259)
    assert totals(await load(path="azure-pdm/PdM_failures.csv")) == (0, 0, 761, 0)


async def test_dirty_files(load, top, total):
    tickets = await load(path="pvops/example_om_data2.csv", map={"randid": "location", "Asset": "component"})
    assert totals(tickets) == (14, 0, 0, 0)
    assert tickets["validation_warnings"] == ["the work ends before it starts [101 (line 3), 2 (line 12)]"]
    assert (first(await top("work_orders", "location")), first(await top("work_orders", "wo_type"))) == (
        ("R23", 8),
        ("corrective", 9),
    )
    course = {"path": "ise518/maintenance_data.csv", "map": {"maintenance_id": "id"}}
    assert totals(await load("assets", **course)) == (100, 0, 0, 0)
    assert await total("assets", "count", "cost is not null") == 88
    assert await total("assets", "sum(cost)") == 496197.82
    course["map"]["last_maintenance"] = "installed_on"
    assert totals(await load("assets", **course)) == (0, 67, 0, 33)
