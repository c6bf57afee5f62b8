"""Maximo's errors. The codes are IBM's; a refusal whose code is not known has none, as Maximo allows."""

from typing import Any

STATUS_UNVERIFIED = {"BMXAA4195E", "BMXAA4129E", "BMXAA0031E", "BMXAA4049E", "BMXAA0090E"}


class MaximoError(Exception):
    def __init__(self, code: str | None, text: str, status: int = 400, attribute: str | None = None) -> None:
        super().__init__(f"{code} - {text}" if code else text)
        self.code = code
        self.status = status
        self.attribute = attribute
        self.object_path: str | None = None
        self.batch: list[MaximoError] = []
        self.inside: dict[str, Any] = {}
        self.beside: dict[str, Any] = {}


def refused(text: str, attribute: str | None = None) -> MaximoError:
    return MaximoError(None, text, attribute=attribute)


def not_parsed(clause: str) -> MaximoError:
    return MaximoError("BMXAA8744E", f"The OSLC query was not parsed. Check its syntax near: {clause[:80]}")


def unknown_property(name: str) -> MaximoError:
    return MaximoError("BMXAA8781E", f"The property {name} in the query is not a persistent attribute of the resource.")


def unknown_object(name: str) -> MaximoError:
    return MaximoError("BMXAA4216E", f"An unknown object named {name.upper()} was requested.", 404)


def no_record(resource: str, identifier: object) -> MaximoError:
    return MaximoError("BMXAA8727E", f"The OSLC resource {resource} with the ID {identifier} was not found.", 404)


def no_relationship(name: str, object_name: str) -> MaximoError:
    return MaximoError("BMXAA4187E", f"Business object {object_name} has no relationship {name.upper()}.", 404)


def not_allowed(action: str, object_name: str, reason: str = "") -> MaximoError:
    return MaximoError("BMXAA0024E", f"The action {action} is not allowed on object {object_name}. {reason}".strip())


def required(title: str, attribute: str) -> MaximoError:
    return MaximoError("BMXAA4195E", f"A value is required for the {title} field.", attribute=attribute)


def read_only(what: str, attribute: str | None = None) -> MaximoError:
    return MaximoError("BMXAA0031E", f"{what} is read-only.", attribute=attribute)


def too_long(title: str, length: int, attribute: str) -> MaximoError:
    text = f"The value for {title} is longer than the field's {length} characters."
    return MaximoError("BMXAA4049E", text, attribute=attribute)


def not_in_list(title: str, value: object, attribute: str) -> MaximoError:
    return MaximoError("BMXAA4190E", f"{title} {value} is not in the value list.", attribute=attribute)


def duplicate(object_name: str, key: str) -> MaximoError:
    return MaximoError("BMXAA4129E", f"A record of {object_name} already exists with the key {key}.")


def null_pointer() -> MaximoError:
    return MaximoError("BMXAA1649E", "An unexpected error occurred: java.lang.NullPointerException", 500)
