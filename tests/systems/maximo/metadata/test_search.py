import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from permitwork.systems.maximo.metadata.search.catalogue import Catalogue
from permitwork.systems.maximo.metadata.search.lexicon import lexicon
from permitwork.systems.maximo.metadata.sync import sync
from tests.systems.maximo.metadata.helpers import hits, metadata, schemas_asked

SERIAL_NUMBER = ("MXAPIASSET", "ASSET", "serialnum")
PHRASES = Path(__file__).parents[4] / "benchmarks" / "search"


async def test_an_empty_cache_answers_at_once_and_says_that_it_is_partial(agent, maximo):
    answer = await metadata(agent, "os/search/serial+number")
    assert tuple(answer.rows[0].values())[:3] == SERIAL_NUMBER
    assert "structures searched" in answer["partial"]
    assert len(answer.text) < 700
    assert len(schemas_asked(maximo)) < 15


async def test_an_empty_cache_fetches_the_structure_that_the_phrase_names(agent):
    assert (await hits(agent, "invoice due date"))[0] == ("MXAPIINVOICE", "INVOICE", "duedate")


async def test_a_synced_store_answers_most_phrases(synced, agent, maximo):
    assert "partial" not in (await metadata(agent, "os/search/serial number")).facts
    assert not maximo.requests
    assert (await hits(agent, "wrok orders"))[0] == ("MXAPIWODETAIL", "WORKORDER", "")
    assert (await hits(agent, "mxwo"))[0] == ("MXWO", "WORKORDER", "")
    phrases = [json.loads(line) for line in (PHRASES / "tuning.jsonl").read_text().splitlines()[::4]]
    found = [
        (one["object"], one["attribute"] or "") in [hit[1:] for hit in await hits(agent, one["q"])][:5]
        for one in phrases
    ]
    assert sum(found) / len(found) >= 0.85


async def test_a_saved_index_answers_as_the_one_that_was_built(synced, connect, monkeypatch):
    phrases = ("serial numbr", "mxwo", "who approved the purchase order", "work log")
    with monkeypatch.context() as patch:
        patch.delattr(Catalogue, "add_fields")
        restored = await connect()
        answers = [await hits(restored, phrase) for phrase in phrases]
    await restored.runtime.connector("maximo").cache.forget("catalogue ", float("inf"))
    built = await connect()
    assert [await hits(built, phrase) for phrase in phrases] == answers


async def test_a_field_added_after_the_sync_is_found_and_used(synced, agent, maximo):
    assert "hotworkpermit" not in str(await hits(agent, "hot work permit"))
    maximo.add_attribute("WORKORDER", "hotworkpermit", title="Hot Work Permit")
    assert (await hits(agent, "hot work permit"))[0] == ("MXAPIWODETAIL", "WORKORDER", "hotworkpermit")
    assert "hotworkpermit" in (await agent.query(select=["wonum", "hotworkpermit"])).text


async def test_poor_answers_do_not_flood_maximo(synced, agent, maximo):
    for number in range(10):
        assert "hint" in (await metadata(agent, f"os/search/qqqzzz{'x' * number}")).facts
    assert len(schemas_asked(maximo)) <= 33


async def test_never_shows_what_policy_hides_though_the_store_has_it(synced, connect):
    policy = 'structures = ["MXAPIASSET", "MXAPIWODETAIL"]\nhidden_fields = ["asset.serialnum", "worklog"]'
    agent = await connect(policy=policy)
    shown = [hit for words in ("serial number", "work log", "purchase order") for hit in await hits(agent, words)]
    assert {hit[0] for hit in shown} == {"MXAPIASSET", "MXAPIWODETAIL"}
    assert not [hit for hit in shown if hit == SERIAL_NUMBER or hit[1] == "WORKLOG"]
    unread = await connect(policy="operations = []")
    assert (await unread.fail("maximo_get_metadata", uri="maximo://os/search/asset")).code == "policy_denied"


async def test_never_shows_a_credential(agent, maximo):
    maximo.add_attribute("ASSET", "plcpassword", title="Controller Password")
    maximo.add_attribute("ASSET", "plcaddress", title="Controller Address")
    names = [hit[2] for hit in await hits(agent, "asset controller password")]
    assert "plcaddress" in names
    assert not [name for name in names if name.endswith("password")]


@pytest.mark.parametrize(
    ("name", "words"),
    [("actlabcost", "actual labor cost"), ("curbal", "current balance"), ("ponum", "purchase order number")],
)
def test_names_are_spelt_out(name, words):
    assert lexicon().spelt_out(name) == words


class EmbeddingService(BaseHTTPRequestHandler):
    """Knows one thing that words do not tell: a fingerprint is like a serial number."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        self.server.seen += [(self.path, self.headers["authorization"], text.lower()) for text in texts]
        alike = ["serial" in text.lower() or "fingerprint" in text for text in texts]
        data = [{"index": index, "embedding": [1, -1] if one else [-1, 1]} for index, one in enumerate(alike)]
        body = json.dumps({"error": "bad key sk-test"} if self.server.refuses else {"data": data[::-1]}).encode()
        self.send_response(401 if self.server.refuses else 200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service():
    with ThreadingHTTPServer(("127.0.0.1", 0), EmbeddingService) as server:
        server.seen, server.refuses = [], False
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


async def test_a_service_adds_meanings_and_its_failure_leaves_the_words(connect, service):
    settings = {
        "policy": 'structures = ["MXAPIASSET"]\nhidden_fields = ["purchaseprice"]',
        "MCP_EMBEDDINGS_MODE": "openai",
        "MCP_EMBEDDINGS_URL": f"http://127.0.0.1:{service.server_port}/v1",
        "MCP_EMBEDDINGS_API_KEY": "sk-test",
    }
    agent = await connect(**settings)
    assert "none yet" in (await metadata(agent, "os/search/fingerprint"))["embeddings"]
    await sync(agent.runtime.connector("maximo"))
    assert {seen[:2] for seen in service.seen} == {("/v1/embeddings", "Bearer sk-test")}
    assert not [text for *_, text in service.seen if "purchase price" in text]

    service.seen.clear()
    restarted = await connect(**settings)
    await sync(restarted.runtime.connector("maximo"))
    assert SERIAL_NUMBER in await hits(restarted, "fingerprint")
    assert [text for *_, text in service.seen] == ["fingerprint"]

    service.refuses = True
    answer = await metadata(restarted, "os/search/serial number")
    assert "HTTP 401" in answer["embeddings"]
    assert "serialnum" in answer.text
    assert "sk-test" not in answer.text


async def test_a_sync_under_a_narrower_policy_leaves_search_partial(connect):
    narrow = await connect(policy='structures = ["MXAPIASSET"]')
    await sync(narrow.runtime.connector("maximo"))
    assert "partial" not in (await metadata(narrow, "os/search/serial number")).facts
    assert "partial" in (await metadata(await connect(), "os/search/serial number")).facts
