"""The sandbox as its users hold it: start it, aim faults at it, and look at its data."""

import re
import sqlite3
from pathlib import Path
from typing import Any

from ..common import Fault, LoggedRequest, Reply, Sandbox, generated
from .api import gateway
from .call import API_KEY, PASSWORD
from .company.catalogue import attribute_row
from .company.generate import generate
from .configuring import applying, pending
from .dictionary.model import Attribute
from .dictionary.objects import parse_type
from .storage.store import Store
from .storage.values import USER
from .switches import Switches

DEFAULT_WORK_ORDERS = 2400


class MaximoSandbox(Sandbox[Switches]):
    """Serves on 127.0.0.1 from a background thread. `work_orders` counts all rows of WORKORDER, tasks included."""

    api_key = API_KEY
    user = USER
    password = PASSWORD

    def __init__(
        self,
        work_orders: int = DEFAULT_WORK_ORDERS,
        latency_ms: float = 0,
        port: int = 0,
        database: Path | None = None,
        switches: Switches | None = None,
        *,
        utilities: bool = True,
    ) -> None:
        if work_orders < 0:
            raise ValueError("The number of work orders cannot be negative.")
        super().__init__(latency_ms, port, database, switches or Switches())
        self._work_orders = work_orders
        self._utilities = utilities

    @property
    def url(self) -> str:
        return f"{self.origin}/maximo"

    def fresh_data(self) -> sqlite3.Connection:
        return generated(generate, self._work_orders, self._utilities)

    def answer(self, request: LoggedRequest, faults: list[Fault]) -> Reply:
        return gateway.answer(self.database, self.switches, request, faults)

    def error_body(self) -> Any:
        message = "BMXAA7901E - Login is not possible now."
        return {"Error": {"reasonCode": "BMXAA7901E", "message": message, "statusCode": "401"}}

    def add_attribute(
        self,
        object_name: str,
        name: str,
        maxtype: str = "ALN50",
        *,
        title: str = "",
        remarks: str = "",
        required: bool = False,
        persistent: bool = True,
        default: str | None = None,
        domain: str | None = None,
    ) -> None:
        """Add a field and configure the database. `maxtype` is written like ALN50, INTEGER or DECIMAL15.2."""
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not an attribute name: use letters, digits and underscores.")
        kind, length, scale = parse_type(maxtype)
        title = title or name.capitalize()
        attribute = Attribute(
            name.lower(), kind, length, title, remarks or title, scale, required, persistent, False, default, domain
        )
        with self.database.transaction(writes=True) as connection:
            _add_attribute(Store(connection), object_name.upper(), attribute)


def _add_attribute(store: Store, object_name: str, attribute: Attribute) -> None:
    owner = store.dictionary.objects.get(object_name)
    if owner is None:
        raise ValueError(f"The sandbox has no object {object_name}.")
    if attribute.name in owner.attributes:
        raise ValueError(f"{object_name} already has an attribute {attribute.name}.")
    if attribute.domain and attribute.domain not in store.dictionary.domains:
        raise ValueError(f"The sandbox has no domain {attribute.domain}.")
    row = attribute_row(owner, attribute, len(owner.attributes) + 1)
    store.insert("MAXATTRIBUTECFG", row | {"userdefined": 1, "changed": pending.ADDED})
    applying.apply(store)
