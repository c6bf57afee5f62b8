"""Each expected figure is worked out here by SQL or by hand, with none of the product's code."""

import csv
import random
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.support.browser import browser_page
from tests.support.terminal import run
from tests.systems.cmms.plants import NOW, load_history

TYPES = ["Corrective", "EM", "preventive", "PM", "project", None]


@pytest.fixture
def environment(tmp_path, store_settings):
    return store_settings | {"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_APPROVAL": "client", "CMMS_FIXED_NOW": NOW}


def random_history(count):
    dice = random.Random(7)

    def sometimes(value):
        return value if dice.random() < 0.85 else None

    for number in range(count):
        created = datetime(2025, 6, 1, tzinfo=UTC) + timedelta(days=dice.randrange(0, 490, 7))
        started = created + timedelta(hours=dice.randrange(200))
        status = dice.choice(["closed", "closed", "completed", "open", "on_hold", "cancelled"])
        finished = started + timedelta(minutes=dice.randrange(-60, 900))
        yield {
            "asset_id": sometimes(f"P{dice.randrange(6)}"),
            "status": status,
            "wo_type": dice.choice(TYPES),
            "parent_id": "WO-1" if number % 11 == 0 else None,
            "created_at": created.isoformat(),
            "started_at": sometimes(started.isoformat()),
            "completed_at": sometimes(finished.isoformat()) if status in ("closed", "completed") else None,
            "due_date": sometimes((created + timedelta(days=dice.randrange(9))).date().isoformat()),
            "downtime_hours": sometimes(dice.randrange(40) / 4),
            "cost": sometimes(dice.randrange(900)),
        }


def by_sql(rows, since, until):
    hours = ((date.fromisoformat(until) - date.fromisoformat(since)).days + 1) * 24
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"create table wo ({', '.join(rows[0])})")
        database.executemany(f"insert into wo values (:{', :'.join(rows[0])})", rows)
        database.executescript(f"""
            create view job as select *, status in ('closed', 'completed') done, wo_type in ('Corrective', 'EM') failed,
                wo_type in ('preventive', 'PM') pm, (julianday(completed_at) - julianday(started_at)) * 24 repair
                from wo where parent_id is null and status != 'cancelled';
            create view inside as select * from job where date(created_at) between '{since}' and '{until}';
            create view stop as select asset_id, max(downtime_hours) down, max(failed) failed from inside
                where asset_id is not null group by asset_id, created_at;""")
        uptime = f"(count(distinct asset_id) * {hours} - sum(down))"
        figures = {
            "jobs": "select count(*) from inside",
            "mtbf": f"select {uptime} / sum(failed) from stop",
            "mttr": "select avg(repair) from inside where failed and done and repair >= 0",
            "downtime": "select sum(down) from stop",
            "availability": f"select 100 * {uptime} / (count(distinct asset_id) * {hours}) from stop",
            "pm_compliance": f"""select 100 * avg(done and date(completed_at) <= due_date) from job
                where pm and due_date between '{since}' and '{until}'
                and (completed_at is not null or not done and due_date < '2026-10-09')""",
            "reactive_share": "select 100 * avg(failed) from inside where failed or pm",
            "backlog": "select count(*) from job where not done",
        }
        worst = {
            "failures": "select asset_id, sum(failed) n from stop",
            "downtime_hours": "select asset_id, sum(down) n from stop",
            "cost": f"""select asset_id, sum(cost) n from wo
                where asset_id is not null and date(created_at) between '{since}' and '{until}'""",
        }
        old = "select count(*) from job where not done and julianday('2026-10-09') - julianday(created_at) > 365"
        return (
            {name: database.execute(query).fetchone()[0] for name, query in figures.items()},
            {
                by: database.execute(f"{query} group by 1 order by 2 desc, 1 limit 5").fetchall()
                for by, query in worst.items()
            },
            database.execute(old).fetchone()[0],
        )


def explained(answer):
    return {row["kpi"]: row for row in answer.tables["kpi"]}


async def load(agent, rows):
    assets = [{"id": name} for name in {row.get("asset_id") for row in rows} - {None}]
    assert not (await load_history(agent, assets=assets, work_orders=rows)).is_error


