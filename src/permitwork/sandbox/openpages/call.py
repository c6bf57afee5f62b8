"""One API call: what was asked, and what the account may see."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..common import BaseCall, Fault
from .errors import OpenPagesError, not_found
from .schema.german import GERMAN
from .schema.model import ObjectType, Schema
from .storage.store import Record, Store
from .switches import Switches

Json = dict[str, Any]


@dataclass
class Call(BaseCall):
    store: Store
    switches: Switches
    faults: list[Fault]

    @property
    def schema(self) -> Schema:
        return self.store.schema

    def option(self, name: str, *allowed: str) -> str:
        """A query parameter whose default is the first of its allowed values."""
        value = self.query.get(name, allowed[0])
        if value not in allowed:
            raise OpenPagesError(f"{name} must be one of {', '.join(allowed)}.")
        return value

    def body(self) -> Json:
        if not self.header("content-type").lower().startswith("application/json"):
            raise OpenPagesError("The content type must be application/json.", 415)
        try:
            body = self.request.json
            # Python also reads NaN and lone surrogates, which are not JSON text.
            json.dumps(body, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise OpenPagesError("The request body is not valid JSON.") from error
        if not isinstance(body, dict):
            raise OpenPagesError("The request body must be a JSON object.")
        return body

    def label(self, english: str) -> str:
        language: str = self.switches.account_language
        if self.switches.honours_accept_language:
            language = self.header("accept-language")[:2].lower() or language
        return GERMAN.get(english, english) if language == "de" else english

    def object_type(self, id_or_name: object) -> ObjectType:
        object_type = self.schema.find_type(id_or_name)
        if object_type is None:
            raise not_found(f"The object type {id_or_name}")
        return object_type

    def can_see(self, record: Record) -> bool:
        return not any(f"{record.location}/".startswith(f"{folder}/") for folder in self.switches.hidden_folders)

    def record(self, id_or_path: object) -> Record:
        key = str(id_or_path)
        record = self.store.get(key) if key.isdecimal() else self._at_path(key)
        if record is None or not self.can_see(record):
            raise not_found(f"The object {key}")
        return record

    def _at_path(self, path: str) -> Record | None:
        for object_type in self.schema.types.values():
            if path.startswith(f"{object_type.folder}/"):
                return self.store.at(object_type, path.removeprefix(object_type.folder))
        return None


def whole_number(source: Json, name: str, default: int) -> int:
    value = source.get(name)
    if value is None:
        return default
    if not re.fullmatch(r"[0-9]{1,9}", str(value)):
        raise OpenPagesError(f"{name} must be a whole number.")
    return int(value)


def objects_under(source: Json, name: str) -> list[Json]:
    entries = source.get(name, [])
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise OpenPagesError(f"{name} must be an array of objects.")
    return entries


def refuse_locked(record: Record) -> None:
    if record.locked:
        raise OpenPagesError(f"The object {record.name} is locked.")
