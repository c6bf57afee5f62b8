"""Public maintenance data, loaded with at most a column mapping, gives the figures that were computed with pandas."""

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


async def test_chillers(load, top, total):
    work = await load(path="assetopsbench/all_wo_with_code_component_events.csv")
    assert (totals(work), work["also_creates"]) == ((4249, 0, 0, 0), {"assets": 11})
    assert first(await top("work_orders", "asset_id")) == ("CWC04014", 524)
    assert await top("work_orders", "wo_type") == {"preventive": 3529, "corrective": 720}
    assert await total("work_orders", "sum(labour_hours)") == 4390.5
    assert await total("work_orders", "sum(duration_hours)") == 12747.5

    assert "also_creates" not in (await load("readings", path="assetopsbench/anomaly_events.csv")).facts
    assert await top("readings", "limit_state") == {"above": 318, "below": 223}
    assert first(await top("readings", "name")) == ("Flow Efficiency", 143)


async def test_alerts_and_failure_codes(load, top, total):
    assert totals(await load("alarms", path="assetopsbench/alert_events.csv")) == (1466, 0, 0, 0)
    assert first(await top("alarms", "asset_id")) == ("CWC04006", 352)
    assert first(await top("alarms", "code")) == ("RUL0018", 617)
    assert await total("alarms", "sum(duration_hours)") == 22448.57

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
