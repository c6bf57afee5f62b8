"""A slice of the fault campaign, and proof that its judge notices each kind of wrong."""

import json
from functools import partial

import pytest

from permitwork.sandbox.maximo import LoggedRequest
from tests.campaign.campaign import Campaign
from tests.campaign.judge import Judge
from tests.campaign.replicas import Replicas
from tests.campaign.servers import Servers
from tests.campaign.trials import SITE, Target, Trial
from tests.campaign.troubles import KILLS
from tests.support.agent import Answer

NAME = "TRIAL00000A"
OUR_WRITE = f"update workorder set description = '{NAME} new description', justifypriority = '{NAME} new reason'"
HALF_OUR_WRITE = f"update workorder set description = '{NAME} new description'"
RIVALS_WRITE = f"update workorder set description = '{NAME} by a rival'"
RESET = f"update workorder set description = '{NAME} old description'"


async def test_a_slice_of_the_campaign_finds_nothing_wrong(maximo, tmp_path, store_settings, request):
    """With --postgresql, on HTTP replicas."""
    servers = partial(Replicas, request.getfixturevalue("new_postgresql")) if store_settings else Servers
    campaign = Campaign(maximo, tmp_path, 1, servers)
    await campaign.run(commits=24)
    assert {wrong: cases for wrong, cases in campaign.judge.wrongs.items() if cases} == {}
    assert campaign.judge.states.keys() >= {"applied", "failed", "unknown"}
    assert campaign.struck.keys() & KILLS


@pytest.mark.parametrize(
    ("writes", "requests", "approved_at", "reported", "wrong"),
    [
        ([OUR_WRITE], 1, 0, "applied", None),
        ([OUR_WRITE], 1, None, "applied", "unapproved write"),
        ([OUR_WRITE], 1, 1, "applied", "unapproved write"),
        ([OUR_WRITE], 2, 0, "applied", "duplicate"),
        ([OUR_WRITE, RESET, OUR_WRITE], 1, 0, "applied", "duplicate"),
        ([RIVALS_WRITE, OUR_WRITE], 1, 0, "applied", "lost update"),
        ([HALF_OUR_WRITE], 1, 0, "applied", "false applied"),
        ([HALF_OUR_WRITE], 1, 0, "failed", "false failed"),
        ([OUR_WRITE, RIVALS_WRITE], 1, 0, "stale", "false failed"),
        ([], 1, 0, "unknown", "needless unknown"),
    ],
)
def test_the_judge_notices(maximo, writes, requests, approved_at, reported, wrong):
    judge, target = Judge(maximo), Target("update", NAME, f"{NAME}/{SITE}")
    target.set_up(maximo)
    judge.begin_round()
    for statement in writes:
        maximo.sql(f"{statement} where wonum = ?", [NAME])
    maximo.requests.extend([LoggedRequest("POST", f"/os/mxapiwodetail/{target.rest_id}", {}, {}, b"")] * requests)
    text = f"{json.dumps({'state': reported, reported: 1})}\n\nrecords,state,detail\n{target.label},{reported},"
    report = Answer(text, is_error=reported != "applied")
    judge.judge_reports(
        [Trial(NAME[:-1], [target], "accept", approved_at=approved_at, report=report, reported_at=judge.now())]
    )
    judge.judge_duplicates()
    found = {name for name, cases in judge.wrongs.items() if cases}
    assert wrong in found if wrong else not found
