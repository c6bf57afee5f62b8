from dataclasses import fields
from pathlib import Path

import httpx2
import pytest

from permitwork.sandbox.openpages import Fault, OpenPagesSandbox, Switches


def test_faults_strike_once_and_requests_are_logged(api, sandbox):
    sandbox.inject(Fault("status", status=502))
    assert [api.get("/types?a=b").status_code for _ in range(2)] == [502, 200]
    assert [(each.query, each.status) for each in sandbox.requests] == [({"a": "b"}, 502), ({"a": "b"}, 200)]
    sandbox.inject(Fault("error_body"))
    assert api.get("/types").raise_for_status().json()["status_code"] == 500


def test_a_write_can_land_while_its_reply_is_lost(api, sandbox):
    sandbox.inject(Fault("drop", after=True))
    with pytest.raises(httpx2.TransportError):
        api.create("Policy", "Landed")
    assert api.id_of("Policy", "Landed")


def test_reset_restores_data_and_switches(api, sandbox):
    sandbox.switches = Switches.flipped()
    assert sandbox.switches.select_star
    api.delete(f"/contents/{api.id_of('SOXRisk', 'RSK-0001')}").raise_for_status()
    sandbox.reset()
    assert (sandbox.switches, len(sandbox.requests)) == (Switches(), 0)
    assert api.id_of("SOXRisk", "RSK-0001")


def test_a_file_keeps_changes_between_runs(api, tmp_path):
    with OpenPagesSandbox(database=tmp_path / "bank.db") as first:
        api.post(f"{first.api_url}/contents", json={"type_definition_id": "Policy", "name": "Kept"})
    with OpenPagesSandbox(database=tmp_path / "bank.db") as second:
        assert second.sql("select Location from Policy where Name = 'Kept'") == [{"Location": "/Kept"}]


def test_the_manual_lists_every_switch():
    manual = (Path(__file__).parents[3] / "docs" / "sandboxes" / "openpages.md").read_text()
    assert [switch.name for switch in fields(Switches) if f"`{switch.name}`" not in manual] == []
