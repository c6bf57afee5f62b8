"""The two files that a new script starts from."""

import re
from pathlib import Path

from permitwork.core.errors import Failure, quoted
from permitwork.systems.maximo.scripts.manifest import SCRIPT_NAME, SHIPPED, shipped_script

_MANIFEST = """\
name = "{name}"
title = "Count open work"
description = "Count the open work orders of a site."
read_only = true
include = ["tool"]
permission = {{ app = "WOTRACK", option = "READ" }}

[inputs.siteid]
description = "The site."
"""
_SOURCE = """\
def main(inputs):
    where = "siteid = :1 and historyflag = 0 and istask = 0"
    return {"open": find("WORKORDER", where, [("SITEID", inputs["siteid"].upper())]).count()}


responseBody = respond(main)
"""


def write_new_script(name: str, folder: Path, like: str | None) -> list[Path]:
    """`like` names a shipped script to copy."""
    if not re.fullmatch(SCRIPT_NAME, name):
        remedy = "use up to 50 letters, digits, dots, hyphens and underscores, starting with a letter"
        raise Failure("bad_name", f"{quoted(name, 60)} cannot name a script", remedy)
    name = name.upper()
    manifest, source = _MANIFEST.format(name=name), _SOURCE
    if like:
        model = shipped_script(like)
        manifest = (SHIPPED / f"{model.manifest.name}.toml").read_text(encoding="utf-8")
        manifest, source = manifest.replace(model.manifest.name, name, 1), model.own_source
    files = {folder / f"{name}.toml": manifest, folder / f"{name}.jy": source}
    if taken := [path for path in files if path.exists()]:
        raise Failure("file_exists", f"{taken[0]} is already there", "choose another name or folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")
    return list(files)
