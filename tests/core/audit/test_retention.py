"""Archiving, verifying and exporting, through the command line, on a trail that spans months."""

import asyncio
import csv
import hashlib
import io
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from permitwork.cli import main
from permitwork.core.audit.trail import hash_of
from permitwork.core.sheets.formulas import inert
from permitwork.store.audit import Audit
from permitwork.store.database import Store
from permitwork.store.rows import AuditEntry
from tests.support.terminal import COMMAND

OLD = ["2020-01-05", "2020-01-31T23:59:59", "2020-02-01", "2020-01-31T23:59:58", "2020-03-09"]  # A clock went back.


class Trail:
    def __init__(self, folder, store_settings=None):
        self.settings = store_settings or {}
        self.folder = folder
        self.path = folder / "data" / "permitwork.db"

    def add(self, times, record="1001/BEDFORD"):
        def append(tx):
            seq, previous = tx.audit.head()
            entries = []
            for at in times:
                at_ms = int(datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() * 1000)
                entry = AuditEntry(at_ms, "update", "ann", "maximo", "MXAPIWO", "ws", "plan", record, "applied", "{}")
                entry.seq = seq = seq + 1
                entry.hash = previous = hash_of(entry, previous)
                entries.append(entry)
            tx.audit.append(entries)

        with closing(Store(self.settings.get("MCP_DATABASE_URL", self.path))) as store:
            asyncio.run(store.write(append))

    def run(self, *arguments):
        return CliRunner().invoke(main, ["audit", *arguments, "--data-dir", str(self.folder)], env=self.settings)

    def sql(self, script, month=None):
        with closing(sqlite3.connect(self.folder / "audit" / f"audit-{month}.db" if month else self.path)) as database:
            database.executescript(script)

    def numbers(self, *filters):
        return [json.loads(line)["seq"] for line in self.run("export", *filters).stdout.splitlines()]

    def head(self):
        return re.search("Head: ([0-9a-f]{64})", self.run("verify").stdout)[1]


