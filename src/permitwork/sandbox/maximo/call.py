"""One API call: what was asked, what it may use, and how its answer is spelt."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from ..common import BaseCall, Fault, Reply
from . import errors
from .dictionary.model import USER_MARKER, Dictionary, Structure
from .errors import MaximoError
from .storage import values
from .storage.store import Store
from .switches import Switches

Json = dict[str, Any]

API_KEY = "sandbox"
PASSWORD = "sandbox"
METADATA_SCRIPT = "MAXMCPMETADATA"


@dataclass
class Call(BaseCall):
    store: Store
    switches: Switches
    faults: list[Fault]
    origin: str
    route: str
    session: str = ""

    TRUE = ("1", "true")

    @property
    def dictionary(self) -> Dictionary:
        return self.store.dictionary

    @property
    def lean(self) -> bool:
        return self.flag("lean")

    @property
    def verb(self) -> str:
        """The method, after any override."""
        if self.request.method == "POST" and self.request.override:
            return self.request.override
        return self.request.method

    def whole_number(self, name: str) -> int | None:
        text = self.query.get(name)
        if text is None:
            return None
        if not text.isdecimal() or not 0 < int(text[:11]) < 2**31:
            raise errors.refused(f"{name} must be a positive whole number, not {text}.")
        return int(text)

    def body(self) -> Any:
        try:
            return json.loads(self.request.body or b"{}")
        except (ValueError, RecursionError) as error:
            raise errors.refused(f"The request body is not valid JSON: {error}") from error

    def body_object(self) -> Json:
        body = self.body()
        if not isinstance(body, dict):
            raise errors.refused("The request body must be a JSON object.")
        return body

    def structure(self, name: str) -> Structure:
        """A structure that exists and that the user may use."""
        structure = self.dictionary.structures.get(name.upper())
        if structure is None or structure.name in self.switches.absent_structures:
            raise errors.unknown_object(name)
        if not self.may_serve(structure):
            raise MaximoError("BMXAA1283E", f"The Consumed By value {structure.use_with} cannot be used here.", 404)
        if structure.name in self.switches.forbidden_structures:
            text = f"The user of the transaction is not authorized for Object Structure {structure.name}."
            raise MaximoError("BMXAA9301E", text)
        if structure.root.object_name == "AUTOSCRIPT" and not self.switches.metadata_script:
            return replace(structure, restriction=f"autoscript != '{METADATA_SCRIPT}'")
        return replace(structure, restriction=self.for_user(structure.restriction))

    @cached_property
    def _valid_uses(self) -> list[str]:
        row = self.store.find("MAXPROPVALUE", {"propname": "mxe.oslc.validusewith"}) or {}
        return (row.get("propvalue") or "INTEGRATION,OSLC,REPORTING").split(",")

    def may_serve(self, structure: Structure) -> bool:
        return structure.use_with in self._valid_uses

    def has_option(self, app: str, option: str) -> bool:
        grants = "applicationauth join groupuser using (groupname) join sigoption using (app, optionname)"
        statement = f"select 1 from {grants} where userid = ? and app = ? and optionname = ?"
        return bool(self.store.sql(statement, [self.store.user, app, option]))

    def require_option(self, app: str, option: str) -> None:
        if not self.has_option(app, option):
            raise MaximoError("BMXAA0028E", f"Your security privileges do not allow the option {option}.")

    def for_user(self, clause: str) -> str:
        return clause.replace(USER_MARKER, values.sql_literal(self.store.user))

    def spell(self, lean: str, namespaced: str) -> str:
        return lean if self.lean else namespaced

    def link(self, path: str, query: dict[str, str] | None = None) -> str:
        tail = f"{path}?{urlencode(query)}" if query else path
        if self.flag("relativeuri"):
            return f"oslc/{tail}"
        if public := self.header("x-public-uri"):
            return f"{public.rstrip('/')}/{tail}"
        route = "oslc" if self.switches.links_say_oslc else self.route
        return f"{self.switches.link_base or self.origin}/{route}/{tail}"

    def error_reply(self, error: MaximoError) -> Reply:
        body = self._envelope(error) | error.beside
        if error.batch and self.header("batcherror") == "1":
            body["attrerrors"] = [self._envelope(each) for each in error.batch]
        return Reply(body, self._status(error))

    def _status(self, error: MaximoError) -> int:
        if error.code in errors.STATUS_UNVERIFIED and not self.switches.rule_errors_are_400:
            return 500
        return error.status

    def _envelope(self, error: MaximoError) -> Json:
        spell = self.spell
        detail: Json = {
            spell("reasonCode", "spi:reasonCode"): error.code,
            spell("message", "oslc:message"): str(error),
            spell("statusCode", "oslc:statusCode"): str(self._status(error)),
        }
        if error.code:
            more = {spell("href", "rdf:resource"): self.link(f"error/messages/{error.code}")}
            detail[spell("extendedError", "oslc:extendedError")] = {spell("moreInfo", "oslc:moreInfo"): more}
        if error.attribute:
            detail |= {"errorattrname": error.attribute, "errorobjpath": error.object_path, "correlationid": None}
        if not self.lean and self.switches.dialect == "mas9":
            detail["timestamp"] = values.shown_instant(values.now())
        return {spell("Error", "oslc:Error"): detail | error.inside}
