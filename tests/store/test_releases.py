"""What each release stored must open whole. The saved folders are never edited; a new format adds one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.in_process import invoke

RELEASES = Path(__file__).with_name("releases")


def restored(release, folder):
    data = folder / "data"
    data.mkdir(mode=0o700)
    for dump in (RELEASES / release).glob("*.sql"):
        with closing(sqlite3.connect(data / f"{dump.stem}.db")) as database:
            database.executescript(dump.read_text(encoding="utf-8"))
    shutil.copy(RELEASES / release / "connections.json", data)
    for file in data.iterdir():
        file.chmod(0o600)
    key = "the-master-key-of-the-saved-test-folder"
    return {"MCP_DATA_BASE_DIR": str(folder), "MCP_MASTER_KEY": key, "LOGNAME": "planner", "MCP_PLAN_DAYS": "99999"}


@pytest.mark.parametrize("release", sorted(folder.name for folder in RELEASES.iterdir()))
def test_the_data_folder_of_a_release_opens_whole(release, tmp_path):
    """Each folder holds what the one before it does, and more."""
    environment = restored(release, tmp_path)

    def shown(*arguments):
        result = invoke(environment, *arguments)
        assert result.returncode == 0, result.stdout
        return result.stdout

    assert "maximo.example.com" in shown("connections")
    shown("smoke")  # Fails unless the stored secret can be decrypted.
    assert "agent-f78403fd" in shown("oauth", "list")
    shown("audit", "verify")
    assert "plan_c5ca80ce61" in shown("audit", "export")
    shown("connections", "remove", "maximo", "plant")
    assert "Kühlpumpe" in shown("call", "get_asset", '{"asset_id":"004512"}')
    assert "Drips at the gland" in shown("call", "get_work_order", '{"work_order_id":"WO-2027-0001"}')
    assert '"state":"applied"' in shown("call", "ws_commit_status", '{"planId":"plan_c5ca80ce61"}')
    if release != "0.1.0":
        again = '{"table":"work_orders","csv":"asset_id,title\\n004512,Grease the coupling"}'
        assert '"unchanged":1' in shown("call", "cmms_import", again)
