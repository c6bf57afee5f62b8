"""Installs, inspects and removes the utility scripts and their signature options. It never writes a grant."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from permitwork.core.plans.steps import DRAFT_PREFIX, Step
from permitwork.core.records.record import Record
from permitwork.core.results import Table
from permitwork.core.working_sets.edits import read_edit
from permitwork.core.working_sets.merging import deletion, merge, step_for
from permitwork.systems.maximo.actions.finding import records_with, selecting, structure_for
from permitwork.systems.maximo.copilot.calling import (
    CACHE,
    DBCONFIG,
    NOT_GRANTED,
    NOT_INSTALLED,
    SQLQUERY,
    SYSPROP,
    Refused,
    ask,
)
from permitwork.systems.maximo.scripts.deploying import DeployScript, RemoveScript
from permitwork.systems.maximo.scripts.installed import installed_script
from permitwork.systems.maximo.scripts.manifest import Permission, Script, load_script, shipped_script

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo

IBM_OPTIONS = "CONFIGUR.CONFIGURE, CONFIGUR.REMOVE and CONFIGUR.ADMINMODE for those jobs, and AUTOSCRIPT.READ for SQL"


@dataclass(frozen=True)
class Utility:
    script: Script
    permission: Permission
    version: str | None  # None if it is not installed.
    option: Record | None
    is_granted: bool

    @property
    def name(self) -> str:
        return self.script.manifest.name

    @property
    def option_name(self) -> str:
        return f"{self.permission.app}.{self.permission.option}"

    @property
    def is_current(self) -> bool:
        return self.version == self.script.manifest.version

    @property
    def state(self) -> str:
        if self.version is None:
            return NOT_INSTALLED
        if not self.is_current or self.option is None:
            return "outdated" if self.option else "option_missing"
        return "ready" if self.is_granted else NOT_GRANTED


def utility_scripts() -> list[Script]:
    folder = Path(__file__).parent / "utilities"
    return [*(load_script(folder / f"{name}.toml") for name in (DBCONFIG, CACHE, SYSPROP)), shipped_script(SQLQUERY)]


async def inspect(maximo: "Maximo") -> list[Utility]:
    return list(await asyncio.gather(*(_inspect(maximo, script) for script in utility_scripts())))


def table_of(utilities: list[Utility]) -> Table:
    return Table(
        ("script", "option", "state"), [(one.name, one.option_name, one.state) for one in utilities], "utilities"
    )


async def check_usable(maximo: "Maximo", script: str) -> None:
    """A utility checks its caller before its inputs, so a call without any shows the grant and does nothing."""
    try:
        await ask(maximo, script)
    except Refused as refusal:
        if refusal.code in (NOT_INSTALLED, NOT_GRANTED):
            raise


async def _inspect(maximo: "Maximo", script: Script) -> Utility:
    name, permission = script.manifest.name, script.manifest.permission
    assert permission is not None
    installed = await installed_script(maximo, name)
    selection = await selecting(maximo, await structure_for(maximo, "SIGOPTION"), ["description"])
    options = await records_with(maximo, selection, {"app": [permission.app], "optionname": [permission.option]})
    version = None if installed is None else str(installed.get("version") or "") if installed.get("active") else ""
    # Only a version that we know is sure to do nothing when it is called without inputs.
    is_granted = version == script.manifest.version and await _is_usable(maximo, name)
    return Utility(script, permission, version, next(iter(options), None), is_granted)


async def _is_usable(maximo: "Maximo", script: str) -> bool:
    try:
        await check_usable(maximo, script)
    except Refused:
        return False
    return True


def grants_needed(utilities: list[Utility]) -> list[str]:
    return [one.option_name for one in utilities if not one.is_granted]


def jobs_of(steps: list[Step]) -> list[str]:
    return [f"{step.action or f'{step.op} option'} {step.label}" for step in steps]


async def steps_for(maximo: "Maximo", mode: str, utilities: list[Utility]) -> list[Step]:
    if mode == "status":
        return []
    return await (_steps_to_install if mode == "provision" else _steps_to_remove)(maximo, utilities)


async def _steps_to_install(maximo: "Maximo", utilities: list[Utility]) -> list[Step]:
    """An option comes before its script, which Maximo would otherwise let anyone call."""
    structure, steps = await structure_for(maximo, "SIGOPTION"), []
    for number, utility in enumerate(utilities, 1):
        own = []
        if utility.option is None:
            title, permission = utility.script.manifest.title, utility.permission
            fields = {"app": permission.app, "optionname": permission.option, "description": f"Permitwork: {title}"}
            own.append(Step(subject=structure, op="create", ref=f"{DRAFT_PREFIX}{number}", label=utility.option_name))
            merge(own[0], await maximo.shape(structure), None, await read_edit(maximo, structure, fields))
        if not utility.is_current:
            own.append(await DeployScript(maximo).plan(utility.script))
        steps += _in_sequence(own, utility)
    return steps


async def _steps_to_remove(maximo: "Maximo", utilities: list[Utility]) -> list[Step]:
    """Maximo refuses to delete an option that is still granted, and the plan's result then says so."""
    structure, steps = await structure_for(maximo, "SIGOPTION"), []
    shape = await maximo.shape(structure)
    for utility in utilities:
        if utility.version is not None:
            steps.append(await RemoveScript(maximo).plan(utility.name))
        if utility.option:
            step = step_for(structure, shape, utility.option, deletion(shape, utility.option, shape.summary_fields))
            step.label = utility.option_name
            steps.append(step)
    return steps


def _in_sequence(steps: list[Step], utility: Utility) -> list[Step]:
    for step in steps:
        step.sequence = utility.name
    return steps
