"""Reads and changes nested notes by dotted keys."""

from typing import Any

from permitwork.core.errors import Failure, nearest, quoted
from permitwork.store.rows import Json

DEEPEST = 16


def value_at(notes: Json, dotted: str) -> Any:
    value: Any = notes
    for key in _keys(dotted):
        known = value if isinstance(value, dict) else {}
        if key not in known:
            choices = ", ".join(quoted(name, 40) for name in nearest(key, known) or list(known)[:20])
            remedy = f"the keys there include {choices}" if choices else "store it with ctx_set"
            raise Failure("unknown_key", f"nothing is stored at {quoted(dotted, 80)}", remedy)
        value = known[key]
    return value


def merge(notes: Json, updates: Json, depth: int = 0) -> None:
    """Objects merge key by key; any other value replaces what was there."""
    for dotted, value in updates.items():
        *parents, last = keys = _keys(dotted)
        _check_depth(value, depth + len(keys))
        holder = notes
        for key in (*parents, last) if isinstance(value, dict) else parents:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        if isinstance(value, dict):
            merge(holder, value, depth + len(keys))
        else:
            holder[last] = value


def remove(notes: Json, dotted: str) -> bool:
    """Whether it was there."""
    *parents, last = _keys(dotted)
    holder: Any = notes
    for key in parents:
        holder = holder.get(key) if isinstance(holder, dict) else None
    if not isinstance(holder, dict) or last not in holder:
        return False
    del holder[last]
    return True


def _keys(dotted: str) -> list[str]:
    keys = dotted.split(".")
    if not all(keys):
        raise Failure("bad_key", f"{quoted(dotted, 80)} has an empty part", "write keys like site or plan.step")
    return keys


def _check_depth(value: Any, depth: int) -> None:
    if depth > DEEPEST:
        raise Failure("too_deep", f"notes may nest {DEEPEST} levels", "store a flatter value; nothing was changed")
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_depth(inner, depth + 1)
