"""A stand-in for Remain TD/OMS's REST API: a real HTTP server over a seeded IBM i shop."""

from ..common import Fault, LoggedRequest
from .sandbox import TdomsSandbox
from .switches import Switches

__all__ = ["Fault", "LoggedRequest", "Switches", "TdomsSandbox"]
