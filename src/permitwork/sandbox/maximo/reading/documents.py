"""How attachments are described."""

import mimetypes

from ...common import Row
from ..call import Json
from ..records import Record
from ..storage import values


def media_type(file_name: str) -> str:
    return mimetypes.guess_type(file_name)[0] or "application/octet-stream"


def document_of(owner: Record, link: Row) -> Row:
    return owner.call.store.find_all("DOCINFO", {"docinfoid": link["docinfoid"]})[0]


def attachment_list(owner: Record) -> Json:
    address = owner.call.link(f"{owner.path}/doclinks")
    members = [
        {
            "href": f"{address}/{link['doclinksid']}",
            "localref": f"{address}/{position}-{link['doclinksid']}",
            "describedBy": describe_attachment(owner, link),
        }
        for position, link in enumerate(owner.related("DOCLINKS"))
    ]
    return {"href": address, "member": members}


def describe_attachment(owner: Record, link: Row) -> Json:
    document = document_of(owner, link)
    label = media_type(document["urlname"])
    size_query = "select total(length(content)) from sandbox_file where docinfoid = ?"
    described = {name: link[name] for name in ("ownerid", "ownertable", "docinfoid", "createby", "changeby")}
    described |= {name: bool(link[name]) for name in ("copylinktowo", "getlatestversion", "printthrulink")}
    described |= dict.fromkeys(("upload", "show", "addinfo"), False)
    described |= {
        "identifier": str(link["doclinksid"]),
        "fileName": document["urlname"],
        "title": link["document"],
        "description": document["description"],
        "docType": link["doctype"],
        "urlType": document["urltype"],
        "attachmentSize": int(owner.call.store.scalar(size_query, [link["docinfoid"]])),
        "format": {"href": f"http://purl.org/NET/mediatypes/{label}", "label": label},
        "created": values.shown_instant(link["createdate"]),
        "modified": values.shown_instant(link["changedate"]),
        "href": owner.call.link(f"{owner.path}/doclinks/meta/{link['doclinksid']}"),
    }
    return {name: value for name, value in described.items() if value is not None}
