"""The expected figures come from the sandbox's own tables, by SQL and plain Python."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.server.test_listing import gpt2_tokens, listed

ZONE = ZoneInfo("America/New_York")
DONE = ("COMP", "CLOSE", "5CLOSED")


def day(text):
    return datetime.fromisoformat(text).astimezone(ZONE).date()


def explained(answer):
    return {row["kpi"]: row for row in answer.tables["kpi"]}


@pytest.mark.parametrize("days", [None, 60])
async def test_kpis_agree_with_the_sandbox_tables(agent, maximo, days):
    today = datetime.now(ZONE).date()
    since = today - timedelta(days=days or 9999)
    every_job = maximo.sql("select * from workorder where siteid = 'BEDFORD' and not istask and status != 'CAN'")
    jobs = [job for job in every_job if day(job["reportdate"]) >= since]
    failures = [job for job in jobs if job["worktype"] in ("CM", "EM")]
    assert (await agent.call("maximo_kpis", where="siteid = 'NASHUA'"))["downtime"] > 0
    maximo.sql("delete from assetstatus")
    for site, hours in (("BEDFORD", 4.5), ("BEDFORD", 2), ("NASHUA", 100)):
        outage = (site, failures[0]["wonum"], hours)
        maximo.sql("insert into assetstatus (siteid, wonum, downtime) values (?, ?, ?)", outage)
    maximo.sql("insert into assetstatus (siteid, downtime) values ('BEDFORD', 9)")
    planned = ("PM", "INSP", "CAL")
    due = [job for job in every_job if job["worktype"] in planned and job["targcompdate"]]
    due = [job for job in due if since <= day(job["targcompdate"]) <= today]
    due = [job for job in due if (job["actfinish"] if job["status"] in DONE else day(job["targcompdate"]) < today)]
    on_time = [job for job in due if job["status"] in DONE and day(job["actfinish"]) <= day(job["targcompdate"])]
    repairs = [
        datetime.fromisoformat(job["actfinish"]) - datetime.fromisoformat(job["actstart"])
        for job in failures
        if job["status"] in DONE and job["actfinish"] and job["actstart"]
    ]
    period = {"since": str(since), "until": str(today)} if days else {"until": str(today)}

    answer = await agent.call("maximo_kpis", where="siteid = 'BEDFORD'", **period)

    expected = {
        "jobs": len(jobs),
        "mttr": sum(repairs, timedelta()) / timedelta(hours=len(repairs)),
        "downtime": 6.5,
        "pm_compliance": 100 * len(on_time) / len(due),
        "reactive_share": 100 * len(failures) / (len(failures) + sum(job["worktype"] in planned for job in jobs)),
        "backlog": sum(job["status"] not in DONE for job in every_job),
    }
    assert {name: answer[name] for name in expected} == pytest.approx(expected, abs=0.0051)
    assert "outages with no work order=1" in explained(answer)["downtime"]["left_out"]
    assert answer.tables["worst_by"][-1]["asset"] == f"BEDFORD/{failures[0]['assetnum']}"


async def test_policy_limits_the_kpis(connect, maximo):
    agent = await connect(policy='sites = ["NASHUA"]\nstructures = ["MXWO"]')
    answer = await agent.call("maximo_kpis")
    (own,) = maximo.sql("select count(*) n from workorder where siteid = 'NASHUA' and not istask and status != 'CAN'")
    assert (answer["jobs"], answer["downtime"]) == (own["n"], None)
    assert "unreadable MXAPIASSETSTATUS" in explained(answer)["downtime"]["left_out"]
    assert (await agent.fail("maximo_kpis", where="siteid = 'BEDFORD'")).code == "policy_denied"


async def test_the_definition_is_cheap(agent):
    assert gpt2_tokens({"maximo_kpis": (await listed(agent))["maximo_kpis"]}) <= 200


async def test_the_handover_prompt_names_queries_that_work(agent):
    text = (await agent.client.get_prompt("shift_handover")).messages[0].content.text
    for where in ("reportdate >= now-12h", "targcompdate < now and status_maxvalue not in ('COMP','CLOSE','CAN')"):
        assert where in text
        await agent.query(f"istask = false and {where}")
    assert "isrunning = false" in text
    await agent.query("isrunning = false", osName="MXAPIASSET")
