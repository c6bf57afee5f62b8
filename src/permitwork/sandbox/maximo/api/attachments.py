"""`<record>/doclinks`: list, download, upload and delete."""

import base64
import hashlib
from pathlib import PurePosixPath

from ...common import Reply, Row, html_page
from .. import errors
from ..call import Call
from ..errors import MaximoError
from ..reading.documents import attachment_list, describe_attachment, document_of, media_type
from ..records import Record
from ..storage import values
from ..storage.store import Store

DOCUMENT_TYPES = ("Attachments", "Diagrams", "Images")


def attachments(owner: Record, segments: list[str]) -> Reply:
    if "doclinks" not in owner.node.children:
        raise errors.no_relationship("doclinks", owner.object.name)
    match owner.call.verb, segments:
        case "GET", []:
            return Reply(attachment_list(owner))
        case "POST", []:
            return _upload(owner)
        case "GET", ["meta", identifier]:
            return Reply(describe_attachment(owner, _find_link(owner, identifier)))
        case "GET", [identifier]:
            return _download(owner, _find_link(owner, identifier))
        case "DELETE", [identifier]:
            owner.call.store.delete("DOCLINKS", _find_link(owner, identifier))
            return Reply(None, owner.call.switches.delete_status)
    raise MaximoError(None, f"The method {owner.call.verb} is not allowed on attachments.", 405)


def stored_object(store: Store, docinfoid: str, signature: str) -> Reply:
    """Object storage: it needs no login, only the signed address."""
    file = store.find("sandbox_file", {"docinfoid": docinfoid})
    if file is None or signature != _signature(file):
        return html_page("Forbidden", 403)
    return Reply(file["content"], headers={"content-type": "application/octet-stream"})


def _signature(file: Row) -> str:
    return hashlib.sha256(file["content"]).hexdigest()


def _find_link(owner: Record, identifier: str) -> Row:
    for link in owner.related("DOCLINKS"):
        if str(link["doclinksid"]) == identifier.rpartition("-")[2]:
            return link
    raise errors.no_record("DOCLINKS", identifier)


def _download(owner: Record, link: Row) -> Reply:
    call = owner.call
    file = call.store.find("sandbox_file", {"docinfoid": link["docinfoid"]})
    if file is None:
        raise errors.refused("The attachment is a link, and has no content.")
    if call.switches.attachments_redirect:
        address = f"{call.origin.removesuffix('/maximo')}/storage/{file['docinfoid']}/{_signature(file)}"
        return Reply(None, 302, {"location": address})
    meta = call.link(f"{owner.path}/doclinks/meta/{link['doclinksid']}")
    return Reply(
        file["content"], headers={"content-type": media_type(document_of(owner, link)["urlname"]), "link": meta}
    )


def _text_header(call: Call, plain: str, encoded: str) -> str:
    try:
        return base64.b64decode(call.header(encoded), validate=True).decode() or call.header(plain)
    except ValueError as error:
        raise errors.refused(f"The header {encoded} is not base64 of UTF-8 text.") from error


def _upload(owner: Record) -> Reply:
    call, store = owner.call, owner.call.store
    name, address = _text_header(call, "slug", "encslug"), call.header("content-location")
    doctype = call.header("x-document-meta").rpartition("/")[2]
    if call.header("content-type").startswith("multipart/"):
        raise MaximoError("BMXAA8823E", "Multipart uploads are not supported.", 415)
    if len(call.request.body) > call.switches.max_attachment_bytes:
        raise MaximoError("BMXAA2249E", "The file is larger than the maximum size of an attachment.", 413)
    if not name:
        raise errors.required("File Name", "urlname")
    if doctype not in DOCUMENT_TYPES:
        raise errors.not_in_list("Folder", doctype, "doctype")
    attributes = call.dictionary.objects["DOCINFO"].attributes
    description = _text_header(call, "x-document-description", "x-document-encdescription")
    document = {
        "document": PurePosixPath(name).stem[: attributes["document"].length],
        "description": values.stored(attributes["description"], description) or None,
        "doctype": doctype,
        "urltype": "URL" if address else "FILE",
        "urlname": values.stored(attributes["urlname"], address or name),
    }
    document = store.insert("DOCINFO", document)
    link = store.insert("DOCLINKS", document | store.inherited(owner.relation("DOCLINKS"), owner.row))
    if not address:
        store.sql("insert into sandbox_file values (?, ?)", [document["docinfoid"], call.request.body])
    return Reply(None, 201, {"location": call.link(f"{owner.path}/doclinks/{link['doclinksid']}")})
