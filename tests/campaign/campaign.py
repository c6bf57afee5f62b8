"""Runs trials in rounds: all are staged, then committed at once amid their troubles, then judged."""

import asyncio
import itertools
from collections import Counter
from random import Random

from permitwork.sandbox.maximo import Switches
from tests.campaign.judge import Judge
from tests.campaign.servers import Servers
from tests.campaign.trials import SITE, TAG, Trial
from tests.campaign.troubles import KILLS, TROUBLES, WRITE_TIMEOUT, Troublemaker, is_write
from tests.support.agent import WORK_ORDERS, Approver

SERVERS = 3
VICTIMS = 2
QUICK_LEASE = 2
ROUNDS = ((6, True), (6, True), (38, False))  # How many trials, and whether servers are killed.
CALLS_AT_ONCE = 12
PATIENCE_SECONDS = 120


class Campaign:
    def __init__(self, maximo, folder, seed, make_servers=Servers):
        self.judge = Judge(maximo)
        self.trials = {}
        self.commits_again = 0
        self._maximo, self._folder, self._make_servers = maximo, folder, make_servers
        self._random = Random(seed)
        self._kills = itertools.cycle(KILLS)
        self._servers = None

    @property
    def struck(self):
        return Counter(trouble for trial in self.trials.values() for trouble in trial.struck)

    async def run(self, commits):
        async with self._connect(MCP_LEASE_SECONDS=str(QUICK_LEASE)):
            goal = len(self.trials) + commits
            for size, with_kills in itertools.cycle(ROUNDS):
                if len(self.trials) == goal:
                    return
                await self._round(self._draw(min(size, goal - len(self.trials)), with_kills), with_kills)

    async def take_over_with_the_real_lease(self):
        async with self._connect():
            trials = self._draw(1, with_kills=True)
            trials[0].troubles = ["killed after storing"]
            await self._round(trials, with_kills=True)

    def _connect(self, **settings):
        environment = {
            "MAXIMO_URL": self._maximo.url,
            "MAXIMO_API_KEY": self._maximo.api_key,
            "MCP_APPROVAL_WAIT": "0",
            "MCP_RECONCILE_ON_STARTUP": "false",
            "MCP_WRITE_TIMEOUT": str(WRITE_TIMEOUT),
        }
        self._servers = self._make_servers(environment | settings, self._folder, Approver(self._decide))
        return self._servers

    def _draw(self, count, with_kills):
        random = self._random
        trials = [Trial.draw(random, len(self.trials) + index) for index in range(count)]
        for index, trial in enumerate(trials):
            self.trials[trial.tag] = trial
            trial.server = index % SERVERS
            trial.troubles = random.sample(TROUBLES, random.choices((0, 1, 2), (1, 5, 4))[0])
            if with_kills and index < VICTIMS:
                trial.decision, trial.troubles = "accept", [next(self._kills)]
        return trials

    async def _round(self, trials, with_kills):
        maximo = self._maximo
        maximo.switches = Switches.flipped() if self._random.random() < 0.5 else Switches()
        maximo.switches.transaction_memory_seconds = 0  # Maximo's replay guard must not be what saves us.
        for target in (target for trial in trials for target in trial.targets):
            target.set_up(maximo)
        self.judge.begin_round()
        await asyncio.gather(*(self._servers.start(number) for number in range(SERVERS)))
        await _for_each(self._stage, trials)
        for trial in trials:
            Troublemaker(maximo, self._servers, trial, self._random).arm()
        await _for_each(self._commit, trials)
        await self._let_late_writes_land(trials)
        maximo.clear_faults()
        self.judge.judge_reports(trials, with_kills=with_kills)
        await _for_each(
            self._commit_what_is_left, [t for t in trials if t.report.is_error and t.approved_at is not None]
        )
        self.judge.judge_duplicates()

    async def _call(self, trial, tool, **arguments):
        answer = await self._servers.call(trial.server, tool, **arguments)
        assert not answer.is_error, answer.text
        return answer

    async def _stage(self, trial):
        where = f"wonum = '{trial.targets[0].name}'"
        trial.ws_id = (await self._call(trial, "os_query_builder", osName=WORK_ORDERS, where=where))["wsId"]
        for target in trial.targets:
            target.label = f"{target.name}/{SITE}"
            if target.is_new:
                target.label = f"new {(await self._draft(trial, target.fields(self._maximo)))['restId']}"
            elif target.kind == "delete":
                await self._call(trial, "ws_delete_record", wsId=trial.ws_id, restId=target.rest_id)
            else:
                updates = [{"restId": target.rest_id, "fields": target.fields(self._maximo)}]
                await self._call(trial, "ws_multi_update", wsId=trial.ws_id, updates=updates)

    async def _draft(self, trial, fields):
        return await self._call(trial, "ws_init_new_record", osName=WORK_ORDERS, wsId=trial.ws_id, fields=fields)

    def _decide(self, question):
        trial = self.trials[TAG.search(question.message).group()]
        if "killed while asking" in set(trial.troubles) - trial.struck and self._servers.kill(trial.server):
            trial.struck.add("killed while asking")
            return "cancel"
        if trial.decision == "accept" and trial.approved_at is None:
            trial.approved_at = len(self._maximo.requests)
        return trial.decision

    async def _commit(self, trial):
        callers = [trial.server]
        if "simultaneous commits" in trial.troubles:
            trial.struck.add("simultaneous commits")
            callers += range(SERVERS)
        reports = await asyncio.gather(*(self._commit_to_the_end(trial, server) for server in callers))
        assert len({(report["planId"], report["state"]) for report in reports}) == 1, reports
        trial.report, trial.reported_at = reports[0], self.judge.now()

    async def _commit_to_the_end(self, trial, server):
        """Repeats the call, as an agent does that gets no answer, or no final one."""
        unfinished = ("approved", "running", *(() if trial.decision == "cancel" else ("awaiting_approval",)))
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                answer = await self._servers.call(server, "ws_commit", wsId=trial.ws_id)
                assert answer is None or answer.text.startswith("{"), answer.text
                if answer and answer["state"] not in unfinished:
                    return answer

    async def _let_late_writes_land(self, trials):
        late = [trial for trial in trials if "stored after the timeout" in trial.struck]
        writes = [sent for sent in list(self._maximo.requests) if is_write(sent)]
        held = [next(filter(trial.concerns, writes)) for trial in late]
        for _ in range(10 * (WRITE_TIMEOUT + 3)):  # One that was also dropped never gets a status.
            if all(request.status for request in held):
                return
            await asyncio.sleep(0.1)

    async def _commit_what_is_left(self, trial):
        """If anything that was stored has stayed staged, this writes it a second time."""
        draft = await self._draft(trial, {"siteid": SITE, "description": trial.tag})
        if (await self._call(trial, "ws_discard", wsId=trial.ws_id, restId=draft["restId"]))["staged"]:
            self.commits_again += 1
            await self._commit_to_the_end(trial, trial.server)


async def _for_each(work, trials):
    slots = asyncio.Semaphore(CALLS_AT_ONCE)

    async def in_turn(trial):
        async with slots:
            await work(trial)

    async with asyncio.TaskGroup() as group:
        for trial in trials:
            group.create_task(in_turn(trial))
