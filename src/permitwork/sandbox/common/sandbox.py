"""A sandbox as its users hold it: start it, aim faults at it, and look at its data."""

import inspect
import socket
import sqlite3
import threading
import time
import zlib
from abc import ABC, abstractmethod
from collections import deque
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import uvicorn

from .application import Application
from .database import Database, Parameters, Row
from .faults import Fault, PendingFaults
from .messages import LoggedRequest, Reply
from .switches import BaseSwitches

LOGGED_REQUESTS = 10_000

SwitchesT = TypeVar("SwitchesT", bound=BaseSwitches)


class Sandbox(ABC, Generic[SwitchesT]):
    """Serves on 127.0.0.1 from a background thread. A subclass supplies the data and the answers."""

    def __init__(self, latency_ms: float, port: int, database: Path | None, switches: SwitchesT) -> None:
        if latency_ms < 0:
            raise ValueError("The latency cannot be negative.")
        self.latency_ms = latency_ms
        self.port = port
        self.switches = switches
        self.requests: deque[LoggedRequest] = deque(maxlen=LOGGED_REQUESTS)
        self.faults = PendingFaults()
        self._path = database
        self._database: Database | None = None
        self._serving: tuple[Application, uvicorn.Server, threading.Thread] | None = None

    @abstractmethod
    def fresh_data(self) -> sqlite3.Connection:
        """The data to start from and reset to, usually `generated(...)`."""

    @abstractmethod
    def answer(self, request: LoggedRequest, faults: list[Fault]) -> Reply:
        """Runs in a worker thread. Of the `faults` that strike, `fail_row` and `ignore_field` are left to this."""

    @abstractmethod
    def error_body(self) -> Any:
        """An error in the system's own shape, which the `error_body` fault sends with status 200."""

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self) -> str:
        """The address that a client is configured with."""
        return self.origin

    @property
    def database(self) -> Database:
        return self._open_database()

    def start(self) -> Self:
        if self._serving:
            return self
        self._open_database()
        application = Application(self)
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
        name = type(self).__name__
        thread = threading.Thread(target=server.run, args=([self._listen()],), name=name, daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError(f"{name} failed to start.")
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
        """Run SQL on the sandbox's own tables, to check them or to act as another user."""
        return self.database.sql(statement, params)

    def reset(self) -> None:
        """Back to freshly generated data, default switches, no faults and an empty log."""
        self.clear_faults()
        self.switches = type(self.switches)()
        self.database.reset()
        self.requests.clear()

    def _open_database(self) -> Database:
        if self._database is None:
            self._database = Database(self.fresh_data, self._path, self._version)
        return self._database

    def _version(self) -> int:
        """A checksum of this sandbox's code and data files, small enough for SQLite's `user_version`."""
        folder = Path(inspect.getfile(type(self).fresh_data)).parent
        sources = sorted(path for path in folder.rglob("*.*") if path.suffix != ".pyc")
        return zlib.crc32(b"".join(map(Path.read_bytes, sources))) >> 1

    def _listen(self) -> socket.socket:
        # asyncio turns off Nagle's algorithm only on sockets that name their protocol.
        bound = socket.create_server(("127.0.0.1", self.port))
        self.port = bound.getsockname()[1]
        return socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
