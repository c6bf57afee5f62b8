import pytest

from permitwork.sandbox.tdoms import Fault, Switches, TdomsSandbox
from tests.sandbox.tdoms import tour
from tests.sandbox.tdoms.caller import PRICING, Caller, key

REPORT = {"objectCode": "SLS002", "objectType": "*PGM"}


@pytest.mark.parametrize("switches", [Switches(), Switches.flipped()], ids=["default", "flipped"])
def test_a_change_goes_from_new_task_to_completion(oms, switches):
    oms.sandbox.switches = switches
    tour.change_to_completion(oms)


def test_a_token_expires_and_is_traded_once(oms):
    oms.sandbox.expire_tokens()
    assert oms.get("OMSINFO/system").status_code == 401
    assert oms.get("OMSINFO/license").status_code == 200
    renewal = {"email_or_username": "sandbox", "password": ""}
    assert oms.call("OMGAUTH/login", **renewal | {"email_or_username": "PGMR1"})[0] == 401
    token = oms.ok("OMGAUTH/login", **renewal)["token"]
    assert oms.call("OMGAUTH/login", **renewal)[0] == 401
    assert oms.call("OMGAUTH/login", **renewal | {"password": "wrong"})[0] == 401
    assert oms.get("OMSINFO/system", headers={"authorization": f"Bearer {token}"}).status_code == 200


@pytest.mark.parametrize(
    ("flag", "honoured", "stored"), [("updateDb", True, "5"), ("updateDB", True, "1"), ("updateDb", False, "1")]
)
def test_check_only_needs_the_right_spelling_and_a_server_that_honours_it(oms, flag, honoured, stored):
    oms.sandbox.switches.check_only_is_honoured = honoured
    oms.ok("OMQRTA/change", changeData=key("ST0064") | {"priorityNumeric": "1"}, changeProcessingOptions={flag: "0"})
    assert oms.task("ST0064")["priorityNumeric"] == stored


def test_labels_spell_check_only_the_other_way(oms):
    for flag in ("updateDB", "updateDb"):
        oms.ok("OMQRLB/add", labelCode=f"by {flag}", processingOptions={flag: "0"})
    assert [row["labelCode"] for row in oms.rows("OMXLabel")] == ["AUDITED", "by updateDb"]


def test_a_broken_rule_hides_behind_200_and_changes_nothing(oms):
    status, reply = oms.call("OMQRTA/complete", completeData=key("ST0041"))
    assert (status, reply["status"], oms.task("ST0041")["fixStatus"]) == (200, "*TERM", "*TST")
    oms.sandbox.switches.rule_failures_are_200 = False
    assert oms.call("OMQRTA/complete", completeData=key("ST0041"))[0] == 400


def test_a_long_title_is_cut_in_silence(oms):
    assert oms.task(oms.new_task("x" * 60))["shortFixDescription"] == "x" * 50


def test_a_flat_solution_body_names_an_unknown_ifs_object(oms):
    status, reply = oms.call("OMQRSO/disconnect", **key("ST0041"), **REPORT)
    assert status == 400
    assert "IFS object" in reply["messageText"]


def test_each_entry_of_a_multi_call_stands_alone(oms):
    oms.sandbox.inject(Fault("fail_row", row=0))
    entries = [key("ST0041") | REPORT, key("ST0042") | REPORT | {"objectCode": "SLS003"}]
    status, reply = oms.call("OMQRSO/multiDisconnect", multiDisconnectData=entries)
    assert (status, [each["status"] for each in reply["multiDisconnectResponse207"]]) == (207, ["*TERM", "*NORM"])
    assert [oms.task(task)["fixStatus"] for task in ("ST0041", "ST0042")] == ["*TST", "*NEW"]


def test_an_ignored_field_is_dropped_in_silence(oms):
    oms.sandbox.inject(Fault("ignore_field", field="programmer"))
    oms.ok("OMQRTA/change", changeData=key("ST0064") | {"programmer": "PGMR1"})
    assert oms.task("ST0064")["programmer"] == "SANDBOX"


