"""Fills the four systems and the audit trail, at a multiple of the usual size. Run as a module, it serves them."""

import json
import random
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks import cmms
from permitwork.cli.sandboxes import SANDBOXES
from permitwork.core.audit.trail import hash_of
from permitwork.sandbox.maximo import MaximoSandbox
from permitwork.sandbox.openpages import OpenPagesSandbox
from permitwork.sandbox.tdoms import TdomsSandbox
from permitwork.store.rows import AuditEntry

WORK_ORDERS = 2400
CMMS_WORK_ORDERS = 3000
AUDIT_ENTRIES = 2000
WORDS = (*cmms.PARTS, *cmms.FAULTS, "O'Neil", '6" flange', "50%", "Ölfilter", "泵", "a,b", "<b>", "shift 2")

dice = random.Random(2027)


def words(count=4):
    return " ".join(dice.choices(WORDS, k=count))


def repeat_rows(sandbox, table, times, **changed):
    """Makes a table `times` as long. A changed column is SQL, in which `copy.number` counts the copies from 1."""
    columns = sandbox.sql(f"select name, pk and type = 'INTEGER' as is_serial from pragma_table_info('{table}')")
    values = [changed.get(one["name"], "null" if one["is_serial"] else f'"{one["name"]}"') for one in columns]
    sandbox.sql(
        "with copy as (select key + 1 as number from json_each(?)) "
        f'insert into "{table}" select {", ".join(values)} from "{table}", copy',
        [json.dumps([0] * (times - 1))],
    )


def _fill_maximo(file, scale):
    with MaximoSandbox(WORK_ORDERS * scale, database=file) as maximo:
        for table in ("doclinks", "maxinterror", "maxintmsgtrk"):
            repeat_rows(maximo, table, 10 * scale)
        repeat_rows(maximo, "alndomain", 25 * scale, value="value || copy.number", valueid="valueid || copy.number")
        boxes = "".join(f'<textbox dataattribute="vendor" id="box{number}"/>\n' for number in range(300 * scale))
        section = '<section id="main_grid1">'
        maximo.sql("update maxpresentation set presentation = replace(presentation, ?, ?)", [section, section + boxes])


def _fill_openpages(file, scale):
    moved = {"Resource ID": '"Resource ID" + copy.number * 100000'}
    renamed = {name: f"{name} || '-' || copy.number" for name in ("Name", "Location")}
    with OpenPagesSandbox(database=file) as openpages:
        for kind in openpages.sql("select distinct type from object"):
            repeat_rows(openpages, kind["type"], scale, **moved, **renamed)
        for table, ids in {"object": ["id"], "link": ["parent", "child"]}.items():
            repeat_rows(openpages, table, scale, **{name: f"{name} + copy.number * 100000" for name in ids})


def _fill_tdoms(file, scale):
    with TdomsSandbox(database=file) as tdoms:
        repeat_rows(tdoms, "OMXFix", scale, fixNumber="fixNumber || copy.number")
        repeat_rows(tdoms, "OMXRequest", scale, requestNumber="requestNumber || copy.number")
        name = "'C' || copy.number || 'X' || Component.rowid"
        repeat_rows(tdoms, "Component", scale, objectCode=name, iFSObjectCode=name)
        repeat_rows(tdoms, "OMXObjectTransferHistory", scale, fixNumber="fixNumber || copy.number")
        repeat_rows(tdoms, "OMXLogHistoryExtended", scale, jobNumber="jobNumber + 100 * copy.number")
        remarks = "".join(f"// Remark {number}\r\n" for number in range(1000 * scale))
        tdoms.sql("update Component set _source = _source || ? where objectCode = 'PRICING'", [remarks])


def _add_audit_entries(count, tx):
    """Of a hundred days ago, so that a short retention archives them."""
    entries, previous, at_ms = [], tx.audit.head()[1], int((time.time() - 100 * 86400) * 1000)
    for seq in range(1, count + 1):
        detail = json.dumps({"changes": [["description", words(), words()]], "by": "ana", "how": "console"})
        where = ("maximo", "MXAPIWODETAIL", f"ws_{seq // 5}", f"plan_{seq // 5}", f"{seq}/BEDFORD")
        entry = AuditEntry(at_ms + seq, "update", "ana", *where, "applied", detail, seq)
        entry.hash = previous = hash_of(entry, previous)
        entries.append(entry)
    tx.audit.append(entries)


async def fill(folder, scale):
    """Makes a data folder that also holds the sandboxes' files."""
    for name, filler in {"maximo": _fill_maximo, "openpages": _fill_openpages, "tdoms": _fill_tdoms}.items():
        filler(folder / f"{name}.db", scale)
    runtime = cmms.runtime_in(str(folder))
    plants = runtime.connector("cmms").database
    await plants.write(cmms.add_people_and_assets)
    await plants.write(partial(cmms.add_work, CMMS_WORK_ORDERS * scale, dice))
    await runtime.store.write(partial(_add_audit_entries, AUDIT_ENTRIES * scale))
    await runtime.close()


def serve(folder):
    """Prints the settings that reach the sandboxes, and serves until standard input ends."""
    with ExitStack() as running:
        settings = {}
        for name, start in SANDBOXES.items():
            settings |= running.enter_context(start(folder / f"{name}.db"))
        print(json.dumps(settings), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
