"""An object's source. Pages are joined as bytes, since one may end in the middle of a character."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from permitwork.core.errors import Failure
from permitwork.core.policy import forbidden
from permitwork.systems.tdoms.api.database import Row
from permitwork.systems.tdoms.catalogue.inputs import bad_input
from permitwork.systems.tdoms.records import is_ifs, only_match

if TYPE_CHECKING:
    from permitwork.systems.tdoms.connector import Tdoms

OBJECTS = "OMXObjectExtended"
LARGEST = 5_000_000
_UTF8_CCSID = 1208
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Source:
    content: bytes
    about: Row  # The first page's reply.
    configured_encoding: str | None

    @property
    def encoding(self) -> str | None:
        """The vendor does not say how members are encoded, and one that holds only ASCII does not show it."""
        is_utf8 = self.about.get("ccsid") == _UTF8_CCSID
        if self.content.isascii():
            return "utf-8" if is_utf8 else self.configured_encoding
        if self.configured_encoding == "latin-1" and not is_utf8:
            return "latin-1"
        try:
            self.content.decode("utf-8")
        except UnicodeDecodeError:
            return "latin-1"  # Which gives every byte back unchanged, whatever it stood for.
        return "utf-8"

    @property
    def lines(self) -> list[str]:
        """Each with its own line end."""
        return split_lines(self.content.decode(self.encoding or "ascii"))


def split_lines(text: str) -> list[str]:
    """A form feed or the like does not end a line, as it would for `str.splitlines`."""
    return _LINE.findall(text)


def digest(content: bytes) -> str:
    """A member's records lose their trailing blanks, so those do not count."""
    return hashlib.sha256(b"\n".join(line.rstrip(b" ") for line in content.splitlines()).rstrip(b"\n")).hexdigest()


async def locate(tdoms: "Tdoms", wanted: Mapping[str, Any]) -> Row:
    """How `source.get` names the object: the task's copy, or else the one in a given library or environment."""
    task = {name: wanted[name] for name in ("applicationCode", "taskNumber") if wanted.get(name)}
    if wanted.get("path"):
        if tdoms.policy.sites is not None:
            raise forbidden("a path, which no application confines", tdoms.policy.sites)
        return task | {"path": wanted["path"]}
    if not wanted.get("objectCode") or "applicationCode" not in task:
        raise bad_input("the source is not named", "give applicationCode and objectCode, or path")
    if "taskNumber" in task and not (wanted.get("objectLibrary") or wanted.get("environmentCode")):
        row = only_match(await tdoms.records.solutions(task), wanted, f"task {task['taskNumber']}")
    else:
        row = await find_object(tdoms, wanted)
    if is_ifs(row):
        return task | {"path": f"{row['iFSDirectoryCode'].rstrip('/')}/{row['iFSObjectCode']}"}
    names = {name: row[name] for name in ("objectCode", "objectType", "objectLibrary")}
    return task | names | {"memberCode": row.get("memberCode") or wanted.get("memberCode", "")}


async def find_object(tdoms: "Tdoms", wanted: Mapping[str, Any]) -> Row:
    """In production, unless a library or environment is given."""
    application, name = wanted["applicationCode"], wanted["objectCode"]
    where = {"applicationCode": application}
    rows = await tdoms.database.rows(OBJECTS, where | {"objectCode": name})
    if not rows and name != name.upper():
        rows = await tdoms.database.rows(OBJECTS, where | {"objectCode": name.upper()})
    place = wanted.get("objectLibrary")
    if not place:
        place = wanted.get("environmentCode") or (await tdoms.application(application))["productionEnvironment"]
        rows = [row for row in rows if row.get("environmentCode", place) == place]
    return only_match(
        rows, {key: value for key, value in wanted.items() if key != "memberCode"}, f"{place} of {application}"
    )


async def read_source(tdoms: "Tdoms", location: Mapping[str, Any]) -> Source:
    first = await tdoms.client.read("source.get", {**location, "pageNumber": 1})
    content = bytearray(base64.b64decode(first.get("sourceCode") or ""))
    for number in range(2, int(first.get("numberOfPages") or 1) + 1):
        page = await tdoms.client.read("source.get", {**location, "pageNumber": number})
        if page.get("lastChangeDate") != first.get("lastChangeDate"):
            raise Failure("source_changed", "the source was saved while it was being read", "read it again")
        content += base64.b64decode(page["sourceCode"])
        if len(content) > LARGEST:
            raise Failure("file_too_large", f"the source is larger than {LARGEST:,} bytes", "use another editor")
    return Source(bytes(content), first, tdoms.options.source_encoding)
