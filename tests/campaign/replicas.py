"""The campaign's servers as HTTP replicas on PostgreSQL. The person decides through the approval API."""

import asyncio
from types import SimpleNamespace

import httpx2

from permitwork.store.database import Store
from tests.support.company import PlainCaller, Replica, bearer, reaching


class Replicas:
    """Numbered like `Servers`. One that was killed is started again when next called."""

    def __init__(self, new_database, environment, folder, approver):
        settings = {"MCP_DATABASE_URL": new_database(), "MCP_DATA_BASE_DIR": str(folder), "MCP_RATE_LIMIT": "1000000"}
        self._environment = environment | settings
        self._approver = approver
        self._current = {}
        self._killed = set()

    async def __aenter__(self):
        store = Store(self._environment["MCP_DATABASE_URL"])
        async with reaching((await self.start(0)).url, store) as company:
            self._agent = PlainCaller((await company.token())[0])
            self._desk = httpx2.AsyncClient(headers=bearer((await company.token("approve"))[0]), timeout=120)
        store.close()
        return self

    async def __aexit__(self, *exception):
        for replica, _ in self._current.values():
            replica.kill()
        await asyncio.gather(self._agent.http.aclose(), self._desk.aclose())

    async def start(self, number):
        if number not in self._current or self._current[number][0] in self._killed:
            replica = Replica(self._environment)
            self._current[number] = replica, asyncio.create_task(asyncio.to_thread(replica.wait_until_ready))
        replica, ready = self._current[number]
        await ready
        return replica

    def kill(self, number):
        replica, ready = self._current[number]
        if replica in self._killed or not ready.done():
            return False
        self._killed.add(replica)
        replica.kill()
        return True

    async def call(self, number, tool, /, **arguments):
        """The answer, or None if the replica was killed first."""
        replica = await self.start(number)
        try:
            answer = await self._agent.attempt(replica.port, tool, **arguments)
            if tool == "ws_commit" and answer.text.startswith("{") and answer["state"] == "awaiting_approval":
                await self._decide(f"{replica.url}/api/plans/{answer['planId']}")
                answer = await self._agent.attempt(replica.port, tool, **arguments)
        except httpx2.TransportError:
            if replica not in self._killed:
                raise
            return None
        return answer

    async def _decide(self, address):
        shown = (await self._desk.get(address)).json()
        action = (await self._approver(None, SimpleNamespace(message=shown["text"]))).action
        if action != "cancel":
            verdict = {"decision": "approve" if action == "accept" else "reject", "digest": shown["digest"]}
            await self._desk.post(f"{address}/decision", json=verdict)
