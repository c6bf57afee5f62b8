import asyncio

import pytest

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.local import local_user


@pytest.fixture
async def agent(connect):
    return await connect(MCP_PROFILE="full", MCP_MAX_CONTEXT_CHARS="500", MCP_MAX_CONTEXT_SESSIONS="2")


async def new(agent, **arguments):
    return (await agent.call("ctx_create", **arguments))["session_id"]


async def notes(agent, session, **arguments):
    return (await agent.call("ctx_get", session_id=session, **arguments))["value"]


async def test_only_the_full_profile_lists_them(agent, connect):
    assert sum(name.startswith("ctx_") for name in agent.runtime.tools) == 6
    assert (await (await connect()).fail("ctx_list")).code == "unknown_tool"


async def test_notes_nest_merge_and_outlive_the_server(agent, connect):
    session = await new(agent, initial_context={"site": "BEDFORD", "plan": {"step": 1, "seen": [1]}})
    await agent.call("ctx_set", session_id=session, updates='{"plan.step": 2, "plan": {"why": null}, "a.b": {}}')
    later = await connect(MCP_PROFILE="full")
    assert await notes(later, session, key_path="plan") == {"step": 2, "seen": [1], "why": None}
    assert '"step"' in (await agent.fail("ctx_get", session_id=session, key_path="plan.stpe")).text

    removed = await agent.call("ctx_remove", session_id=session, keys=["plan", "a.b", "site.x"])
    assert (removed["removed"], removed["absent"]) == (2, "site.x")
    assert await notes(agent, session) == {"site": "BEDFORD", "a": {}}
    await agent.call("ctx_set", session_id=session, updates={"only": 0}, mode="replace")
    assert await notes(agent, session) == {"only": 0}
    await agent.call("ctx_delete", session_id=session)
    assert (await agent.fail("ctx_get", session_id=session)).code == "unknown_session"


async def test_another_caller_sees_and_changes_nothing(agent):
    session, other = await new(agent, initial_context={"a": 1}), Call(agent.runtime, "someone else")
    assert (await agent.runtime.call(other, "ctx_list", {"include_expired": True})).facts["total"] == 0
    for tool, more in {
        "ctx_get": {},
        "ctx_set": {"updates": {}},
        "ctx_remove": {"keys": "a"},
        "ctx_delete": {},
    }.items():
        with pytest.raises(Failure, match="unknown_session"):
            await agent.runtime.call(other, tool, {"session_id": session} | more)
    assert await notes(agent, session) == {"a": 1}


async def test_a_refused_change_changes_nothing(agent):
    session = await new(agent, initial_context={"a": 1})
    for updates, code in [({"b": "x" * 500}, "too_large"), ({"b" + ".b" * 16: 1}, "too_deep"), ({"b.": 1}, "bad_key")]:
        assert (
            await agent.fail("ctx_set", session_id=session, updates={"a": 2} | updates, mode="replace")
        ).code == code
    assert await notes(agent, session) == {"a": 1}


async def test_simultaneous_changes_are_all_kept(agent):
    session = await new(agent)
    await asyncio.gather(*(agent.call("ctx_set", session_id=session, updates={f"k{n}": n}) for n in range(8)))
    assert len(await notes(agent, session)) == 8


async def test_use_extends_a_session_and_an_expired_one_makes_room(agent):
    used, idle = await new(agent, ttl_hours=1), await new(agent, ttl_hours=1)
    assert (await agent.fail("ctx_create")).code == "too_many_sessions"

    def pass_forty_minutes(tx):
        for session in tx.contexts.of(local_user()):
            session.touched_at -= 2400
            tx.contexts.save(session)

    for _ in range(2):
        await agent.runtime.store.write(pass_forty_minutes)
        await notes(agent, used)
    assert (await agent.fail("ctx_get", session_id=idle)).code == "session_expired"
    assert (await agent.call("ctx_list")).column("session_id") == [used]
    assert (await agent.call("ctx_list", include_expired=True)).column("expired") == ["false", "true"]
    newest = await new(agent)
    assert (await agent.call("ctx_list", include_expired=True)).column("session_id") == [newest, used]
