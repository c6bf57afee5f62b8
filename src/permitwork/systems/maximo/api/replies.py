"""Reads Maximo's envelopes, lean or namespaced. A failure is a failure whatever its HTTP status."""

from dataclasses import dataclass
from typing import Any

from permitwork.core.errors import Failure, printable
from permitwork.store.rows import Json

_KEY_REMEDY = ("auth_failed", "check MAXIMO_API_KEY, and that its user is active")
_BY_REASON = {
    "BMXAA9549E": _KEY_REMEDY,
    "BMXAA2283E": _KEY_REMEDY,
    "BMXAA9301E": ("not_authorised", "an administrator must grant this object structure to the API user's group"),
    "BMXAA0024E": ("not_authorised", "an administrator must grant this action to the API user's group"),
    "BMXAA4216E": ("unknown_structure", "find its name with maximo://os/search/{words}"),
    "BMXAA1283E": ("not_authorised", "this structure's usewith must be listed in mxe.oslc.validusewith"),
    "BMXAA8727E": ("record_not_found", "query for it again"),
    "BMXAA8781E": ("maximo_error", "Maximo cannot filter on that field: select it instead, or filter on another"),
}
_LINK_KEYS = ("rdf:about", "rdf:resource")


class MaximoError(Failure):
    """Maximo's own refusal, with its code and message verbatim."""

    def __init__(self, error: Json, http_status: int) -> None:
        stated = str(error.get("statusCode") or "")
        self.status = int(stated) if stated.isdecimal() and http_status < 300 else http_status
        self.reason: str = error.get("reasonCode") or ""
        self.hidden_in_success = http_status < 300
        self.prompt_id = str(error.get("yncuserinputid") or "")  # Set when it is a yes/no question.
        self.prompt_choices = list(error.get("yncuserinputoptions") or ())
        details = [entry.get("Error", entry) for entry in error.get("attrerrors") or () if isinstance(entry, dict)]
        messages = dict.fromkeys(_message(one) for one in (error, *details))
        general = (
            _KEY_REMEDY if self.status == 401 else ("maximo_error", "correct the request, or ask an administrator")
        )
        code, remedy = _BY_REASON.get(self.reason, general)
        super().__init__(code, " | ".join(messages), remedy)


def _message(error: Json) -> str:
    reason, message = error.get("reasonCode") or "", str(error.get("message") or "Maximo gave no message")
    field = f" (field {error['errorattrname']})" if error.get("errorattrname") else ""
    return printable(f"{'' if reason in message else reason + ' - '}{message[:2000].strip()}{field}")


def lean(document: Any) -> Any:
    """The same document without namespace prefixes."""
    if isinstance(document, list):
        return [lean(item) for item in document]
    if isinstance(document, dict):
        return {"href" if key in _LINK_KEYS else key.rpartition(":")[2]: lean(item) for key, item in document.items()}
    return document


def checked(document: Any, http_status: int = 200) -> Any:
    """Raises the error that the document is or holds among its members."""
    if not isinstance(document, dict):
        return document
    if any(key in document for key in ("oslc:Error", "rdfs:member", "rdf:about")):
        document = lean(document)
    members = document.get("member")
    for part in (document, *(members if isinstance(members, list) else ())):
        if isinstance(part, dict) and isinstance(part.get("Error"), dict):
            beside = {key: part.get(key) for key in ("attrerrors", "yncuserinputoptions")}
            raise MaximoError(beside | part["Error"], http_status)
    return document


@dataclass(slots=True)
class Listing:
    members: list[Json]
    total: int | None = None
    page_number: int | None = None
    has_next: bool = False
    schema: Json | None = None


def listing(document: Any) -> Listing:
    if not isinstance(document, dict) or not isinstance(document.get("member"), list):
        raise unexpected("a list of records")
    info = document.get("responseInfo") or {}
    return Listing(
        document["member"], info.get("totalCount"), info.get("pagenum"), "nextPage" in info, info.get("schema")
    )


def bulk_rows(document: Any, expected: int) -> list[tuple[str | None, Any] | MaximoError]:
    """For each row of a BULK request, its Location and echo, or its error."""
    if not isinstance(document, list) or len(document) != expected:
        raise unexpected(f"one result for each of {expected} rows")
    rows: list[tuple[str | None, Any] | MaximoError] = []
    for row in document:
        meta, data = row.get("_responsemeta") or {}, row.get("_responsedata")
        status = int(meta.get("status") or 500)
        try:
            data = checked(data, status)
        except MaximoError as error:
            rows.append(error)
        else:
            rows.append((meta.get("Location"), data) if status < 300 else MaximoError({}, status))
    return rows


def unexpected(wanted: str) -> Failure:
    return Failure("unexpected_reply", f"the reply is not {wanted}", "check that MAXIMO_URL is Maximo's own address")
