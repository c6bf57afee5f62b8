"""The reference pages are made from the definitions. UPDATE_SNAPSHOTS=1 rewrites them."""

import os
import re
from pathlib import Path

from permitwork.cli.installed import SETTINGS_GROUPS, SYSTEMS
from permitwork.core.features import CORE_TOOLS
from permitwork.core.settings import Flag, Trust, variables_of
from permitwork.core.tools.arguments import input_schema
from permitwork.core.tools.listing import signature

ROOT = Path(__file__).parents[1]


def check(name, text):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (ROOT / "docs" / name).write_text(text)
    assert (ROOT / "docs" / name).read_text() == text


def row(*cells):
    return "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"


def tool_rows(tools):
    yield from (row("Tool", "Toolset", "Effect", "Description"), "|---|---|---|---|")
    for tool in tools:
        schema = input_schema(tool.arguments)
        notes = [
            f"`{name}`: {one['description']}."
            for name, one in schema.get("properties", {}).items()
            if "description" in one
        ]
        toolset = tool.toolset.name + " (full)" * (tool.toolset.profile == "full")
        yield row(
            f"`{tool.name}({signature(schema)})`",
            toolset,
            tool.effect.name.lower(),
            " ".join([tool.description, *notes]),
        )


def test_the_snapshot_of_the_tool_reference():
    lines = [
        "# Tools",
        "",
        "Generated from the definitions. `permitwork tools` lists those that your settings offer.",
        "",
        "A toolset marked (full) needs `--profile full`, and `--toolsets` makes an exact choice. A `read` tool",
        "changes no system, a `stage` tool prepares or follows a change, and a `commit` tool writes once that is",
        "approved. `--read-only` leaves only the first kind. `?` marks an optional parameter, `[]` a list and `{}` an",
        "object.",
    ]
    own = {
        system.name: [tool for tool in system.tools if ".core." not in tool.handler.__module__] for system in SYSTEMS
    }
    shared = {tool.name: tool for system in SYSTEMS for tool in system.tools if ".core." in tool.handler.__module__}
    for title, tools in {"Shared": [*shared.values(), *CORE_TOOLS], **dict(sorted(own.items()))}.items():
        lines += ["", f"## {title}", "", *tool_rows(tools)]
    check("tools.md", "\n".join(lines) + "\n")


def setting_row(field):
    names = [*variables_of(field), *(mark.name for mark in field.metadata if isinstance(mark, Flag))]
    has_default = isinstance(field.default, str | int | float)
    default = (
        "required"
        if field.is_required()
        else f"`{str(field.default).replace('False', 'false').replace('True', 'true')}`"
        if has_default
        else ""
    )
    return row(
        ", ".join(f"`{name}`" for name in names) + " †" * (Trust.WITH_SECRETS in field.metadata),
        default,
        field.description,
    )


def test_the_snapshot_of_the_settings_reference():
    lines = [
        "# Settings",
        "",
        "Generated from the definitions. A flag wins over the environment, and that over `.env` in the working",
        "folder. A system's required settings are needed only to serve it. `.env` may set those marked † only if it",
        "holds every secret too: see [security](security.md).",
    ]
    for group in sorted(
        dict.fromkeys(SETTINGS_GROUPS), key=lambda group: (".core." not in group.__module__, group.__module__)
    ):
        title = re.sub(r"Settings$", "", group.__name__) or "General"
        lines += ["", f"## {title}", "", row("Setting", "Default", "Meaning"), "|---|---|---|"]
        lines += map(setting_row, group.model_fields.values())
    check("settings.md", "\n".join(lines) + "\n")


def test_every_link_in_the_manual_leads_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    links = [
        (page, target) for page in pages for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    ]
    assert links
    assert not [(page.name, target) for page, target in links if not (page.parent / target).exists()]
