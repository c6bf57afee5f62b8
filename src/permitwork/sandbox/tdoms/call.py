"""One request being served, and the register of operations."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from ..common import Row
from .api.envelopes import ENVELOPES, Envelope
from .dates import checked_day, day_number, time_number
from .fields import SAME, Fields
from .messages import BrokenRule, Message, Refusal, missing
from .storage.store import Store
from .switches import Switches

USER, PROGRAMMER, MANAGER = "1", "2", "3"
KEEP, TODAY = -1, -2


@dataclass
class Call:
    store: Store
    switches: Switches
    user: str
    service: str
    body: Fields
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    token: str = ""
    failing_rows: Collection[int] = ()
    status: int = 200
    check_only: bool = False
    wants_data: bool = True

    @property
    def envelope(self) -> Envelope:
        return ENVELOPES[self.service]

    @property
    def today(self) -> int:
        return day_number(self.now)

    @property
    def time(self) -> int:
        return time_number(self.now)

    @property
    def income(self) -> Row:
        return {"incomeDate": self.today, "incomeTime": self.time, "userIDOrUserClass": self.user}

    def options(self, name: str, check_flag: str = "updateDb") -> Fields:
        """The processing options. Only the operation's own spelling of the check-only flag is seen."""
        if level := self.envelope.interface_level:
            self.body.choice("interfaceLevel", (level,), level)
        options = self.body.part(name)
        self.check_only = not options.flag(check_flag, "1") and self.switches.check_only_is_honoured
        self.wants_data = options.flag("updateBuffer", "1")
        return options

    def done(self, message_id: str, text: str, **data: Any) -> Row:
        if not self.wants_data:
            data = {name: emptied(value) for name, value in data.items()}
        return self.envelope.reply("*NORM", Message(message_id, text, "Nothing more is needed.")) | data

    def application(self, code: str, role: str = PROGRAMMER) -> Row:
        application = self.store.row("Application", applicationCode=code)
        if application is None:
            raise Refusal("OMQ6001", f"There is no application {code}.", "Name one that exists.", "applicationCode")
        held = self.store.row("Role", applicationCode=code, user=self.user)
        if held is None or held["authorizationCode"] < role:
            raise BrokenRule("SBX0002", f"{self.user} lacks the authority for this in {code}.", "Ask its manager.")
        return application

    def find(self, table: str, what: str, /, **where: Any) -> Row:
        row = self.store.row(table, **where)
        if row is None:
            raise missing(what)
        return row

    def task(self, application: str, number: str, role: str = PROGRAMMER) -> Row:
        self.application(application, role)
        return self.find("OMXFix", f"task {number} in {application}", applicationCode=application, fixNumber=number)

    def open_task(self, application: str, number: str, role: str = PROGRAMMER) -> Row:
        task = self.task(application, number, role)
        if task["fixStatus"] == "*CMP":
            raise BrokenRule("SBX0003", f"Task {number} is completed.", "Use an open task.")
        return task

    def request(self, application: str, number: str) -> Row:
        self.application(application, USER)
        what = f"request {number} in {application}"
        return self.find("OMXRequest", what, applicationCode=application, requestNumber=number)

    def environment(self, application: str, code: str) -> Row:
        what = f"environment {code} in {application}"
        return self.find("Environment", what, applicationCode=application, environmentCode=code)

    def code(self, kind: str, value: str, current: str = "") -> str:
        """A value of one of the site's code tables, whose first entry is the default."""
        if value == SAME and current:
            return current
        where = {} if value in (SAME, "*DFT") else {"code": value}
        return str(self.find("Code", f"{kind} {value}", kind=kind, **where)["code"])

    def dates(self, data: Fields, *names: str) -> Row:
        """Those of the named dates that are to change."""
        changes = {}
        for name in names:
            value = data.number(name, KEEP)
            if value == TODAY:
                changes[name] = self.today
            elif value != KEEP:
                changes[name] = value and checked_day(name, value)
        return changes


def emptied(value: Any) -> Any:
    """The same shape with nothing in it, which is how TD/OMS returns no data."""
    if isinstance(value, dict):
        return {name: emptied(inner) for name, inner in value.items()}
    return type(value)()


def key_of(task: Row) -> Row:
    return {"applicationCode": task["applicationCode"], "fixNumber": task["fixNumber"]}


Handler = Callable[[Call], Any]
OPERATIONS: dict[str, tuple[str, Handler]] = {}


def operation(path: str, method: str = "POST") -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        OPERATIONS[path] = method, handler
        return handler

    return register
