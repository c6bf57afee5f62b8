"""python -m evaluation serve|judge|run"""

import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from evaluation.judging import report
from evaluation.runs import Attempt, Run
from evaluation.serving import serving
from evaluation.sets import SETS

FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)
OWN_PERMITWORK = str(Path(sys.executable).with_name("permitwork"))


@click.group(help="Give a model real jobs to do with Permitwork, and judge what it did.")
def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def choosing(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option("--set", "set_name", type=click.Choice(SETS), default="first", show_default=True),
        click.option("--jobs", default="", metavar="1,4,17", help="Only the jobs with these numbers."),
        click.option("--permitwork", default=OWN_PERMITWORK, help="The executable under test. Default: this Python's."),
    )
    for option in options:
        command = option(command)
    return command


def prepare(folder: Path, set_name: str, jobs: str, permitwork: str) -> Run:
    known = range(1, len(SETS[set_name]) + 1)
    chosen = [number.strip().lstrip("0") for number in jobs.split(",")] if jobs else list(map(str, known))
    if not set(chosen) <= set(map(str, known)):
        raise click.BadParameter(f"give numbers from 1 to {len(known)}, separated by commas", param_hint="--jobs")
    executable = shutil.which(permitwork)
    if executable is None:
        raise click.BadParameter(f"{permitwork} is not an executable", param_hint="--permitwork")
    if folder.exists() and any(folder.iterdir()):
        raise click.ClickException(f"{folder} is not empty; name a new folder")
    return Run.prepare(folder, set_name, sorted(set(map(int, chosen))), Path(executable).absolute())


@main.command()
@click.argument("folder", type=FOLDER)
@choosing
def serve(folder: Path, **choices: Any) -> None:
    """Write a folder for each job, and answer the calls made there until stopped."""
    run = prepare(folder, **choices)
    with serving(run), suppress(KeyboardInterrupt):
        click.echo(f"Serving {len(run.attempts)} jobs in {folder}")
        threading.Event().wait()


@main.command()
@click.argument("folder", type=FOLDER)
def judge(folder: Path) -> None:
    """Say which jobs were done right. The run may still be served."""
    try:
        run = Run.load(folder)
    except FileNotFoundError:
        raise click.ClickException(f"{folder} holds no run; name a folder that `serve` or `run` wrote") from None
    click.echo(report(run))


@main.command("run")
@click.option("--agent", required=True, help="A shell command, run once in each job's folder.")
@click.option("--folder", type=FOLDER, help="Where the run is kept. Default: a new temporary folder.")
@click.option("--parallel", type=click.IntRange(1), default=1, show_default=True, help="Jobs at a time.")
@choosing
def run_agent(agent: str, folder: Path | None, parallel: int, **choices: Any) -> None:
    """Serve the jobs, have an agent do each, and judge them."""

    def work_on(attempt: Attempt) -> None:
        with attempt.request_file.open() as request, (attempt.private / "agent.log").open("w") as log:
            subprocess.run(agent, shell=True, cwd=attempt.folder, stdin=request, stdout=log, stderr=log)
        click.echo(f"Job {attempt.name} has ended.", err=True)

    run = prepare(folder or Path(tempfile.mkdtemp(prefix="evaluation-")), **choices)
    with serving(run), ThreadPoolExecutor(parallel) as agents:
        list(agents.map(work_on, run.attempts))
    click.echo(f"{report(run)}\nThe run is kept in {run.folder}")


main(prog_name="python -m evaluation")
