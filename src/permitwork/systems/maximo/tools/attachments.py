from pathlib import PurePath

from pydantic import Field

from permitwork.core.call import Call
from permitwork.core.errors import Failure
from permitwork.core.files import access
from permitwork.core.files.settings import FileSettings
from permitwork.core.files.text import present
from permitwork.core.records.text import shortened
from permitwork.core.results import Result, Table, paged
from permitwork.core.tools.definition import Effect, Toolset
from permitwork.core.working_sets.tools import OnRecord
from permitwork.systems.maximo.tools.common import maximo_of

ATTACHMENTS = Toolset("attachments")


class Paged(OnRecord):
    offset: int = Field(0, ge=0)


@ATTACHMENTS.tool(Effect.READ)
async def ws_list_attachments(call: Call, args: Paged) -> Result:
    """A record's attachments."""
    from permitwork.systems.maximo.actions import attachments, staging

    maximo = maximo_of(call)
    structure, record, _ = await staging.target_of(call, maximo, args.ws_id, None, args.rest_id)
    rows = [
        (one.id, one.name, one.size if one.is_file else "link", one.created, shortened(one.description or "", 240))
        for one in await attachments.attachments_of(maximo, structure, record.ref)
    ]
    table = Table(("attachmentRef", "fileName", "bytes", "created", "description"), rows, "attachments")
    facts = {"record": record.label, "total": len(rows)}
    return paged(facts, table, args.offset, call.settings.max_result_chars, "ws_list_attachments")


class Wanted(Paged):
    attachment_ref: str


@ATTACHMENTS.tool(Effect.READ)
async def ws_get_attachment(call: Call, args: Wanted) -> Result:
    """An attachment, by id or name: the text of a PDF, Word or text file, or the image."""
    from permitwork.systems.maximo.actions import attachments, staging

    maximo, limit = maximo_of(call), call.runtime.load(FileSettings).max_attachment_bytes
    structure, record, _ = await staging.target_of(call, maximo, args.ws_id, None, args.rest_id)
    file = await attachments.fetch(maximo, structure, record.ref, args.attachment_ref, limit)
    return await present(file, args.offset, call.settings.max_result_chars, "ws_get_attachment")


class NewAttachment(OnRecord):
    file_name: str | None = None
    text: str | None = None
    content_base64: str | None = None
    path: str | None = None
    description: str | None = Field(None, max_length=254)


@ATTACHMENTS.tool(Effect.STAGE)
async def ws_add_attachment(call: Call, args: NewAttachment) -> Result:
    """Stage an attachment, from text, contentBase64 or path."""
    from permitwork.systems.maximo.actions import attachments, staging

    maximo, content = maximo_of(call), _content(call, args)
    name = args.file_name or PurePath(args.path or "").name
    structure, record, working_set = await staging.target_of(call, maximo, args.ws_id, None, args.rest_id)
    step = await attachments.AddAttachment(maximo).plan(structure, record, name, content, args.description)
    return await staging.stage(call, maximo, [step], working_set)


def _content(call: Call, args: NewAttachment) -> bytes:
    limit = call.runtime.load(FileSettings).max_attachment_bytes
    match args.text, args.content_base64, args.path:
        case str(text), None, None:
            return access.within(text.encode(errors="replace"), limit)
        case None, str(encoded), None:
            return access.from_base64(encoded, limit)
        case None, None, str(path):
            return access.read_file(call, path, limit)
    raise Failure("bad_arguments", "the file needs exactly one source", "give text, contentBase64 or path")


ATTACHMENT_TOOLS = (ws_list_attachments, ws_get_attachment, ws_add_attachment)
