import base64

import pytest

from permitwork.sandbox.maximo import Fault
from tests.support.maximo import ONE, writes

PHOTO = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


@pytest.fixture
async def record(agent):
    return {"wsId": (await agent.query(ONE))["wsId"], "restId": "#1"}


async def attach(agent, record, **file):
    await agent.call("ws_add_attachment", **record, **file)
    return await agent.attempt("ws_commit", wsId=record["wsId"])


async def names(agent, record):
    return (await agent.call("ws_list_attachments", **record)).column("fileName")


def is_download(request):
    return "/doclinks/" in request.path


async def test_a_photo_travels_in_the_protocol_both_ways(any_maximo, agent, record):
    photo = {"fileName": "Pumpe ü.png", "contentBase64": base64.b64encode(PHOTO).decode(), "description": "a\r\nx: y"}
    await agent.call("ws_add_attachment", **record, **photo)
    assert not writes(any_maximo)
    assert (await agent.call("ws_commit", wsId=record["wsId"]))["state"] == "applied"
    assert photo["contentBase64"] not in agent.approver.questions[0]
    assert "x" not in writes(any_maximo)[0].headers

    result = await agent.client.call_tool("ws_get_attachment", record | {"attachmentRef": "Pumpe ü.png"})
    image = result.content[1]
    assert (image.type, image.mime_type, base64.b64decode(image.data)) == ("image", "image/png", PHOTO)


async def test_a_redirect_is_followed_without_the_key(maximo, agent, record):
    await attach(agent, record, fileName="note.txt", text="Seal replaced")
    maximo.switches.attachments_redirect = True
    assert (await agent.call("ws_get_attachment", **record, attachmentRef="note.txt"))["text"] == "Seal replaced"
    redirected, followed = list(maximo.requests)[-2:]
    assert (redirected.status // 100, followed.status) == (3, 200)
    assert not {"apikey", "cookie"} & followed.headers.keys()


@pytest.mark.parametrize(("kind", "code"), [("login_page", "unexpected_reply"), ("error_body", "auth_failed")])
async def test_an_error_page_is_not_the_file(maximo, agent, record, kind, code):
    await attach(agent, record, fileName="note.txt", text="Seal replaced")
    maximo.inject(Fault(kind, is_download))
    assert (await agent.fail("ws_get_attachment", **record, attachmentRef="note.txt")).code == code


async def test_a_download_stops_at_the_limit(maximo, connect, record):
    agent = await connect(MCP_MAX_ATTACHMENT_MB="1")
    await attach(agent, record, fileName="note.txt", text="short")
    maximo.inject(Fault("status", is_download, status=200, body=b"x" * 1_000_001))
    assert (await agent.fail("ws_get_attachment", **record, attachmentRef="note.txt")).code == "file_too_large"
    assert (
        await agent.fail("ws_add_attachment", **record, fileName="a.txt", text="x" * 1_000_001)
    ).code == "file_too_large"


async def test_a_lost_reply_leaves_one_attachment(maximo, agent, record):
    maximo.inject(Fault("drop", lambda request: request.method == "POST", after=True))
    assert (await attach(agent, record, fileName="note.txt", text="once"))["state"] == "applied"
    await agent.call("ws_commit", wsId=record["wsId"])
    assert (await names(agent, record)).count("note.txt") == 1


async def test_an_older_file_of_that_name_proves_nothing(maximo, agent, record):
    await attach(agent, record, fileName="note.txt", text="once")
    maximo.inject(Fault("status", lambda request: request.method == "POST", status=201, body=b" "))
    assert (await attach(agent, record, fileName="note.txt", text="once"))["state"] == "failed"
    assert "already attached" in agent.approver.questions[1]


async def test_a_path_must_lie_in_the_folder(connect, record, tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "report.txt").write_text("From disk")
    (tmp_path / "private.txt").write_text("no")
    agent = await connect(MCP_FILES_DIR=str(tmp_path / "files"))
    assert (await agent.fail("ws_add_attachment", **record, path="../private.txt")).code == "path_not_allowed"
    await attach(agent, record, path="report.txt")
    assert (await agent.call("ws_get_attachment", **record, attachmentRef="report.txt"))["text"] == "From disk"


async def test_bad_files_are_refused(agent, record):
    for file in ({"fileName": "../a.txt", "text": "x"}, {"text": "x"}, {"fileName": "a.txt"}):
        assert (await agent.fail("ws_add_attachment", **record, **file)).code == "bad_arguments"
    assert (
        await agent.fail("ws_get_attachment", **record, attachmentRef="../../whoami")
    ).code == "attachment_not_found"


async def test_policy_binds_attachments(maximo, connect, record):
    for policy, code in {
        'sites = ["NASHUA"]': "record_not_found",
        'hidden_fields = ["doclinks"]': "policy_denied",
    }.items():
        assert (await (await connect(policy=policy)).fail("ws_list_attachments", **record)).code == code
    frozen = await connect(policy='read_only_fields = ["workorder.doclinks"]')
    assert (await attach(frozen, record, fileName="a.txt", text="x")).code == "guard_violations"
    assert not writes(maximo)


async def test_a_link_is_listed_but_not_fetched(maximo, agent, record):
    for kind in ("URL", "WWW"):
        maximo.sql("update docinfo set urltype = ?", [kind])
        assert set((await agent.call("ws_list_attachments", **record)).column("bytes")) == {"link"}
    assert (await agent.fail("ws_get_attachment", **record, attachmentRef="handover.txt")).code == "attachment_is_link"
