"""A stand-in for IBM Maximo's JSON API: a real HTTP server over a generated company."""

from ..common import Fault, LoggedRequest
from .sandbox import DEFAULT_WORK_ORDERS, MaximoSandbox
from .switches import Switches

__all__ = ["DEFAULT_WORK_ORDERS", "Fault", "LoggedRequest", "MaximoSandbox", "Switches"]
