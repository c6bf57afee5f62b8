"""The base of each sandbox's switches, and the mark for those that stand for a guess."""

from dataclasses import dataclass, field, fields
from typing import Any, Self


def unverified(*, default: bool) -> Any:
    """A behaviour that neither the vendor's documentation nor a capture settles."""
    return field(default=default, metadata={"unverified": True})


@dataclass(slots=True)
class BaseSwitches:
    """Read afresh by every request, so they can change while the sandbox runs."""

    @classmethod
    def unverified_names(cls) -> list[str]:
        return [switch.name for switch in fields(cls) if switch.metadata.get("unverified")]

    @classmethod
    def flipped(cls) -> Self:
        """Every unverified behaviour the other way from the default."""
        switches = cls()
        for name in cls.unverified_names():
            setattr(switches, name, not getattr(switches, name))
        return switches
