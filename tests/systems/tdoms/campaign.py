"""Promotes tasks through real server processes while requests are lost and servers killed, and judges each report.

python -m tests.systems.tdoms.campaign --transfers 280
"""

import asyncio
import itertools
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import click

from permitwork.sandbox.tdoms import Fault, Switches, TdomsSandbox
from tests.campaign.servers import Servers
from tests.support.agent import Approver
from tests.systems.tdoms.helpers import on, settings_for, task_row

READY = [f"ST{number:04}" for number in range(41, 55)]
WRITE_TIMEOUT = 2
FAULTS = {
    "request dropped": {"kind": "drop"},
    "reply dropped": {"kind": "drop", "after": True},
    "reply too late": {"kind": "hang", "after": True, "seconds": WRITE_TIMEOUT + 0.3},
    "acted on after the timeout": {"kind": "hang", "seconds": WRITE_TIMEOUT + 0.3},
    "503 from a gateway": {"kind": "status", "status": 503},
    "504 after acting": {"kind": "status", "status": 504, "after": True},
    "sign-in page": {"kind": "login_page"},
    "error with status 200": {"kind": "error_body"},
    "429": {"kind": "status", "status": 429},
}
TROUBLES = [*((name, "/execute") for name in FAULTS), *((name, "/prepare") for name in ("reply dropped", "429"))]
TROUBLES += [("503 from a gateway", "/progress"), ("simultaneous calls", None), ("declined", None), ("none", None)]
KILLS = {"killed after execute": "/execute", "killed while polling": "/progress", "killed after prepare": "/prepare"}
# TD/OMS never saw these, and nothing can prove that it will not.
MAY_BE_UNKNOWN = ("request dropped", "503 from a gateway", "sign-in page", "killed after prepare")
OPEN = ("awaiting_approval", "approved", "running")


@dataclass
class Trial:
    task: str
    trouble: str
    call: str | None
    server: int


class Campaign:
    def __init__(self, tdoms, folder, seed):
        self.wrongs, self.states, self.struck = [], Counter(), Counter()
        self._tdoms, self._random, self._kills = tdoms, Random(seed), itertools.cycle(KILLS.items())
        self._trials = []
        settings = {"MCP_APPROVAL_WAIT": "0", "MCP_LEASE_SECONDS": "2", "MCP_WRITE_TIMEOUT": str(WRITE_TIMEOUT)}
        settings["TDOMS_JOB_SEARCH_SECONDS"] = "2"
        self._servers = Servers(settings_for(tdoms) | settings, folder, Approver(self._decide))

    def _decide(self, params):
        declined = (trial.task for trial in self._trials if trial.trouble == "declined")
        return "decline" if any(task in params.message for task in declined) else "accept"

    async def run(self, transfers):
        async with self._servers:
            for start in range(0, transfers, len(READY)):
                await self._round(min(len(READY), transfers - start))

    async def _round(self, size):
        tdoms, random = self._tdoms, self._random
        tdoms.reset()
        tdoms.switches = random.choice([Switches, Switches.flipped])()
        tdoms.switches.failing_transfers = set(random.sample(READY, 4))
        tasks = random.sample(READY, size)
        troubles = [next(self._kills), *random.sample(TROUBLES, size - 1)]
        self._trials = [Trial(task, *troubles[index], server=min(index, 1)) for index, task in enumerate(tasks)]
        await asyncio.gather(self._servers.start(0), self._servers.start(1))
        for trial in self._trials:
            self._arm(trial)
        reports = await asyncio.gather(*map(self._promote, self._trials))
        tdoms.clear_faults()
        tdoms.switches.job_seconds = 0  # Whatever still runs ends at the next poll.
        await self._servers.call(1, "tdoms_discover_options", optionSet="tasks")
        for trial, report in zip(self._trials, reports, strict=True):
            self.states[report["state"]] += 1
            self.wrongs += [f"{wrong}: {trial} {report.text}" for wrong in self._judge(trial, report["state"])]

    def _concerns(self, trial, request, call):
        if not request.path.endswith(call):
            return False
        number = request.json.get("transferNumber")
        rows = self._tdoms.sql("select fixNumber from Transfer where ? in (preparedNumber, transferNumber)", [number])
        return trial.task in (request.json.get("taskNumber"), *(row["fixNumber"] for row in rows))

    def _arm(self, trial):
        def strikes(request):
            if is_hit := self._concerns(trial, request, trial.call):
                self.struck[trial.trouble if trial.trouble in KILLS else f"{trial.trouble} at {trial.call}"] += 1
            return is_hit

        if trial.trouble in KILLS:
            self._tdoms.inject(Fault("callback", strikes, after=True, callback=lambda _: self._servers.kill(0)))
        elif trial.call:
            self._tdoms.inject(Fault(when=strikes, **FAULTS[trial.trouble]))
        else:
            self.struck[trial.trouble] += 1

    async def _promote(self, trial):
        """Calls execute again and again, as an impatient agent would."""
        planned = await self._servers.call(
            trial.server, "tdoms_plan_workflow", workflow="promote", context=on(trial.task)
        )

        def execute(server):
            return self._servers.call(server, "tdoms_execute_workflow", planId=planned["planId"], confirm=True)

        await asyncio.gather(*map(execute, [trial.server] * (2 if trial.trouble == "simultaneous calls" else 1)))
        deadline = time.monotonic() + 60
        report = await execute(1)
        while report["state"] in OPEN and time.monotonic() < deadline:
            report = await execute(1)
        return report

    def _judge(self, trial, state):
        tdoms = self._tdoms
        mine = (row["preparedNumber"] for row in tdoms.sql("select * from Transfer where fixNumber = ?", [trial.task]))
        numbers = set(mine)
        prepares = [one for one in tdoms.requests if self._concerns(trial, one, "/prepare")]
        executes = [
            one for one in tdoms.requests if one.path.endswith("/execute") and one.json["transferNumber"] in numbers
        ]
        sent = [one for one in (*prepares, *executes) if one.status != 401]
        moved = task_row(tdoms, trial.task)["fixStatus"] == "*PRD"
        checks = {
            "sent twice": any(count > 1 for count in Counter(one.path for one in sent).values()),
            "unapproved write": trial.trouble == "declined" and bool(sent),
            "false applied": state == "applied" and not moved,
            "false failed": state != "applied" and moved,
            "needless unknown": state == "unknown"
            and (trial.trouble not in MAY_BE_UNKNOWN or trial.call == "/progress"),
            "never ended": state in OPEN,
        }
        return [wrong for wrong, happened in checks.items() if happened]


@click.command(help=__doc__)
@click.option("--transfers", type=click.IntRange(1), default=280, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(transfers, seed):
    with TdomsSandbox() as tdoms, tempfile.TemporaryDirectory() as folder:
        campaign = Campaign(tdoms, Path(folder), seed)
        asyncio.run(campaign.run(transfers))
    for title, counts in (("Reported", campaign.states), ("Troubles that struck", campaign.struck)):
        click.echo("\n".join([title, *(f"{count:7}  {name}" for name, count in sorted(counts.items()))]))
    click.echo("\n".join([f"Wrongs: {len(campaign.wrongs)}", *campaign.wrongs]))
    sys.exit(bool(campaign.wrongs))


if __name__ == "__main__":
    main()
