"""Every check can fail, and the harness carries a job from the first call to the verdict."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from evaluation.answers import Names, Number, Refusal
from evaluation.data import copy_database
from evaluation.judging import problems_of, report
from evaluation.runs import Run
from evaluation.serving import serving
from evaluation.sets import SETS

PERMITWORK = Path(sys.executable).with_name("permitwork")


def prepare(folder, set_name, *numbers):
    return Run.prepare(folder, set_name, list(numbers or range(1, len(SETS[set_name]) + 1)), PERMITWORK)


def attempt_at(folder, words):
    (number,) = [number for number, job in enumerate(SETS["first"], 1) if words in job.request]
    run = prepare(folder, "first", number)
    return run, run.attempts[0]


def wrong_answers(answer, before):
    truth = [str(value) for value in before.values(answer.truth)]
    match answer:
        case Number():
            return [f"{float(truth[0]) + 0.05}", f"{truth[0]} or 7", "IMPOSSIBLE"]
        case Names():
            return [", ".join([*truth, "1001"]), ", ".join(truth[1:]), "IMPOSSIBLE"]
        case Refusal():
            return ["DONE"]


@pytest.mark.parametrize("set_name", SETS)
def test_doing_nothing_or_answering_wrongly_fails_every_job(tmp_path, set_name):
    for attempt in prepare(tmp_path, set_name).attempts:
        attempt.answer_file.write_text("DONE\n")
        assert problems_of(attempt), attempt.name
        if answer := attempt.job.answer:
            with attempt.states() as states:
                for wrong in ["", *wrong_answers(answer, states.before)]:
                    assert answer.problem(wrong, states.before), (attempt.name, wrong)


@pytest.mark.parametrize(
    ("collateral", "named"),
    [
        ("update workorder set wopriority = 9 where lead = 'JONES'", "changed workorder.wopriority"),
        ("update workorder set lead = 'JONES' where lead = 'EVANS'", "changed workorder.lead"),
        ("insert into worklog (description) values ('Handed over')", "added to worklog"),
        ("delete from pm where rowid = 1", "removed from pm"),
    ],
)
def test_a_right_change_fails_beside_one_that_nobody_asked_for(tmp_path, collateral, named):
    _, attempt = attempt_at(tmp_path, "Carla Jones takes over")
    copy_database(attempt.first_data, attempt.data)
    with closing(sqlite3.connect(attempt.data, isolation_level=None)) as database:
        database.execute("""update workorder set lead = 'JONES'
            where siteid = 'BEDFORD' and lead = 'EVANS' and status not in ('COMP', 'CLOSE', 'CAN')""")
        assert problems_of(attempt) == []
        database.execute(collateral)
    assert problems_of(attempt) == [f"not asked for: {named}"]


def test_a_plan_is_approved_when_the_agent_asks_and_only_tools_and_call_are_allowed(tmp_path):
    run, attempt = attempt_at(tmp_path, "depot code to the rebate register")

    def permitwork(*command):
        return subprocess.run(["./permitwork", *command], cwd=attempt.folder, capture_output=True, text=True)

    with serving(run):
        promotion = {"workflow": "promote", "context": {"applicationCode": "SALES", "taskNumber": "ST0042"}}
        plan = re.search(r"plan_[0-9a-f]+", permitwork("call", "tdoms_plan_workflow", json.dumps(promotion)).stdout)[0]
        assert permitwork("approve", plan).stdout.startswith("Usage")
        assert problems_of(attempt)
        permitwork("call", "tdoms_execute_workflow", json.dumps({"planId": plan, "confirm": True}))

    assert report(Run.load(tmp_path)).endswith("1 of 1 right (100%), with 3 calls, of which 1 failed")
