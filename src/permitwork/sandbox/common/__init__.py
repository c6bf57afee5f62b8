"""What every sandbox shares: serving, the request log, faults, latency, switches and the SQLite database."""

from .call import BaseCall
from .database import Database, Parameters, Row, fetch_rows, generated
from .faults import Fault
from .messages import LoggedRequest, Reply, html_page, login_page
from .sandbox import Sandbox
from .switches import BaseSwitches, unverified

__all__ = [
    "BaseCall",
    "BaseSwitches",
    "Database",
    "Fault",
    "LoggedRequest",
    "Parameters",
    "Reply",
    "Row",
    "Sandbox",
    "fetch_rows",
    "generated",
    "html_page",
    "login_page",
    "unverified",
]