def test_dangerous_defaults(oms):
    oms.ok("OMQRTA/ratify", ratifyData=key("ST0055"), ratifyProcessingOptions={"ratificationGroup": "QA"})
    assert oms.task("ST0055")["ratificationCount"] == 1
    oms.compile("ST0058")
    oms.compile("ST0058")
    oms.ok("OMQRSQ/delete", **key("ST0058", "taskNumber"), processingArray={"clearAll": False})
    assert len(oms.rows("OMXCreateMonitor", fixNumber="ST0058")) == 2
    oms.ok("OMQRSQ/delete", **key("ST0058", "taskNumber"))
    assert oms.rows("OMXCreateMonitor", fixNumber="ST0058") == []
    erase = {"deleteObjectAndSource": "1"}
    oms.ok("OMQRSO/disconnect", solutionData=key("ST0041") | REPORT, solutionProcessingOptions=erase)
    assert [row["objectLibrary"] for row in oms.rows("OMXObjectExtended", **REPORT)] == ["SALES_PRD"]


def test_only_a_member_ratifies_and_only_a_programmer_adds(oms):
    oms.log_in("PGMR1")
    options = {"ratificationGroup": "QA"}
    assert oms.call("OMQRTA/ratify", ratifyData=key("ST0055"), ratifyProcessingOptions=options)[1]["status"] == "*TERM"
    oms.log_in("TESTER")
    assert oms.call("OMQRTA/add", addData=key("*GEN") | {"shortFixDescription": "x"})[1]["status"] == "*TERM"


def test_a_potential_conflict_needs_force(oms):
    (conflict,) = oms.rows("OMXObjectVersionConflict", fixNumber="ST0057")
    assert oms.call("OMQRVC/confirm", **conflict)[1]["status"] == "*TERM"
    oms.ok("OMQRVC/confirm", **conflict, processingOptions={"forceConfirmIndicator": "*YES"})
    assert oms.prepare("ST0057", "*TST", "*PRD")[0] == 200


def test_source_is_guarded_by_checkout_and_change_date(oms):
    task = oms.check_out()
    production, reply = oms.read(task, "SALES_PRD")
    assert not reply["canEdit"]
    stamp = reply["lastChangeDate"]
    assert oms.save(task, production, stamp, "SALES_PRD")[0] == 400
    assert oms.save(task, b"one  \ntwo", stamp)[0] == 200
    assert oms.save(task, b"stale", stamp)[0] == 400
    assert oms.read(task)[0] == b"one\r\ntwo\r\n"
    assert oms.save(task, b"forced", stamp, forceSave=True)[0] == 200


def test_source_pages_may_split_a_character_and_save_only_when_whole(oms):
    task = oms.check_out()
    whole, reply = oms.read(task)
    oms.sandbox.switches.source_page_bytes = whole.index("£".encode()) + 1
    assert oms.read(task)[0].endswith(b"\xc2")
    assert oms.read(task, pageNumber=0)[0] == b""
    oms.sandbox.switches.source_page_bytes = 1000
    oms.save(task, b"\xc2", reply["lastChangeDate"], numberOfPages=2)
    assert oms.read(task)[0] == whole
    oms.save(task, b"\xa3", reply["lastChangeDate"], numberOfPages=2, pageNumber=2)
    assert oms.read(task)[0].decode() == "£\r\n"


@pytest.mark.parametrize("body", [b"", b"[]", b'{"addData": 1}', b'{"addData": {"applicationCode": "\\ud800"}}'])
def test_a_malformed_body_is_400(oms, body):
    assert oms.post("OMQRTA/add", content=body).status_code == 400


def test_a_database_file_outlives_the_server(tmp_path):
    with TdomsSandbox(database=tmp_path / "oms.db") as sandbox, Caller(sandbox) as oms:
        oms.log_in()
        task = oms.check_out()
    reopened = TdomsSandbox(database=tmp_path / "oms.db")
    rows = reopened.sql("select objectCode, environmentCode from OMXSolutionExtended where fixNumber = ?", [task])
    reopened.stop()
    assert rows == [{"objectCode": PRICING["objectCode"], "environmentCode": "*DEV"}]
