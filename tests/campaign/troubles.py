"""What can go wrong during a trial's commit, as faults aimed at that trial's requests."""

import threading

from permitwork.sandbox.maximo import Fault
from tests.campaign.trials import SITE

WRITE_TIMEOUT = 3
MAXIMO_ERROR = b'{"Error": {"reasonCode": "BMXAA4211E", "message": "A database error occurred.", "statusCode": "500"}}'

# After one of these, the server cannot know from the reply whether Maximo has finished.
LOST_REPLIES = {
    "request dropped": {"kind": "drop"},
    "reply dropped": {"kind": "drop", "after": True},
    "reply too late": {"kind": "hang", "after": True, "seconds": WRITE_TIMEOUT + 0.3},
    "stored after the timeout": {"kind": "hang", "seconds": WRITE_TIMEOUT + 2.5},
    "503 from a gateway": {"kind": "status", "status": 503},
    "504 after storing": {"kind": "status", "status": 504, "after": True},
    "sign-in page": {"kind": "login_page"},
}
BAD_REPLIES = {
    "500 from Maximo": {"kind": "status", "status": 500, "body": MAXIMO_ERROR},
    "500 after storing": {"kind": "status", "status": 500, "body": MAXIMO_ERROR, "after": True},
    "error with status 200": {"kind": "error_body"},
    "429": {"kind": "status", "status": 429},
    "row error": {"kind": "fail_row", "row": 0},
    "field ignored": {"kind": "ignore_field", "field": "justifypriority"},
    "child rows ignored": {"kind": "ignore_field", "field": "worklog"},
}
RIVALS = ("rival before the commit", "rival just before the write", "rival just after the write")
TROUBLES = (*LOST_REPLIES, *BAD_REPLIES, *RIVALS, "read-back fails twice", "simultaneous commits")
KILLS = (
    "killed after storing",
    "killed with the request lost",
    "killed in the read-back",
    "killed in the stale check",
    "killed while asking",
)


def is_write(request):
    return request.method != "GET"


class Troublemaker:
    def __init__(self, maximo, servers, trial, random):
        self._maximo, self._servers, self._trial = maximo, servers, trial
        self._rivals_target = random.choice(trial.targets)
        effects = self._rivals_target.effects
        self._rivals_effects = effects if random.random() < 0.3 else [random.choice(effects)]
        self._rival_adds_a_row = random.random() < 0.3
        self._written = threading.Event()

    def arm(self):
        """Call once the trial is staged."""
        self._maximo.inject(Fault("callback", self._write, callback=lambda _: self._written.set()))
        # A fault that replaces the reply hides those injected after it.
        for trouble in sorted(self._trial.troubles, key=lambda name: name in LOST_REPLIES or name in BAD_REPLIES):
            self._arm(trouble)

    def _arm(self, trouble):
        match trouble:
            case "rival before the commit":
                self._trial.struck.add(trouble)
                self._rival()
            case "rival just before the write" | "rival just after the write":
                self._aim(trouble, self._write, kind="callback", callback=self._rival, after="after" in trouble)
            case "read-back fails twice":
                self._aim(trouble, self._read_back, kind="status", status=503, times=2)
            case "killed after storing":
                self._kill_at(trouble, self._write, after=True)
            case "killed with the request lost":
                self._kill_at(trouble, self._write)
                self._maximo.inject(Fault("drop", self._write))
            case "killed in the read-back":
                self._kill_at(trouble, self._read_back)
            case "killed in the stale check":
                self._kill_at(trouble, self._trial.concerns)
            case "row error":
                self._aim(trouble, lambda sent: sent.override == "BULK" and self._write(sent), **BAD_REPLIES[trouble])
            case _ if trouble in LOST_REPLIES | BAD_REPLIES:
                self._aim(trouble, self._write, **(LOST_REPLIES | BAD_REPLIES)[trouble])

    def _aim(self, trouble, when, **fault):
        def strikes(request):
            if is_hit := when(request):
                self._trial.struck.add(trouble)
            return is_hit

        self._maximo.inject(Fault(when=strikes, **fault))

    def _kill_at(self, trouble, when, after=False):
        def kill(_):
            if self._servers.kill(self._trial.server):
                self._trial.struck.add(trouble)

        self._maximo.inject(Fault("callback", when, after=after, callback=kill))

    def _write(self, request):
        return is_write(request) and self._trial.concerns(request)

    def _read_back(self, request):
        return not is_write(request) and self._written.is_set() and self._trial.concerns(request)

    def _rival(self, _=None):
        """Overwrites values that the trial changes, adds a row beside the trial's own, or takes its new key."""
        target, sql = self._rivals_target, self._maximo.sql
        theirs = target.value("by a rival")
        if self._rival_adds_a_row and not target.is_new and target.kind != "delete":
            target.add_note(self._maximo, theirs)
            return
        if target.kind == "create with key" and not sql("select 1 from workorder where wonum = ?", [target.name]):
            sql("insert into workorder (wonum, siteid, description) values (?, ?, ?)", [target.name, SITE, theirs])
        for effect in self._rivals_effects:
            if effect.table == "worklog" and effect.after is None:
                # Only the parent's stamp guards a row's removal, and a save through Maximo moves it.
                sql("update workorder set changeby = 'RIVAL' where wonum = ?", [target.name])
            statement = f"update {effect.table} set {effect.column} = ? where {effect.column} in (?, ?)"
            sql(statement, [theirs, effect.before, effect.after])
