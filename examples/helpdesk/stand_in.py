"""A help desk to try the example against: `python stand_in.py PORT`. Its token is `letmein`."""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

TICKETS: dict[str, dict[str, Any]] = {
    "T-1": {"id": "T-1", "title": "Printer jams", "status": "open", "team": None, "version": 1},
    "T-2": {"id": "T-2", "title": "VPN drops", "status": "open", "team": "desktop", "version": 1},
    "T-3": {"id": "T-3", "title": "New badge", "status": "closed", "team": "facilities", "version": 1},
}


class Desk(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._answer(*self._outcome())

    def do_PATCH(self) -> None:
        self._answer(*self._outcome(json.loads(self.rfile.read(int(self.headers["content-length"])))))

    def _outcome(self, changes: dict[str, Any] | None = None) -> tuple[int, Any]:
        if self.headers["authorization"] != "Bearer letmein":
            return 401, {"error": "wrong token"}
        if self.path == "/tickets":
            return 200, list(TICKETS.values())
        ticket = TICKETS.get(self.path.removeprefix("/tickets/"))
        if ticket is None:
            return 404, {"error": "no such ticket"}
        if changes:
            if self.headers["if-match"] != str(ticket["version"]):
                return 412, {"error": "the ticket has changed"}
            if changes.get("team") not in (None, "desktop", "facilities", "network"):
                return 422, {"error": "no such team"}
            ticket.update(changes, version=ticket["version"] + 1)
        return 200, ticket

    def _answer(self, status: int, body: Any) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Desk)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
