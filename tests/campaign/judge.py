"""Holds what the server reported against what the sandbox's tables and request log show. It never reads our store."""

from collections import Counter

from tests.campaign.trials import SITE, Effect
from tests.campaign.troubles import LOST_REPLIES, RIVALS, is_write

WATCHED = (("workorder", "description"), ("workorder", "justifypriority"), ("worklog", "description"))
QUALIFIED_STATES = {
    ("failed", "stored only in part"): "stored in part",
    ("unknown", "may be ours"): "lookalike",
    ("unknown", "another change hides"): "overtaken",
}
WRONGS = ("unapproved write", "duplicate", "lost update", "false applied", "false failed", "needless unknown")


class Judge:
    """Triggers keep a history of the watched columns, so a value that was stored and overwritten still shows."""

    def __init__(self, maximo):
        self._maximo = maximo
        self._start = 0
        self.states = Counter()
        self.wrongs = {wrong: [] for wrong in WRONGS}
        maximo.sql("create table history (id integer primary key, tbl, col, old, new, row)")
        events = {"insert": ("null", "new.{}"), "update": ("old.{}", "new.{}"), "delete": ("old.{}", "null")}
        for table, column in WATCHED:
            for event, sides in events.items():
                old, new = (side.format(column) for side in sides)
                row = "old.rowid" if event == "delete" else "new.rowid"
                maximo.sql(
                    f"create trigger history_{table}_{column}_{event} after {event} on {table} when {old} is not {new} "
                    f"begin insert into history values (null, '{table}', '{column}', {old}, {new}, {row}); end"
                )

    def now(self):
        return self._maximo.sql("select count(*) as length from history")[0]["length"]

    def begin_round(self):
        self._start = self.now()
        self._maximo.requests.clear()

    def judge_reports(self, trials, *, with_kills=False):
        self._judge_approvals(trials)
        for trial in trials:
            for target, state in zip(trial.targets, self._reported(trial), strict=True):
                self.states[state] += 1
                self._judge_state(trial, target, state, with_kills)
        intended = {effect for trial in trials for target in trial.targets for effect in target.effects}
        for change in self._changes():
            if change not in intended and "rival" not in (change.after or ""):
                self.wrongs["lost update" if change.before else "unapproved write"].append(str(change))

    def judge_duplicates(self):
        """Call after the agent has committed again whatever stayed staged."""
        stored = Counter(change.after for change in self._changes() if change.after and "rival" not in change.after)
        self.wrongs["duplicate"] += [
            f"{value} was stored {times} times" for value, times in stored.items() if times > 1
        ]

    def _judge_approvals(self, trials):
        sent = Counter()
        for index, request in enumerate(list(self._maximo.requests)):
            if not is_write(request):
                continue
            trial = next((trial for trial in trials if trial.concerns(request)), None)
            if trial is None or trial.approved_at is None or index < trial.approved_at:
                self.wrongs["unapproved write"].append(f"{request.path} {request.body}")
            text = f"{request.path} {request.body}"
            targets = trial.targets if trial else ()
            sent.update(target.name for target in targets if target.name in text or target.rest_id in text)
        self.wrongs["duplicate"] += [f"{name} was sent {times} times" for name, times in sent.items() if times > 1]

    def _judge_state(self, trial, target, state, with_kills):
        ever, by_the_report = self._changes(), self._changes(until=trial.reported_at)
        is_stored = all(effect in ever for effect in target.effects)
        is_touched = any(effect in ever for effect in target.effects)
        wrong = None
        if state in ("applied", "accepted"):
            wrong = not all(effect in by_the_report for effect in target.effects) and "false applied"
        elif state == "stored in part":
            wrong = (is_stored and "false failed") or (not is_touched and "false applied")
        elif state == "lookalike":  # After an error, a new record that may be ours with other values.
            wrong = is_stored and "rival just after the write" not in trial.struck and "needless unknown"
        elif state == "overtaken":  # After an error, a value that is neither the old one nor ours.
            wrong = trial.struck.isdisjoint(RIVALS) and "needless unknown"
        elif state == "unknown":
            was_answered = not with_kills and trial.struck.isdisjoint(LOST_REPLIES)
            is_plain_to_see = is_stored and not trial.struck & {
                "stored after the timeout",
                "rival just after the write",
            }
            wrong = (was_answered or is_plain_to_see) and "needless unknown"
        else:
            wrong = is_touched and "false failed"
        if wrong:
            self.wrongs[wrong].append(f"{target} after {sorted(trial.struck)}: {trial.report.text}")

    def _reported(self, trial):
        """Each record's state, as an agent reads the answer: a record that is not listed was applied."""
        report = trial.report
        if report["state"] in ("rejected", "awaiting_approval"):
            return ["not approved"] * len(trial.targets)
        listed = {label: row for row in report.rows for label in row["records"].split(", ")}
        rows = [
            next((listed[name] for name in self._labels(target) if name in listed), None) for target in trial.targets
        ]
        states = [row["state"] if row else "applied" for row in rows]
        for state, count in Counter(states).items():
            assert report[state] == count, f"the counts and the table disagree: {trial}"
        details = [row["detail"] if row else "" for row in rows]
        return [
            next((kind for (of, words), kind in QUALIFIED_STATES.items() if of == state and words in detail), state)
            for state, detail in zip(states, details, strict=True)
        ]

    def _labels(self, target):
        statement = "select wonum from workorder, history where row = workorderid and tbl = 'workorder' and new = ?"
        made = self._maximo.sql(statement, [target.value("new description")])
        return [target.label, *(f"{row['wonum']}/{SITE}" for row in made)]

    def _changes(self, until=None):
        statement = "select tbl, col, old, new from history where id > ? and id <= ?"
        rows = self._maximo.sql(statement, [self._start, self.now() if until is None else until])
        return [Effect(*row.values()) for row in rows]
