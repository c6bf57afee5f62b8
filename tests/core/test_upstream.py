"""The HTTP client, against a server that answers as each test tells it to."""

import asyncio
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from permitwork.core.errors import Failure
from permitwork.core.settings import Settings, Sources
from permitwork.core.upstream import NoAnswer, Unreachable, Upstream

EMPTY = b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"


async def at_once(head, writer):
    writer.write(EMPTY)


@pytest.fixture
async def serve():
    async with AsyncExitStack() as stack:

        async def start(answer=at_once, key="s3cret", **settings):
            heads = []

            async def handle(reader, writer):
                try:
                    heads.append((await reader.readuntil(b"\r\n\r\n")).decode())
                    await answer(heads[-1], writer)
                except (asyncio.IncompleteReadError, ConnectionError):
                    pass
                writer.close()

            server = await stack.enter_async_context(await asyncio.start_server(handle, "127.0.0.1"))
            origin = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            loaded = Sources(settings).load(Settings)
            upstream = Upstream(f"{origin}/api", {"apikey": key}, loaded, prefix="MAXIMO", ca_file=None)
            stack.push_async_callback(upstream.close)
            return SimpleNamespace(origin=origin, heads=heads, upstream=upstream)

        yield start


async def test_a_request_to_this_machine_never_goes_through_a_proxy(serve, monkeypatch):
    proxy, system = await serve(), await serve()
    for name in ("HTTP_PROXY", "http_proxy"):
        monkeypatch.setenv(name, proxy.origin)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    await system.upstream.read("os", {})
    assert (len(system.heads), proxy.heads) == (1, [])


async def test_no_path_takes_the_credential_elsewhere(serve):
    other, system = await serve(), await serve()
    await system.upstream.read(f"{other.origin}/x", {})
    for path in ("os/../../x", "..", "os#x"):
        with pytest.raises(Unreachable, match="elsewhere"):
            await system.upstream.read(path, {"where": "a=1"})
    await system.upstream.read("token?realm=a", {"b": "c d"})
    assert other.heads == []
    assert [head.split()[1] for head in system.heads] == [f"/api/{other.origin}/x", "/api/token?realm=a&b=c+d"]


@pytest.mark.parametrize("key", ["s3cret\n", "s3cret ", "s3cret\xa0"])
async def test_a_badly_pasted_key_is_named_as_the_cause_and_nothing_is_in_doubt(serve, key):
    system = await serve(key=key)
    with pytest.raises(Unreachable, match="MAXIMO credential") as raised:
        await system.upstream.write("POST", "os")
    assert "s3cret" not in str(raised.value)
    assert system.heads == []


async def test_an_answer_that_drips_is_given_up_on(serve):
    async def drip(head, writer):
        writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 40\r\n\r\n")
        for _ in range(40):
            writer.write(b"x")
            await writer.drain()
            await asyncio.sleep(0.05)

    with pytest.raises(NoAnswer, match="timeout"):
        await (await serve(drip, MCP_READ_TIMEOUT="0.2")).upstream.read("os", {})


async def test_writes_that_hang_leave_room_for_reads(serve):
    released = asyncio.Event()

    async def hold_writes(head, writer):
        if head.startswith("POST"):
            await released.wait()
        writer.write(EMPTY)

    upstream = (await serve(hold_writes)).upstream
    writes = asyncio.gather(*(upstream.write("POST", "os") for _ in range(12)))
    await asyncio.sleep(0)
    try:
        assert (await asyncio.wait_for(upstream.read("os", {}), 10)).is_success
    finally:
        released.set()
        await writes


async def test_a_download_is_tried_again_and_a_bad_redirect_is_a_plain_failure(serve, monkeypatch):
    monkeypatch.setattr("permitwork.core.upstream._RETRY_DELAYS", (0,))
    replies = [
        EMPTY.replace(b"200", b"503"),
        EMPTY,
        *[EMPTY.replace(b"200 OK", b"302 Found\r\nlocation: http://[")] * 2,
    ]

    async def in_turn(head, writer):
        writer.write(replies.pop(0))

    upstream = (await serve(in_turn)).upstream
    assert (await upstream.download("file", {}, 10)).is_success
    with pytest.raises(Failure):
        await upstream.download("file", {}, 10)
