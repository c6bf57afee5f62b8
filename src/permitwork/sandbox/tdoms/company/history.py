"""The site's past and present work. It is done through the sandbox's own operations, so it obeys their rules."""

import sqlite3
from datetime import UTC, datetime, timedelta
from typing import Any

from ...common import Row
from ..call import OPERATIONS, Call
from ..fields import Fields
from ..services import components, jobs
from ..storage.store import Store
from ..switches import Switches
from .code import REPORTS
from .site import USER, set_up

START = datetime(2026, 9, 1, 8, tzinfo=UTC)
PAST_WORK = ("Round totals", "Fix page overflow", "Skip cancelled orders")
RELEASE_WORK = ("Show VAT apart", "Add depot code", "Widen amounts")
PROGRAMMERS = (USER, "PGMR1", "PGMR2")


class Staff:
    """Calls operations as the site's people would, some minutes apart."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.switches = Switches(job_polls=0)
        self.now = START
        self.application = "SALES"

    def call(self, service: str = "", **body: Any) -> Call:
        self.now += timedelta(minutes=97)
        return Call(self.store, self.switches, USER, service, Fields(body, self.switches), self.now)

    def do(self, operation: str, **body: Any) -> Any:
        call = self.call(operation.partition("/")[0], **body)
        reply = OPERATIONS[operation][1](call)
        jobs.advance(call, is_poll=True)
        return reply

    def key(self, task: str, name: str = "fixNumber") -> Row:
        return {"applicationCode": self.application, name: task}

    def request(self, title: str) -> str:
        reply = self.do(
            "OMQRRE/add", addRequest={"applicationCode": self.application, "shortRequestDescription": title}
        )
        return str(reply["requestResponseData"]["requestNumber"])

    def task(self, title: str, *objects: str, request: str = "", **details: str) -> str:
        data = self.key("*GEN") | {"shortFixDescription": title} | details
        task = str(self.do("OMQRTA/add", addData=data)["taskResponseData"]["fixNumber"])
        for name in objects:
            (component,) = self.store.rows("Component", iFSObjectCode=name, environmentCode="*PRD")
            is_ifs = component["objectClass"] == components.IFS
            self.do(
                "OMQRSO/connect", connectData=component | self.key(task) | ({"objectCode": "*IFSOBJ"} if is_ifs else {})
            )
        if request:
            options = {"requestCode": request}
            self.do("OMQRTA/link/request", linkRequestData=self.key(task), linkRequestProcessingOptions=options)
        return task

    def transfer(self, task: str, origin: str, target: str, *schedules: Row) -> None:
        action = "copy" if origin == "*PRD" else "move"
        route = {"fromEnvironment": origin, "toEnvironment": target}
        prepared = self.do("OMQRTO/prepare", action=action, application=self.application, taskNumber=task, **route)
        self.do("OMQRTO/execute", transferNumber=prepared["transferNumber"], schedules=list(schedules))

    def develop(self, task: str, old: str = "(13:2)", new: str = "(15:2)") -> None:
        """Check out, edit and compile."""
        self.transfer(task, "*PRD", "*DEV")
        for solution in self.store.rows("OMXSolutionExtended", **self.key(task)):
            (copy,) = self.store.rows("Component", **components.copy_key(solution))
            stamps = components.change_stamps(self.call())
            self.store.update("Component", copy, _source=copy["_source"].replace(old, new), **stamps)
        self.do("OMQRSQ/queue", **self.key(task, "taskNumber"))
        self.do("OMQRSQ/release", **self.key(task, "taskNumber"))

    def ratify(self, task: str, code: str = "1") -> None:
        options = {"ratificationGroup": "QA", "ratificationCode": code}
        self.do("OMQRTA/ratify", ratifyData=self.key(task), ratifyProcessingOptions=options)


def generate(connection: sqlite3.Connection) -> None:
    staff = Staff(Store(connection))
    set_up(staff.call())
    _autumn_release(staff)
    _spring_release(staff)
    _other_work(staff)
    staff.application = "WHS"
    request = staff.request("Pick by aisle")
    staff.develop(staff.task("Sort pick lists by aisle", "PICKLIST", request=request), "printed", "printed by aisle")


def _details(number: int) -> dict[str, str]:
    return {
        "programmer": PROGRAMMERS[number % 3],
        "fixType": "CCEN"[number % 4],
        "priorityNumeric": "53591"[number % 5],
    }


def _autumn_release(staff: Staff) -> None:
    for number, report in enumerate(REPORTS):
        title = f"{PAST_WORK[number % 3]}: {report.description.lower()}"
        withdrawn = number % 9 == 8
        task = staff.task(title, *([] if withdrawn else [report.name]), release="R26.2", **_details(number))
        staff.do("OMQRTA/complete", completeData=staff.key(task) | {"reasonCode": "W" if withdrawn else "D"})


def _spring_release(staff: Staff) -> None:
    """Twenty tasks: fourteen are ready, and each of the last six has one thing wrong."""
    request = staff.request("Spring release of the sales reports")
    tasks = [
        staff.task(f"{RELEASE_WORK[n % 3]}: {report.description.lower()}", report.name, request=request, **_details(n))
        for n, report in enumerate(REPORTS[1:20])
    ]
    widening = staff.task("Allow longer customer names", "CUSTOMER", request=request)
    unratified, rejected, contested, broken, locked = tasks[14:]
    edits = {broken: ("total += AMOUNT", "totl += AMOUNT"), widening: ("40A", "60A")}
    for task in (*tasks, widening):
        staff.develop(task, *edits.get(task, ()))
        if task != broken:
            staff.transfer(task, "*DEV", "*TST")
        if task not in (unratified, broken):
            staff.ratify(task, "0" if task == rejected else "1")
    staff.do("OMQRSO/lock", solutionData=staff.store.row("OMXSolutionExtended", **staff.key(locked)))
    (solution,) = staff.store.rows("OMXSolutionExtended", **staff.key(contested))
    staff.develop(staff.task("Leave out staff orders", solution["objectCode"], programmer="PGMR2"), "inz(0)", "inz")
    comment = {"shortCommentDescription": "Totals are a penny out", "commentText": "Seen with credit notes."}
    staff.do("OMQRCM/add", request=staff.key(rejected), commentTypeAndDescription=comment)


def _other_work(staff: Staff) -> None:
    deployed = staff.task("Say which day has ended", "DAYEND")
    staff.develop(deployed, "done for", "finished for")
    staff.transfer(deployed, "*DEV", "*TST")
    staff.ratify(deployed)
    staff.switches.unreachable_addresses = {"SOUTH"}
    staff.transfer(deployed, "*TST", "*PRD", {"address": "NORTH", "holdJob": True})

    web = staff.task("Show VAT in the web basket", "basket.js", "TAXRATES", request=staff.request("VAT on the web"))
    staff.transfer(web, "*PRD", "*DEV")
    staff.do("OMQRBR/add", **staff.key("WEBVAT", "pathCode"), connectToFix=web, transferPathDescription="Web shop VAT")
    ticket = {"urlToItem": "https://tracker.example/SHOP-41", "urlToProduct": "https://tracker.example"}
    ticket |= {"freeFormatProductId": "Tracker", "remoteIssueInformation": "SHOP-41 Basket hides VAT"}
    ticket |= {"requestNumber": "", "universalUniqueId": "6f1c1a52-0d5e-4c53-9d0b-5a1e00000041"}
    staff.do("OMQRTA/link/ticket", **staff.key(web, "taskNumber"), **ticket)

    staff.task("Look into slow order entry")
    staff.do("OMQRLB/add", labelCode="AUDITED", labelDescription="In scope of the yearly audit", color="*RED")
    staff.do("OMQRCO/add", request={"objectCode": "PRICING", "objectType": "*PGM"})
