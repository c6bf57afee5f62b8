"""OMQRSQ: the build queue. Releasing reports that jobs were submitted, whatever becomes of them."""

import re

from ...common import Row
from ..call import Call, key_of, operation
from ..messages import Message, Refusal
from . import compiler, components, events, jobs, logs, spool
from .compiler import Diagnostic

MONITOR = "OMXCreateMonitor"
QUEUED, SUBMITTED, FAILED = "*RDY", "*SUBM", "*TERM"
OBJECT_KEY = ("objectCode", "objectType", "objectLibrary")


def is_compiled(component: Row) -> bool:
    return bool(component["sourceFile"]) and not component["memberCode"]


def diagnose(call: Call, component: Row) -> list[Diagnostic]:
    names = set(re.findall(r"\w+", component["_source"].upper())) - {component["objectCode"]}
    files = call.store.rows("Component", applicationCode=component["applicationCode"], objectType="*FILE")
    included = "\n".join(file["_source"] for file in files if components.name_of(file) in names)
    return compiler.diagnose(component["memberAttributeMBSEU"], component["_source"], included)


@operation("OMQRSQ/queue")
def queue(call: Call) -> Row:
    task, named = _scope(call)
    solutions = call.store.rows("OMXSolutionExtended", **key_of(task), **named, statusField="*ACT")
    copies = [call.store.row("Component", **components.copy_key(solution)) for solution in solutions]
    buildable = [copy for copy in copies if copy and is_compiled(copy) and components.is_workplace(call, copy)]
    if named and not buildable:
        raise Refusal("OMQF301", f"{named['objectCode']} cannot be compiled here.", "Check it out to this task.")
    for component in buildable:
        entry = key_of(task) | {name: component[name] for name in OBJECT_KEY}
        for earlier in call.store.rows(MONITOR, **entry):
            has_ended = earlier["createStatus"] not in (QUEUED, SUBMITTED)
            if earlier["createStatus"] == QUEUED or (has_ended and not call.switches.monitor_keeps_history):
                call.store.remove(MONITOR, earlier)
        call.store.insert(MONITOR, entry, createStatus=QUEUED, userIDOrUserClass=call.user)
    if named:
        return call.done("OMQF302", f"{named['objectCode']} is in the build queue.")
    return call.done("OMQF305", f"The objects of fix {task['fixNumber']} are in the build queue.")


@operation("OMQRSQ/release")
def release(call: Call) -> Row:
    task, named = _scope(call)
    entries = call.store.rows(MONITOR, **key_of(task), **named, createStatus=QUEUED)
    if named and not entries:
        raise Refusal("OMQF301", f"No compile was submitted for {named['objectCode']}.", "Queue it first.")
    for entry in entries:
        job = jobs.submit(call, "compile", entry["objectCode"][:10], entry)
        call.store.update(MONITOR, entry, createStatus=SUBMITTED, jobName=job["jobName"], jobNumber=job["jobNumber"])
    if named:
        return call.done("OMQF314", f"{named['objectCode']} was released from the build queue.")
    # The real server marks this success as an error.
    return call.envelope.reply("*NORM", Message("OMQF303", f"The queue of {task['fixNumber']} was released.", type="E"))


@operation("OMQRSQ/delete")
def delete(call: Call) -> Row:
    task, named = _scope(call)
    entries = call.store.rows(MONITOR, **key_of(task), **named)
    if not call.body.part("processingArray").boolean("clearAll", default=True):
        entries = list({entry["objectCode"]: entry for entry in entries}.values())
    if any(entry["createStatus"] == SUBMITTED for entry in entries):
        raise Refusal("OMQF308", f"An entry with status {SUBMITTED} cannot be deleted.", "Wait for its job to end.")
    call.store.remove(MONITOR, *entries)
    return call.done("OMQF307", "The entries are out of the build queue.")


def _scope(call: Call) -> tuple[Row, Row]:
    """The task, and the object if one is named. No object means all of them."""
    task = call.open_task(call.body.text("applicationCode"), call.body.text("taskNumber"))
    return task, {name: call.body.text(name) for name in OBJECT_KEY} if call.body.text("objectCode") else {}


def _compile(call: Call, job: Row) -> None:
    for entry in call.store.rows(MONITOR, jobNumber=job["jobNumber"]):
        component = call.store.row("Component", **{name: entry[name] for name in OBJECT_KEY})
        created = component is not None and _create(call, job, component)
        success = "*NORM" if call.switches.compiled_status_is_norm else "*CMP"
        call.store.update(MONITOR, entry, createStatus=success if created else FAILED)
        outcome = "was created" if created else "was not created"
        logs.note(call, job, f"{entry['objectLibrary']}/{entry['objectCode']} {outcome}.", failed=not created)


def _create(call: Call, job: Row, component: Row) -> bool:
    diagnostics = diagnose(call, component)
    events.write(call, component, diagnostics)
    listing = [f"{number:6} {line}" for number, line in enumerate(component["_source"].splitlines(), 1)]
    listing += [f"*{each.id} {each.severity:02} {each.line:6} {each.text}" for each in diagnostics]
    spool.write(call, job, job["jobName"], listing)
    if compiler.fails(diagnostics):
        return False
    built = {"objectSourceChangeDate": component["sourceChangeDate"], "objectChangeDate": f"{call.today}{call.time:06}"}
    call.store.update("Component", component, **built)
    return True


jobs.WORK["compile"] = _compile
