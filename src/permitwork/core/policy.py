"""The operator's policy file: what agents may reach, and which narrow changes need no person."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from permitwork.core.errors import Failure, list_problems

_NAME = r"\w([\w :/&()-]*[\w)])?"  # As free as OPSS-Iss:Due Date.

Upper = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, min_length=1)]
Lower = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
FieldName = Annotated[str, StringConstraints(to_lower=True, pattern=rf"^{_NAME}(\.{_NAME})*$")]
HiddenName = Annotated[str, StringConstraints(to_lower=True, pattern=rf"^({_NAME}\.)?{_NAME}$")]
Write = Literal["create", "update", "delete", "action"]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ApprovalRule(_Table):
    """Approves a plan that lies wholly inside it. Nothing is covered unless it is named."""

    name: Annotated[str, Field(min_length=1)]
    system: Lower
    structures: Annotated[frozenset[Upper], Field(min_length=1)]
    operations: Annotated[frozenset[Write], Field(min_length=1)]
    fields: Annotated[frozenset[FieldName], Field(min_length=1)]  # A child's field is written `child.field`.
    max_records: Annotated[int, Field(gt=0, strict=True)]
    sites: frozenset[Upper] | None = None


class SecondPersonRule(_Table):
    """A plan that touches it must be approved by someone other than who asked. What is left out matches anything."""

    name: Annotated[str, Field(min_length=1)]
    system: Lower | None = None
    structures: frozenset[Upper] | None = None
    operations: frozenset[Write] | None = None
    fields: frozenset[FieldName] | None = None
    sites: frozenset[Upper] | None = None
    min_records: Annotated[int, Field(gt=0, strict=True)] = 1
    role: str | None = None  # One that the approver must hold.


class Policy(_Table):
    """A list that is left out allows everything; an empty one allows nothing."""

    systems: frozenset[Lower] | None = None
    structures: frozenset[Upper] | None = None
    related_objects: frozenset[Upper] = frozenset()  # What may be read outside the structures, when those are limited.
    sites: Annotated[frozenset[Upper], Field(min_length=1)] | None = None
    operations: frozenset[Literal["read"] | Write] | None = None
    hidden_fields: frozenset[HiddenName] = frozenset()  # `field` in every object, or `object.field`.
    read_only_fields: frozenset[HiddenName] = frozenset()
    max_records: Annotated[int, Field(gt=0, strict=True)] | None = None
    scripts: frozenset[Upper] = frozenset()  # If it is left out, only those that the site has marked as tools.
    read_only_scripts: frozenset[Upper] = frozenset()  # As tools, these run without approval.
    reports: frozenset[Lower] | None = None  # The limits above cannot bind a report, so with any it must be named.
    built_in_rules: bool = True  # The embedded CMMS approves its own single-record writes.
    programs: frozenset[Upper] = frozenset()  # Only these can be run, each written LIBRARY/PROGRAM.
    raw_where: bool = False  # A condition in the system's own language, which the limits above cannot bind.
    schema_overrides: frozenset[Upper] = frozenset()  # Other libraries that a query may read.
    approve: tuple[ApprovalRule, ...] = ()
    second_person: tuple[SecondPersonRule, ...] = ()

    @model_validator(mode="after")
    def _sites_stay_visible(self) -> Self:
        if self.sites and any(name.rpartition(".")[2] == "siteid" for name in self.hidden_fields):
            raise ValueError("hidden_fields cannot hold siteid, which the limit on sites rests on")
        return self

    def hides(self, object_name: str, field: str) -> bool:
        return _lists(self.hidden_fields, object_name, field)

    def freezes(self, object_name: str, field: str) -> bool:
        return _lists(self.read_only_fields, object_name, field)

    def allows_structure(self, name: str) -> bool:
        return self.structures is None or name.upper() in self.structures

    def allows_site(self, site: object) -> bool:
        """A record without a site belongs to all of them."""
        return self.sites is None or site in (None, "") or str(site).upper() in self.sites

    def check_reading(self) -> None:
        if self.operations is not None and "read" not in self.operations:
            raise forbidden("the operation read, which every other one needs")

    def check_structure(self, name: str) -> None:
        self.check_reading()
        if not self.allows_structure(name):
            raise forbidden(f"the structure {name}", self.structures)

    def check_related_object(self, name: str) -> None:
        if self.structures is not None and name.upper() not in self.related_objects:
            raise forbidden(f"reading the related object {name}", self.related_objects)

    def check_site(self, site: object) -> None:
        if not self.allows_site(site):
            raise forbidden("that site", self.sites)


def forbidden(what: str, allowed: frozenset[str] | None = None) -> Failure:
    choices = f"it allows {', '.join(sorted(allowed))}. For more, " if allowed else ""
    return Failure("policy_denied", f"policy does not allow {what}", f"{choices}ask the administrator")


def _lists(names: frozenset[str], object_name: str, field: str) -> bool:
    return field.lower() in names or f"{object_name}.{field}".lower() in names


def load_policy(path: Path | None) -> Policy:
    if path is None:
        return Policy()
    try:
        return Policy.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise Failure("bad_policy", f"in {path}, {list_problems(error)}", "see docs/policy.md") from None
    except (OSError, ValueError) as error:
        raise Failure("bad_policy", f"{path} cannot be read ({error})", "correct it and start again") from None
