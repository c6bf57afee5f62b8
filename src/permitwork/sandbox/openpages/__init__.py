"""A stand-in for IBM OpenPages' v2 REST API: a real HTTP server over a generated bank."""

from ..common import Fault, LoggedRequest
from .sandbox import OpenPagesSandbox
from .switches import Switches

__all__ = ["Fault", "LoggedRequest", "OpenPagesSandbox", "Switches"]
