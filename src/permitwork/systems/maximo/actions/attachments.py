"""Lists, fetches and adds a record's attachments."""

import base64
import hashlib
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from permitwork.core.errors import Failure, TooLarge, UnknownName, quoted
from permitwork.core.files.text import ANY_BYTES, media_type_of
from permitwork.core.plans.review import Review
from permitwork.core.plans.steps import Evidence, Journal, Reply, Step, Verdict
from permitwork.core.policy import forbidden
from permitwork.core.records.record import Record
from permitwork.core.results import File
from permitwork.core.system import Dispatch
from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.action import Action
from permitwork.systems.maximo.api.links import id_in, rest_id
from permitwork.systems.maximo.api.replies import MaximoError
from permitwork.systems.maximo.writes import sender

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

_CHILD = "doclinks"
_LONGEST_NAME = 200


class Attachment(NamedTuple):
    id: str
    name: str
    media_type: str
    size: int | None
    description: str | None
    created: str | None
    is_file: bool  # Otherwise it is a link to somewhere else.


def _attachment(member: Json) -> Attachment:
    about = member.get("describedBy") or {}
    name = str(about.get("fileName") or about.get("title") or "")
    stated = str((about.get("format") or {}).get("label") or ANY_BYTES)
    return Attachment(
        id=rest_id(str(about.get("identifier") or member["href"])),
        name=name,
        media_type=stated if media_type_of(name) == ANY_BYTES else media_type_of(name),
        size=about.get("attachmentSize"),
        description=about.get("description"),
        created=about.get("created"),
        is_file=about.get("urlType") not in ("URL", "WWW"),
    )


def _path(structure: str, ref: str) -> str:
    return f"os/{structure.lower()}/{ref}/{_CHILD}"


async def attachments_of(maximo: "Maximo", structure: str, ref: str) -> list[Attachment]:
    """The record must have been read first, which is what holds it to the policy's sites."""
    if maximo.policy.hides((await maximo.shape(structure)).object, _CHILD):
        raise forbidden("attachments")
    found: dict[str, Attachment] = {}
    paging: dict[str, str] = {}
    for next_page in count(2):
        try:
            page = await maximo.client.list(_path(structure, ref), paging)
        except MaximoError as error:
            if error.reason != "BMXAA4187E":
                raise
            problem = f"{structure} has no DOCLINKS child ({error.problem})"
            raise Failure("no_attachments", problem, "query the record through a structure that has one") from None
        new = {one.id: one for one in map(_attachment, page.members) if one.id not in found}
        found |= new
        if not (page.has_next and new):
            break
        paging = {"oslc.pageSize": str(len(page.members)), "pageno": str(next_page)}
    return list(found.values())


async def fetch(maximo: "Maximo", structure: str, ref: str, wanted: str, limit: int) -> File:
    """`wanted` is an attachment's id, link or file name."""
    listed = await attachments_of(maximo, structure, ref)
    matches = [one for one in listed if one.id == id_in(wanted)] or [one for one in listed if one.name == wanted]
    if not matches:
        names = [one.name for one in listed]
        raise UnknownName("attachment_not_found", "the record has no attachment", wanted, names, "list them")
    if len(matches) > 1:
        remedy = f"give one of the ids {', '.join(one.id for one in matches)}"
        raise Failure("attachment_not_found", f"{len(matches)} attachments have that name", remedy)
    attachment = matches[0]
    if not attachment.is_file:
        problem = f"{quoted(attachment.name, 300)} is a link, and Maximo holds no file for it"
        raise Failure("attachment_is_link", problem, "a person can open it from the record")
    if (attachment.size or 0) > limit:
        raise TooLarge(limit)
    path = f"{_path(structure, ref)}/{attachment.id}"
    content = await maximo.client.download(path, {}, attachment.media_type, limit, attachment.size)
    return File(attachment.name, attachment.media_type, content)


class AddAttachment(Action):
    name = "attach"
    irreversible = "an attachment can be removed only in Maximo"

    async def plan(self, structure: str, record: Record, name: str, content: bytes, description: str | None) -> Step:
        if not (name.isprintable() and name.strip(". ") and len(name) <= _LONGEST_NAME) or set(name) & set("/\\:"):
            raise Failure("bad_arguments", f"{quoted(name, 80)} is not a file name", "give one such as photo.jpg")
        if not content:
            raise Failure("bad_arguments", "the file is empty", "give its content")
        digest = hashlib.sha256(content).hexdigest()
        arguments = {"file": name, "bytes": len(content), "sha256": digest, "description": description}
        step = await self.step(structure, record, arguments, name)
        step.content = base64.b64encode(content).decode()
        if any(one.name == name for one in await attachments_of(self.maximo, structure, record.ref)):
            step.notes.append(f"a file named {quoted(name)} is already attached, and will stay")
        return step

    async def check(self, step: Step, review: Review) -> None:
        policy, owner = self.maximo.policy, review.shapes[step.subject].object
        if policy.freezes(owner, _CHILD) or policy.hides(owner, _CHILD):
            review.block(f"policy does not allow writing {owner}.{_CHILD}", step)

    async def survey(self, step: Step, current: Record | None) -> list[str]:
        return [one.id for one in await attachments_of(self.maximo, step.subject, step.ref)]

    async def send(self, dispatch: Dispatch) -> Reply:
        step, name = dispatch.step, dispatch.step.arguments["file"]
        headers = sender.headers_for(dispatch) | {"content-type": media_type_of(name), "x-document-meta": "Attachments"}
        headers |= _text_header("slug", "encslug", name)
        description = step.arguments.get("description", name)
        headers |= _text_header("x-document-description", "x-document-encdescription", description)
        content = base64.b64decode(step.content or "")
        written = await self.maximo.client.post(_path(step.subject, step.ref), content, headers, sender.PARAMS)
        return Reply(verdict=Verdict.ACCEPTED, output=id_in(written.location or "") or None)

    async def confirm(self, step: Step, journal: Journal) -> Evidence:
        """Maximo may rename the file, so it is known by the id in the reply, if one came."""
        told = journal.reply.output if journal.reply else None
        for one in await attachments_of(self.maximo, step.subject, step.ref):
            is_ours = one.id == told or one.name == step.arguments["file"]
            if is_ours and one.id not in journal.survey and one.size in (None, step.arguments["bytes"]):
                return Evidence(seen=True, detail=f"attachment {one.id}")
        return Evidence(seen=False, detail="no such file of that size is attached")


def _text_header(plain: str, encoded: str, text: str) -> dict[str, str]:
    if text.isascii() and text.isprintable() and text == text.strip():
        return {plain: text}
    return {encoded: base64.b64encode(text.encode()).decode()}
