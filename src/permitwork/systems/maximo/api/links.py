"""Rest ids. Links may name another host, so only their ids are kept, and addresses are built afresh."""

import base64
import re
from urllib.parse import quote, unquote

from permitwork.core.errors import Failure, quoted

UNSETTLED = "?"
_ID = re.compile(r"(?:[\w~-]|%2F){1,1000}", re.ASCII)
_TO_BASE64 = str.maketrans("-_~", "=+/")


def ref_for(text: str) -> str:
    """From what an agent gave. A bare name may be a key or a unique id, which `Reader` settles."""
    if text.startswith(("_", "id:")) or "/os/" in text:
        return rest_id(text.removeprefix("id:"))
    return UNSETTLED + text


def rest_id(text: str) -> str:
    """From a link, a rest id or a unique id. What it returns is safe as one segment of a path."""
    found = id_in(text)
    if not _ID.fullmatch(found):
        problem = f"{quoted(text, 60)} is not a row number, rest id, href or unique id"
        raise Failure("bad_record_id", problem, "query the record, then give its row number, such as #1")
    return found


def id_in(link: str) -> str:
    """In one spelling, which keeps a slash within it encoded."""
    return quote(unquote(link.partition("?")[0].rstrip("/").rpartition("/")[2]), safe="")


def key_values(ref: str) -> list[str | None] | None:
    """In alphabetical order of the key attributes' names. None if this is no rest id."""
    if not ref.startswith("_"):
        return None
    try:
        text = base64.b64decode(unquote(ref[1:]).translate(_TO_BASE64), validate=True).decode()
    except ValueError:
        return None
    return [None if part == "~NULL~" else part.replace('"sp"', "/") for part in text.split("/")]
