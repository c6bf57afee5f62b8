"""Who may do what, and the life cycle. Checked when a step is staged, and again in the transaction that stores it."""

import re
from typing import NamedTuple

from permitwork.core.errors import Failure, printable, quoted
from permitwork.store.cmms.plant import Plant, Row
from permitwork.store.cmms.where import Test, equal
from permitwork.systems.cmms.reading import not_found
from permitwork.systems.cmms.shapes import LONGEST_CODE, TRAITS
from permitwork.systems.cmms.values import UNSTORABLE
from permitwork.systems.cmms.vocabulary import ACTIVE, ROLES

_SHORTEST_NOTE, _LONGEST_NOTE = 5, 500
_SAMPLE_IDS = {
    "assets": (r"AST-\d{4,}", "AST-0001"),
    "alarms": (r"ALM-\d{4,}", "ALM-0001"),
    "work_orders": (r"WO-\d{4}-\d{4,}", "WO-2026-0001"),
    "users": (r"[a-z][a-z0-9._-]{1,31}", "tech.a"),
}


class Move(NamedTuple):
    by_assignee: bool = False  # A supervisor always may.
    needs_note: bool = False


MOVES = {
    "open": {"assigned": Move(), "cancelled": Move(needs_note=True)},
    "assigned": {"in_progress": Move(True), "open": Move(needs_note=True), "cancelled": Move(needs_note=True)},
    "in_progress": {"on_hold": Move(True, needs_note=True), "completed": Move(True, needs_note=True)},
    "on_hold": {"in_progress": Move(True), "cancelled": Move(needs_note=True)},
    "completed": {"closed": Move(), "in_progress": Move(needs_note=True)},
    "closed": {},
    "cancelled": {},
}


def existing(plant: Plant, table: str, row_id: str) -> Row:
    if row := _look_up(plant, table, row_id):
        return row
    raise not_found(TRAITS[table].noun, row_id)


def _look_up(plant: Plant, table: str, row_id: str) -> Row | None:
    is_possible = 0 < len(row_id) <= LONGEST_CODE and not UNSTORABLE.search(row_id)
    if is_possible and (row := plant.get(table, row_id)):
        return row
    pattern, example = _SAMPLE_IDS.get(table, (".*", "")) if plant.is_sample else (".*", "")
    if not is_possible or not re.fullmatch(pattern, row_id, re.S):
        remedy = f"give one like {example}" if example else f"give 1 to {LONGEST_CODE} characters"
        raise Failure("invalid", f"{quoted(row_id, 60)} is not a valid {TRAITS[table].noun} id", remedy)
    return None


def user_named(plant: Plant, username: str) -> Row:
    if user := _look_up(plant, "users", username):
        return user
    remedy = "use a name from cmms_query table=users; a supervisor adds users, as does `permitwork cmms add-user`"
    raise Failure("forbidden", f"unknown user {quoted(username, 60)}", remedy)


def require_role(user: Row, role: str, deed: str) -> None:
    if ROLES.index(user["role"]) < ROLES.index(role):
        raise Failure("forbidden", f"{printable(user['id'])} is a {user['role']} and cannot {deed}", f"ask a {role}")


def require_own_work(user: Row, work_order: Row, deed: str) -> None:
    require_role(user, "technician", deed)
    if user["role"] != "supervisor" and work_order["assignee"] != user["id"]:
        problem = f"{printable(work_order['id'])} is not assigned to {printable(user['id'])}, who cannot {deed}"
        raise Failure("forbidden", problem, "ask its assignee or a supervisor")


def trimmed(name: str, text: str | None, shortest: int, longest: int) -> str:
    text = (text or "").strip()
    if not shortest <= len(text) <= longest:
        problem = f"{name} has {len(text)} characters"
        raise Failure("invalid", problem, f"give {shortest} to {longest}" if shortest else f"give at most {longest}")
    return text


def require_uncleared(alarm: Row) -> None:
    if alarm["state"] == "cleared":
        raise Failure("conflict", f"alarm {printable(alarm['id'])} is already cleared", "it needs no more attention")


def require_no_other_work(plant: Plant, alarm_id: str, work_order_id: str | None) -> None:
    for other in plant.rows("work_orders", equal(source_alarm_id=alarm_id), names=("id", "stage")):
        if other["stage"] in ACTIVE and other["id"] != work_order_id:
            problem = f"alarm {printable(alarm_id)} already has an active work order: {printable(other['id'])}"
            raise Failure("conflict", problem, "use that one")


def check_source_alarm(plant: Plant, alarm_id: str, asset_id: str) -> None:
    alarm = existing(plant, "alarms", alarm_id)
    if alarm["asset_id"] != asset_id:
        problem = f"alarm {printable(alarm_id)} belongs to another asset, {quoted(alarm['asset_id'])}"
        raise Failure("invalid", problem, "give that asset, or leave the alarm out")
    require_uncleared(alarm)
    require_no_other_work(plant, alarm_id, None)


def check_move(user: Row, work_order: Row, target: str, note: str | None) -> None:
    stage = work_order["stage"]
    move = MOVES[stage].get(target)
    if move is None:
        allowed = ", ".join(MOVES[stage]) or "none, since it is final"
        raise Failure("invalid", f"cannot move a work order from '{stage}' to '{target}'", f"allowed: {allowed}")
    if target == "assigned":
        raise Failure("invalid", "a work order becomes 'assigned' by getting an assignee", "use assign_work_order")
    deed = f"move a work order from '{stage}' to '{target}'"
    if move.by_assignee:
        require_own_work(user, work_order, deed)
    else:
        require_role(user, "supervisor", deed)
    if move.needs_note and len((note or "").strip()) < _SHORTEST_NOTE:
        raise Failure("invalid", f"a note is required to {deed}", f"say why in {_SHORTEST_NOTE} characters or more")
    trimmed("note", note, 0, _LONGEST_NOTE)


def require_unused(plant: Plant, table: str, row_id: str) -> None:
    for other, traits in TRAITS.items():
        for name in (name for name, target in traits.references.items() if target == table):
            if users := plant.rows(other, equal(**{name: row_id}), limit=1, names=["id"]):
                problem = f"{traits.noun} {printable(users[0]['id'])} refers to it"
                raise Failure("conflict", problem, "it can go once nothing does")


def require_other_supervisor(plant: Plant, username: str) -> None:
    if not plant.count("users", [*equal(role="supervisor"), Test("id", "not in", [username])]):
        raise Failure("conflict", f"{printable(username)} is the only supervisor", "make someone else one first")