@pytest.fixture
def trail(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = Trail(tmp_path)
    made.add([*OLD, *[datetime.now(UTC).isoformat()] * 3])
    return made


def test_old_months_move_to_files_and_still_verify_list_and_export(trail):
    head, exported = trail.head(), trail.run("export").stdout
    assert "Moved 5 entries" in trail.run("archive").stdout
    assert sorted(file.name for file in (trail.folder / "audit").iterdir()) == [f"audit-2020-0{n}.db" for n in "123"]
    assert "Moved 0 entries" in trail.run("archive").stdout
    assert (trail.head(), trail.run("export").stdout) == (head, exported)
    assert trail.numbers("--from", "2020-01-31", "--to", "2020-01-31") == [2, 4]
    listed = trail.run("--limit", "4").stdout.splitlines()
    assert [line.split()[0] for line in listed] == ["Older", "5", "6", "7", "8"]


def test_the_retention_flags(trail):
    assert "Moved 0" in trail.run("archive", "--audit-retention", "1200").stdout
    assert "Moved 5" in trail.run("archive", "--audit-dir", "elsewhere").stdout
    assert trail.run("verify", "--audit-dir", "elsewhere").exit_code == 0
    assert "entries 1 to 5 are missing" in trail.run("verify").output


SWAP = "update audit_entries set seq = -seq where seq in ({0}, {1}); update audit_entries set seq = {0} + {1} + seq where seq < 0"  # noqa: E501


@pytest.mark.parametrize(
    ("script", "month", "expected"),
    [
        ("update audit_entries set caller = 'bob' where seq = 7", None, "entry 7 was edited"),
        ("update audit_entries set detail = x'00' where seq = 2", "2020-01", "entry 2 was edited"),
        ("delete from audit_entries where seq = 1", "2020-01", "entry 1 is missing"),
        ("delete from audit_entries where seq = 7", None, "entry 7 is missing"),
        ("delete from audit_entries where seq = 8", None, "entry 8 is missing"),
        ("delete from audit_entries", None, "entries 6 to 8 are missing"),
        ("drop table audit_entries", "2020-03", "entry 5 is missing"),
        (SWAP.format(6, 7), None, "entry 6 was edited or moved"),
        ("update audit_entries set seq = 5 where seq = 6", None, "two versions"),
        ("update audit_head set seq = 7", None, "not the head"),
    ],
)
def test_tampering_is_found(trail, script, month, expected):
    trail.run("archive")
    trail.sql(script, month)
    result = trail.run("verify")
    assert result.exit_code == 1
    assert expected in result.output


def test_a_head_kept_elsewhere_shows_a_trail_that_was_written_anew(trail):
    head = trail.head()
    trail.add([datetime.now(UTC).isoformat()])
    assert "The given head is entry 8" in trail.run("verify", "--head", head).stdout
    trail.sql(
        "delete from audit_entries where seq > 7;"
        "update audit_head set seq = 7, hash = (select hash from audit_entries where seq = 7)"
    )
    assert trail.run("verify").exit_code == 0
    assert "cut short or written anew" in trail.run("verify", "--head", head).output


def test_a_crash_between_copying_and_removing_loses_and_repeats_nothing(trail, monkeypatch):
    head = trail.head()
    with monkeypatch.context() as crash:
        crash.setattr(Audit, "remove_through", lambda *_: 1 / 0)
        assert trail.run("archive").exit_code == 1
    (trail.folder / "audit" / "audit-2019-12.db").touch()
    assert (trail.head(), trail.numbers()) == (head, list(range(1, 9)))
    assert "Moved 5" in trail.run("archive").stdout
    assert (trail.head(), trail.numbers()) == (head, list(range(1, 9)))


def test_another_stores_archive_is_not_taken_for_ours(trail, tmp_path):
    trail.run("archive")
    other = Trail(tmp_path / "other")
    other.add(OLD, record="2002/NASHUA")
    assert "another store's" in other.run("archive", "--audit-dir", str(tmp_path / "audit")).output
    assert other.numbers() == [1, 2, 3, 4, 5]


def test_processes_that_archive_together_move_each_entry_once(tmp_path, store_settings):
    trail = Trail(tmp_path, store_settings)
    trail.add([f"2020-{month:02}-01" for month in range(1, 13) for _ in range(300)])
    head = trail.head()
    command = [*COMMAND, "audit", "archive", "--data-dir", str(tmp_path)]
    options = {"stdout": subprocess.PIPE, "text": True, "cwd": tmp_path, "env": os.environ | store_settings}
    processes = [subprocess.Popen(command, **options) for _ in range(2)]
    assert sum(int(process.communicate()[0].split()[1]) for process in processes) == 3600
    assert trail.head() == head


def test_the_chain_can_be_checked_from_json_lines_alone(trail):
    names = ("seq", "atMs", "operation", "caller", "system", "subject", "wsId", "planId", "record", "state", "detail")
    previous = ""
    for entry in map(json.loads, trail.run("export").stdout.splitlines()):
        previous = hashlib.sha256(json.dumps([previous, *map(entry.get, names)]).encode()).hexdigest()
    assert previous == trail.head()


def test_record_text_cannot_run_in_a_spreadsheet_or_a_terminal(trail):
    trail.add(["2021-01-01"], record="=1+1;@SUM(A1)\n\x1b[2J")
    rows = list(csv.DictReader(io.StringIO(trail.run("export", "--format", "csv").stdout)))
    assert rows[-1]["record"].startswith("'=1+1;'@SUM(A1)\n")
    assert rows[0]["record"] == "1001/BEDFORD"
    assert r"\n\u001b[2J" in trail.run().stdout


@given(st.text(alphabet='=+-@;\t\r\n "a'))
def test_no_piece_of_a_cell_starts_a_formula(text):
    assert not any(
        piece.lstrip().lstrip('" ').startswith(tuple("=+-@")) for piece in re.split("[;\t\r\n]", inert(text))
    )
    assert inert(text).replace("'", "") == text


def test_an_export_never_overwrites_a_file(trail):
    (trail.folder / "kept.csv").write_text("mine")
    assert trail.run("export", "--output", "kept.csv").exit_code != 0
    assert (trail.folder / "kept.csv").read_text() == "mine"


async def test_a_server_archives_by_itself_and_tells_the_agent(connect, tmp_path, store_settings):
    trail = Trail(tmp_path, store_settings)
    await asyncio.to_thread(trail.add, OLD)
    agent = await connect()
    for _ in range(200):
        if "archived" in (answer := await agent.call("maximo_get_audit_logs", operation="answer")).facts:
            break
        await asyncio.sleep(0.1)
    assert "permitwork audit" in answer["archived"]


async def test_a_real_commit_verifies_and_is_listed(agent, tmp_path, store_settings):
    found = await agent.query("status = 'WAPPR'", pageSize=1)
    await agent.call("ws_update_field", wsId=found["wsId"], restId="#1", field="description", value="Reseal")
    await agent.call("ws_commit", wsId=found["wsId"])
    trail = Trail(tmp_path, store_settings)
    assert "intact: 4 entries" in (await asyncio.to_thread(trail.run, "verify")).stdout
    assert '→ "Reseal"' in (await asyncio.to_thread(trail.run, "--operation", "update")).stdout
