"""A component is one copy, in one environment, of an object, a source member or an IFS file."""

from datetime import UTC, datetime, timedelta

from ...common import Row
from ..call import Call
from ..dates import TIMESTAMP, day_number
from ..messages import Refusal
from ..storage.tables import IDENTITY

IFS = "B"
WORKPLACES = ("development", "emergency")


def identity(row: Row) -> Row:
    """What every copy of a component, and every solution for it, has in common."""
    return {name: row[name] for name in ("applicationCode", *IDENTITY.split())}


def copy_key(row: Row) -> Row:
    return identity(row) | {"environmentCode": row["environmentCode"]}


def name_of(row: Row) -> str:
    return str(row["memberCode"] or row["objectCode"])


def member_code(text: str) -> str:
    return "" if text == "*NONE" else text


def place(component: Row, environment: Row) -> Row:
    """Where a copy of the component lies in this environment."""
    here = {"environmentCode": environment["environmentCode"]}
    if component["objectClass"] != IFS:
        library = environment["library"]
        return here | {"objectLibrary": library, "sourceLibrary": library if component["sourceFile"] else ""}
    number = environment["_id"] * 1000 + int(component["pathExtensionLibraryCode"])
    return here | {
        "objectLibrary": f"{number:>10}",
        "iFSDirectoryCode": environment["directory"] + component["_folder"],
    }


def find(call: Call, library: str, code: str, kind: str, member: str = "") -> Row:
    where = {"objectLibrary": library, "objectCode": code, "objectType": kind, "memberCode": member_code(member)}
    component = call.store.row("Component", **where)
    if component is None:
        raise _not_found(f"{library}/{code} type {kind} detail {member or '*N'}")
    return component


def at_path(call: Call, path: str) -> Row:
    directory, _, name = path.rpartition("/")
    component = call.store.row("Component", objectClass=IFS, iFSDirectoryCode=f"{directory}/", iFSObjectCode=name)
    if component is None:
        raise _not_found(f"IFS object {path or '*N'}")
    return component


def open_solutions(call: Call, **where: str) -> list[Row]:
    return [row for row in call.store.rows("OMXSolutionExtended", **where) if row["statusField"] != "*CMP"]


def is_workplace(call: Call, row: Row) -> bool:
    return call.environment(row["applicationCode"], row["environmentCode"])["kind"] in WORKPLACES


def change_stamps(call: Call, previous: str = "") -> Row:
    """Stamps count whole seconds, so a change within the same second takes the next one."""
    moment = call.now
    if previous:
        moment = max(moment, datetime.strptime(previous, TIMESTAMP).replace(tzinfo=UTC) + timedelta(seconds=1))
    return {"_changed": moment.strftime(TIMESTAMP), "sourceChangeDate": f"{day_number(moment)}{moment:%H%M%S}"}


def _not_found(what: str) -> Refusal:
    return Refusal("OMQB325", f"{what} was not found.", "Check the name, the type and where it lies.")
