"""Reads the scripts that a Maximo holds."""

from typing import TYPE_CHECKING

from permitwork.store.rows import Json
from permitwork.systems.maximo.actions.finding import structure_for

if TYPE_CHECKING:
    from permitwork.systems.maximo.connector import Maximo


async def script_structure(maximo: "Maximo") -> str:
    return await structure_for(maximo, "AUTOSCRIPT")


async def installed_script(maximo: "Maximo", name: str) -> Json | None:
    """As Maximo gives it, with its source and variables. `name` has passed a manifest's check."""
    params = {"oslc.where": f'autoscript="{name}"', "oslc.select": "*,autoscriptvars{*}"}
    listed = await maximo.client.list(f"os/{(await script_structure(maximo)).lower()}", params)
    return next((member for member in listed.members if member.get("autoscript") == name), None)


def source_of(script: Json) -> str:
    """Maximo's editor changes line endings, which mean nothing to Jython."""
    return str(script.get("source") or "").replace("\r\n", "\n").rstrip()
