import pytest

from tests.sandbox.tdoms.caller import key
from tests.sandbox.tdoms.tour import PAGE


def start(oms, **more):
    number = oms.prepare("ST0041", "*TST", "*PRD")[1]["transferNumber"]
    return number, oms.ok("OMQRTO/execute", transferNumber=number, **more)


def test_the_seeded_release_has_twenty_tasks_and_known_faults(oms):
    verdicts = {}
    for link in oms.rows("OMXRequestTaskLink", requestNumber="SR0001"):
        (target,) = oms.ok("OMQRTO/select", action="Promote", application="SALES", taskNumber=link["taskNumber"])[
            "targets"
        ]
        verdicts[link["taskNumber"]] = target["objects"][0]["status"]
    assert len(verdicts) == 20
    faults = {task: status for task, status in verdicts.items() if status != "*NORM"}
    assert faults == {"ST0055": "*TERM", "ST0056": "*TERM", "ST0057": "*CONF", "ST0058": "*CONF", "ST0059": "*TERM"}


def test_the_number_changes_and_is_used_once(oms):
    prepared, started = start(oms)
    assert (prepared[:2], started["transferNumber"][:2]) == ("OT", "OM")
    assert oms.call("OMQRTO/progress", job=started["job"], transferNumber=prepared)[0] == 400
    assert oms.call("OMQRTO/execute", transferNumber=prepared)[0] == 400


@pytest.mark.parametrize(("words", "statuses"), [(False, ["", "", "*NORM"]), (True, ["running", "running", "success"])])
def test_a_job_is_not_running_before_it_starts(oms, words, statuses):
    oms.sandbox.switches.progress_uses_words = words
    _, started = start(oms)
    polls = [oms.ok("OMQRTO/progress", **started) for _ in range(3)]
    assert [poll["isJobRunning"] for poll in polls] == [False, True, False]
    assert [poll["transferStatus"] for poll in polls] == statuses


def test_a_job_ends_without_being_polled(oms):
    start(oms)
    oms.sandbox.sql("update Job set submitted = submitted - 60")
    assert oms.task("ST0041")["fixStatus"] == "*PRD"


def test_409_is_a_question_and_confirmation_waives_it(oms):
    status, reply = oms.prepare("ST0057", "*TST", "*PRD")
    assert status == 409
    assert oms.call("OMQRTO/execute", transferNumber=reply["transferNumber"])[0] == 400
    assert oms.prepare("ST0058", "*DEV", "*TST", confirmation=True)[0] == 200


def test_confirmation_may_count_only_after_the_question(oms):
    oms.sandbox.switches.confirmation_waives_checks = False
    assert [oms.prepare("ST0057", "*TST", "*PRD", confirmation=True)[0] for _ in range(2)] == [409, 200]


def test_a_failed_job_moves_nothing_and_says_why_only_in_its_log(oms):
    assert oms.transfer("ST0058", "*DEV", "*TST", confirmation=True)["transferStatus"] == "*TERM"
    assert oms.task("ST0058")["fixStatus"] == "*DEV"
    of_task = {"pagingDetails": PAGE, "filterRecords": [{"taskNumber": "ST0058"}]}
    log = oms.ok("OMQRLH/getLogHistory", applicationCode="SALES", **of_task)["jobLogsHistory"][0]
    assert (
        "does not compile" in oms.ok("OMQRLH/listMessages", **log, pagingDetails=PAGE)["messageLists"][0]["messageText"]
    )


def test_a_transfer_can_succeed_while_a_deployment_fails(oms):
    oms.sandbox.switches.unreachable_addresses = {"SOUTH"}
    oms.sandbox.switches.failing_transfers = {"ST0042"}
    progress = oms.transfer("ST0041", "*TST", "*PRD")
    assert (progress["transferStatus"], progress["deployment"]["failed"]) == ("*NORM", 1)
    assert oms.transfer("ST0042", "*TST", "*PRD")["transferStatus"] == "*TERM"


def test_no_list_means_the_whole_task_and_padded_keys_count(oms):
    page = {"objectCode": "basket.js", "objectType": "*STMF", "routeCode": "WEB"}
    assert oms.prepare("ST0063", "*DEV", "*TST", objects=[page | {"pathExtensionCode": "7"}])[0] == 400
    assert oms.prepare("ST0063", "*DEV", "*TST", objects=[page | {"pathExtensionCode": "7".rjust(10)}])[0] == 200
    assert oms.transfer("ST0063", "*DEV", "*TST")["objectsProcessed"] == 2
    assert not oms.ok("OMRSRC/object/get", path="/apps/sales/tst/shop/basket.js")["canEdit"]


@pytest.mark.parametrize(("order", "stored"), [("DMY", 1270203), ("MDY", 1270302)])
def test_schedule_dates_are_in_the_users_format(oms, order, stored):
    oms.sandbox.switches.date_format = order
    oms.sandbox.switches.job_polls = 0
    start(oms, schedules=[{"address": "NORTH", "scheduleDate": "030227"}])
    assert oms.rows("OMXManagedDeploymentExtended", status="*SCHD")[0]["scheduleDate"] == stored


def test_release_reports_success_with_an_error_type(oms):
    oms.ok("OMQRSQ/queue", **key("ST0058", "taskNumber"))
    reply = oms.ok("OMQRSQ/release", **key("ST0058", "taskNumber"))
    assert (reply["status"], reply["messages"]["messageType"]) == ("*NORM", "E")
    assert oms.call("OMQRSQ/delete", **key("ST0058", "taskNumber"))[1]["messageId"] == "OMQF308"
