"""The base of a sandbox's view of one request."""

from dataclasses import dataclass
from typing import ClassVar

from .messages import LoggedRequest


@dataclass
class BaseCall:
    request: LoggedRequest

    TRUE: ClassVar[tuple[str, ...]] = ("true",)
    """How this system spells a flag that is set."""

    @property
    def query(self) -> dict[str, str]:
        return self.request.query

    def header(self, name: str) -> str:
        return self.request.headers.get(name, "")

    def flag(self, name: str, *, default: bool = False) -> bool:
        return self.query[name].lower() in self.TRUE if name in self.query else default
