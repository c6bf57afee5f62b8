"""The sandbox as its users hold it: start it, aim faults at it, and look at its data."""

import re
import socket
import threading
import time
from collections import deque
from pathlib import Path
from typing import Self

import uvicorn

from .api.application import Application
from .call import API_KEY, PASSWORD
from .dictionary.model import Attribute
from .dictionary.objects import parse_type
from .faults import Fault, LoggedRequest, PendingFaults
from .storage.database import Database
from .storage.store import Parameters, Row
from .storage.values import USER
from .switches import Switches

DEFAULT_WORK_ORDERS = 2400
LOGGED_REQUESTS = 10_000


class MaximoSandbox:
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
    ) -> None:
        if work_orders < 0 or latency_ms < 0:
            raise ValueError("The number of work orders and the latency cannot be negative.")
        self.latency_ms = latency_ms
        self.port = port
        self.switches = switches or Switches()
        self.requests: deque[LoggedRequest] = deque(maxlen=LOGGED_REQUESTS)
        self.faults = PendingFaults()
        self._work_orders = work_orders
        self._path = database
        self._database: Database | None = None
        self._serving: tuple[Application, uvicorn.Server, threading.Thread] | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/maximo"

    @property
    def database(self) -> Database:
        if self._database is None:
            self._database = Database(self._work_orders, self._path)
        return self._database

    def start(self) -> Self:
        if self._serving:
            return self
        application = Application(self, self.database)
        config = uvicorn.Config(
            application,
            loop="asyncio",
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_keep_alive=120,
        )
        server = uvicorn.Server(config)
        application.connections = server.server_state.connections
        listener = self._listen()
        thread = threading.Thread(target=server.run, args=([listener],), name="maximo-sandbox", daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError("The Maximo sandbox failed to start.")
            time.sleep(0.005)
        self._serving = application, server, thread
        return self

    def stop(self) -> None:
        """Stop serving. Data in memory is kept, so `start()` resumes at the same address."""
        if self._serving:
            application, server, thread = self._serving
            application.stopping = server.should_exit = True
            thread.join()
            self._serving = None
        if self._database and self._path:
            self._database.close()
            self._database = None

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def inject(self, fault: Fault) -> None:
        self.faults.add(fault)

    def clear_faults(self) -> None:
        self.faults.clear()

    def sql(self, statement: str, params: Parameters = ()) -> list[Row]:
        """Run SQL on the sandbox's own tables. An update changes the row's stamp, as another user's would."""
        return self.database.sql(statement, params)

    def reset(self) -> None:
        """Back to freshly generated data, default switches, no faults and an empty log."""
        self.clear_faults()
        self.switches = Switches()
        self.database.reset()
        self.requests.clear()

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
        """Add a field, as an administrator would. `maxtype` is written like ALN50, INTEGER or DECIMAL15.2."""
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"{name!r} is not an attribute name: use letters, digits and underscores.")
        kind, length, scale = parse_type(maxtype)
        title = title or name.capitalize()
        attribute = Attribute(
            name.lower(), kind, length, title, remarks or title, scale, required, persistent, False, default, domain
        )
        self.database.add_attribute(object_name.upper(), attribute)

    def _listen(self) -> socket.socket:
        # asyncio turns off Nagle's algorithm only on sockets that name their protocol.
        bound = socket.create_server(("127.0.0.1", self.port))
        self.port = bound.getsockname()[1]
        return socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
