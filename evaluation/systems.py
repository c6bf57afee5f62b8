"""The four systems: how each gets its data, how it is served, and what it writes of its own accord."""

import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from permitwork.cli.sandboxes import SANDBOXES, Variables

SAMPLE_PLANT_DAY = date(2026, 10, 9)


@dataclass(frozen=True)
class System:
    name: str
    serve: Callable[[Path], AbstractContextManager[Variables]]
    bookkeeping_tables: str
    bookkeeping_columns: tuple[str, ...]
    fixed_day: date | None = None


def _serve_cmms(database: Path) -> AbstractContextManager[Variables]:
    return nullcontext({"CMMS_DB": str(database), "CMMS_FIXED_NOW": f"{SAMPLE_PLANT_DAY}T09:00:00Z"})


MAXIMO = System(
    "Maximo",
    SANDBOXES["maximo"],
    "sandbox_transaction sandbox_session_item sandbox_autonumber",
    ("rowstamp", "changedate", "changeby"),
)
OPENPAGES = System(
    "OpenPages", SANDBOXES["openpages"], "token spending", ("Last Modification Date", "Last Modified By")
)
TDOMS = System(
    "TD/OMS",
    SANDBOXES["tdoms"],
    "Token Counter SourcePage Job Transfer EventRecord LogMessage SpoolFile OMXLogHistoryExtended",
    (),
)
CMMS = System(
    "CMMS",
    _serve_cmms,
    "cmms_counters cmms_receipts cmms_bookmarks cmms_sample_events",
    ("revision", "updated_at", "fingerprint", "sort_key", "stage", "active_due_date"),
    SAMPLE_PLANT_DAY,
)


def create_data(system: System, database: Path, permitwork: Path) -> None:
    """A sandbox makes its data when it starts. The CMMS is part of the product, which makes it at the first call."""
    with system.serve(database) as variables:
        if system is CMMS:
            environment = variables | {"MCP_DATA_BASE_DIR": str(database.with_suffix(""))}
            first_call = [str(permitwork), "call", "get_plant_overview"]
            subprocess.run(first_call, env=environment, cwd=database.parent, stdout=subprocess.DEVNULL, check=True)
