"""Time and peak memory of a large import and a large export, at a tenth and at full size.

    python benchmarks/sheets.py [import] [export]

Each run is the `permitwork` command in a process of its own. The Maximo sandbox is not counted.
"""

import csv
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

IMPORTED_ROWS = 100_000
WORK_ORDERS = 67_501
SELECT = "wonum,siteid,description,status,worktype,wopriority,assetnum,location,reportdate,estdur"


def write_history(path: Path, rows: int) -> None:
    """Work orders with no id, month-first dates and clock-style durations, on 500 assets."""
    chance, start = random.Random(1), datetime.fromisoformat("2015-01-01")
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("Equipment ID", "Description", "Type", "Priority", "Actual finish", "Duration", "Cost"))
        for number in range(rows):
            finished = start + timedelta(minutes=chance.randrange(5_000_000))
            writer.writerow(
                (
                    f"{chance.randrange(500):05}",
                    f"Replaced the seal on stage {number % 7}, and checked for leaks, ticket {number}",
                    chance.choice(("Corrective", "Preventive")),
                    chance.choice(("low", "medium", "high")),
                    f"{finished:%m/%d/%Y %H:%M}",
                    f"{chance.randrange(30)}:{chance.choice(('00', '30'))}",
                    f"${chance.uniform(10, 9000):,.2f}",
                )
            )


def measure(title: str, rows: int, folder: str, variables: dict[str, str], *arguments: str) -> None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MCP_", "MAXIMO_"))}
    environment |= variables | {"MCP_DATA_BASE_DIR": folder}
    started = time.monotonic()
    command = [sys.executable, "-m", "permitwork", *arguments]
    with subprocess.Popen(command, env=environment, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status or f"{rows:,}" not in output:
        raise SystemExit(f"{title} failed:\n{output}")
    megabytes = usage.ru_maxrss / 1e6 * (1 if sys.platform == "darwin" else 1024)
    processor, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    print(f"| {title} | {rows:,} | {processor:.1f} | {wall:.1f} | {megabytes:.0f} |", flush=True)


def imports() -> None:
    for rows in (IMPORTED_ROWS // 10, IMPORTED_ROWS):
        with TemporaryDirectory() as folder:
            write_history(Path(folder, "history.csv"), rows)
            for title in ("Import into the CMMS", "The same file again"):
                measure(title, rows, folder, {}, "import", "cmms", "work_orders", "history.csv", "--yes")


@contextmanager
def sandbox(work_orders: int) -> Iterator[dict[str, str]]:
    """In a process of its own: on Linux, a child's peak memory starts at its parent's."""
    command = [sys.executable, "-m", "permitwork", "sandbox", "maximo", "--port", "0", f"--work-orders={work_orders}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield dict(process.stdout.readline().strip().split("=", 1) for _ in range(2))
        finally:
            process.terminate()


def exports() -> None:
    for rows in (WORK_ORDERS // 10, WORK_ORDERS):
        with TemporaryDirectory() as folder, sandbox(rows) as variables:
            for name in ("work.csv", "work.xlsx"):
                arguments = ("export", "maximo", "MXAPIWODETAIL", name, "--select", SELECT)
                measure(f"Export to {Path(name).suffix[1:]}", rows, folder, variables, *arguments)


if __name__ == "__main__":
    print("| Job | Rows | Processor s | Wall s | Peak MB |\n|---|---|---|---|---|")
    for job in sys.argv[1:] or ("import", "export"):
        {"import": imports, "export": exports}[job]()
