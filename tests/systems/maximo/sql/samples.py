"""The statements on which the SQL guard and the SQL script are judged."""

from pathlib import Path


def _statements():
    sections = {}
    for line in Path(__file__).with_name("statements.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            section = sections[line.strip("[]")] = []
        elif line and not line.startswith("#"):
            section.append(line.replace("\\n", "\n"))
    return sections["harmless"], sections["harmful"], sections["unparsed"]


HARMLESS, HARMFUL, UNPARSED = _statements()

# A SQL tool's six classic cases, each with the code of its failure.
SAMPLES = {
    "select wonum, description, status, siteid from maximo.workorder w where not exists "
    "(select 1 from maximo.wpmaterial m where m.wonum = w.wonum) fetch first 3 rows only": None,
    "select count(*) as n from workorder": None,
    "update workorder set description='x' where wonum='1'": "sql_refused",
    "select userid, password from maxuser": "sql_refused",
    "select wonum from workorder; delete from workorder": "sql_refused",
    "select nosuchcol from workorder": "sql_error",
}