async def test_every_figure_agrees_with_sql(agent):
    rows = list(random_history(500))
    await load(agent, rows)
    for since, until in [("2025-06-01", "2026-10-09"), ("2026-01-04", "2026-03-29")]:
        answer = await agent.call("cmms_kpis", since=since, until=until)
        figures, worst, old = by_sql(rows, since, until)
        assert {name: answer[name] for name in figures} == pytest.approx(figures, abs=0.0051)
        for by, ranking in worst.items():
            lines = [line for line in answer.tables["worst_by"] if line["worst_by"] == by]
            assert [(line["asset"], float(line[by])) for line in lines] == ranking
        assert f"over 365 days={old}" in explained(answer)["backlog"]["inputs"]
    whole = await agent.call("cmms_kpis")
    assert whole["left_out"]["tasks"] == 46
    assert "ends before it starts=" in explained(whole)["mttr"]["left_out"]
    assert 'type "project"=' in explained(whole)["reactive_share"]["left_out"]


async def test_public_failures_stop_a_machine_once_and_what_they_lack_is_undefined(agent, captures):
    lines = list(csv.DictReader((captures / "plant-data/azure-pdm/PdM_failures.csv").read_text().splitlines()))
    await load(
        agent,
        [
            {"asset_id": one["machineID"], "completed_at": one["datetime"], "failure_code": one["failure"]}
            for one in lines
        ],
    )
    answer = await agent.call("cmms_kpis", since="2015-01-01", until="2015-12-31")
    assert (answer["jobs"], answer["mtbf"]) == (761, round(98 * 8760 / 719, 2))
    assert explained(answer)["mtbf"]["left_out"] == "same asset and instant as another=42"
    assert [answer[name] for name in ("mttr", "downtime", "availability", "pm_compliance")] == [None] * 4
    worst = await agent.call("cmms_kpis", where="asset_id = '99'")  # The period is still the whole file's.
    assert (worst["period"], worst["jobs"]) == ("2015-01-02 to 2015-12-31", 19)
    never = await agent.call("cmms_kpis", where="asset_id = '6'")
    assert (never["mtbf"], explained(never)["mtbf"]["value"]) == (None, "undefined: no failures")


async def test_an_mttr_from_a_minority_of_repairs_says_so(agent):
    done = {"wo_type": "CM", "completed_at": "2026-01-03T10:00:00"}
    await load(agent, [done | {"id": "1", "duration_hours": 2}, done | {"id": "2"}, done | {"id": "3"}])
    answer = await agent.call("cmms_kpis")
    assert (answer["mttr"], answer["mttr_from"]) == (2, "1 timed; 2 more record no repair time")


async def test_work_types_and_grace_are_site_settings(agent, connect):
    late = {"wo_type": "Wartung", "due_date": "2026-01-01", "completed_at": "2026-01-03T10:00:00"}
    await load(agent, [late, {"wo_type": "Störung"}])
    assert (await agent.call("cmms_kpis"))["reactive_share"] is None
    site = await connect(KPI_REACTIVE_TYPES="STÖRUNG", KPI_PREVENTIVE_TYPES="wartung", KPI_GRACE_DAYS="2")
    answer = await site.call("cmms_kpis")
    assert (answer["reactive_share"], answer["pm_compliance"]) == (50, 100)
    assert (await site.fail("cmms_kpis", since="2026-02-01", until="2026-01-01")).code == "bad_arguments"


async def test_the_report_is_one_page_in_which_text_stays_text(agent, environment, tmp_path):
    name = "<img src=x onerror=alert(1)>" + "W" * 80
    await load(agent, [{"asset_id": name, "wo_type": "CM", "created_at": "2026-01-01", "cost": 1234.5}])
    (tmp_path / "notes.html").write_text("mine")
    assert "not an earlier report" in run(environment, "report", "-o", "notes.html").stdout
    assert "1 jobs from the CMMS" in run(environment, "report").stdout
    async with browser_page(viewport={"width": 360, "height": 700}) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        await page.goto((tmp_path / "report.html").as_uri())
        assert len(requests) == 1
        assert await page.locator("#mtbf strong").inner_text() == "24 hours"
        assert await page.locator("#mttr strong").inner_text() == "Undefined"
        assert await page.get_by_role("rowheader", name=name).count() == 2
        assert await page.evaluate("document.documentElement.scrollWidth") == 360
