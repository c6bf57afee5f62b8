"""Our entry in a host's file, and how a change to it is shown."""

import difflib
import json
from typing import Any

from permitwork.core.errors import Failure, printable
from permitwork.hosts.catalogue import Host
from permitwork.hosts.config_file import SERVER, Entry
from permitwork.hosts.launch import ARGUMENTS, Launch, may_hold_a_login

_HIDDEN = "(not shown)"
_REMOTE_KEYS = {"url", "serverUrl", "httpUrl"}


def entry_for(host: Host, launch: Launch, old: Entry | None) -> Entry:
    """Keeps what the person has added, and earlier choices that are not made anew."""
    old = old or {}
    environment = old.get(host.env_key, {})
    if _REMOTE_KEYS & old.keys() or not isinstance(environment, dict):
        problem = f"{host.title} has an entry named {SERVER} that is remote or malformed"
        raise Failure("entry_in_use", problem, f"rename it, or run `permitwork uninstall-client {host.id}` first")
    sandbox = [f"--sandbox={launch.sandbox}"] if launch.sandbox else []
    arguments = [*ARGUMENTS, *_kept_flags(old, launch), *sandbox]
    entry = {**host.extras, **old}
    if host.command_is_list:
        entry["command"] = [launch.python, *arguments]
    else:
        entry |= {"command": launch.python, "args": arguments}
    entry[host.env_key] = launch.variables_over(environment)
    return entry


def _kept_flags(old: Entry, launch: Launch) -> list[str]:
    """The server's own flags in an earlier entry, such as --read-only, with their values."""
    lists = [part for part in (old.get("command"), old.get("args")) if isinstance(part, list)]
    words = (str(word) for part in lists for word in part)
    kept = []
    for word in words:
        if word.partition("=")[0] in launch.open_flags:
            kept += [word, next(words, "")] if launch.open_flags.get(word) else [word]
    return kept


def entry_diff(launch: Launch, old: Entry | None, new: Entry | None) -> list[str]:
    """Of the entry alone, and without text that the person added: either could hold a secret."""

    def lines(entry: Entry | None) -> list[str]:
        if entry is None:
            return []
        spelt = json.dumps(_masked(entry, "", launch), indent=2, ensure_ascii=False)
        return f'"{SERVER}": {spelt}'.split("\n")

    before, after = lines(old), lines(new)
    if before == after:
        return []
    # A line has not changed just because it gains a comma.
    bare_before, bare_after = ([line.removesuffix(",") for line in side] for side in (before, after))
    matcher = difflib.SequenceMatcher(None, bare_before, bare_after)
    diff = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            diff += [f"-{line}" for line in before[old_start:old_end]]
        diff += [f"{' ' if tag == 'equal' else '+'}{line}" for line in after[new_start:new_end]]
    return [printable(line) for line in diff]


def _masked(value: Any, key: str, launch: Launch) -> Any:
    if isinstance(value, dict):
        return {name: _masked(one, name, launch) for name, one in value.items()}
    if isinstance(value, list):
        return [_masked(one, "", launch) for one in value]
    if isinstance(value, bool) or (isinstance(value, int | float) and "timeout" in key):
        return value
    text = str(value)
    is_ours = text in (launch.python, *ARGUMENTS) or text in launch.open_flags or text.startswith("--sandbox=")
    is_plain = key == "type" or key in launch.plain_variables or (key == "command" and " " not in text)
    return text if is_ours or (is_plain and not may_hold_a_login(text)) else _HIDDEN
