"""Every name in the descriptions of the servers that we replace works and is tested, or is documented as different."""

import re
from functools import cache
from pathlib import Path

import click
import pytest

from permitwork.cli import main
from permitwork.cli.installed import SETTINGS_GROUPS, SYSTEMS
from permitwork.cli.invocation import Invocation
from permitwork.core.features import CORE_TOOLS
from permitwork.core.settings import Flag, variables_of

ROOT = Path(__file__).parents[1]
SPECS = ROOT.parent / "shared" / "specs"
SERVERS = ["cmms-mcp-server", "maximo-mcp-server", "maximo-script-tools", "openpages-mcp-server", "tdoms-mcp"]

VARIABLE = r"\b(?:MCP|MAXIMO|AUDIT|OPENPAGES|TDOMS|CMMS|ALLOWED)_[A-Z0-9_]*[A-Z0-9]\b"
FLAG = r"(?<![\w-])--[a-z][a-z-]+"
PREFIXED_TOOL = r"\b(?:ws|os|ctx|mcp|maximo|wxo_op|tdoms|script)_[a-z_]*[a-z]\b"
TABLED_TOOL = r"(?m)(?<=^\| `)[a-z]+_[a-z_]+(?=` \|)"
# Flags of npm, npx and uv, and names in hosts' files.
NOT_THEIRS = {"--global", "--yes", "--directory", "mcp_servers", "mcp_settings"}


def names_in(text):
    return {name for pattern in (VARIABLE, FLAG, PREFIXED_TOOL, TABLED_TOOL) for name in re.findall(pattern, text)}


@cache
def offered():
    """Each name, with what counts as a use of it. A flag and its variable count for each other: see the last test."""
    names = {tool.name: [tool.name] for tool in (*CORE_TOOLS, *(tool for one in SYSTEMS for tool in one.tools))}
    context = click.Context(main)
    for command in (main, main.get_command(context, "install-client")):
        names |= {flag: [flag] for option in command.get_params(context) for flag in option.opts}
    for field in settings_fields():
        variable, *aliases = variables_of(field)
        spellings = [variable, *flags_of(field)]
        names |= dict.fromkeys(spellings, spellings) | {alias: [alias] for alias in aliases}
    return names


def settings_fields():
    return [field for group in SETTINGS_GROUPS for field in group.model_fields.values()]


def flags_of(field):
    return [mark.name for mark in field.metadata if isinstance(mark, Flag)]


@cache
def used_in_tests():
    files = [file for file in (ROOT / "tests").rglob("*.py") if file != Path(__file__)]
    return {word for file in files for word in re.findall(r"[\w-]+", file.read_text("utf-8"))}


def listed_as_different(server):
    """The names in the first column of the tables in that server's section."""
    page = (ROOT / "docs" / "switching.md").read_text("utf-8")
    section = page.partition(f"\n## From {server}\n")[2].partition("\n## ")[0]
    return names_in(" ".join(re.findall(r"(?m)^\|([^|]*)\|", section)))


@pytest.mark.parametrize("server", SERVERS)
def test_every_name_is_tested_or_listed_as_different(server):
    if not SPECS.is_dir():
        pytest.skip("the descriptions of the replaced servers are not in ../shared/specs")
    theirs = names_in((SPECS / f"{server}.txt").read_text("utf-8")) - NOT_THEIRS
    assert theirs
    missing = theirs - offered().keys() - listed_as_different(server)
    untested = {name for name in theirs & offered().keys() if used_in_tests().isdisjoint(offered()[name])}
    assert (sorted(missing), sorted(untested)) == ([], [])


def test_each_flag_sets_its_variable():
    for field in settings_fields():
        for flag in flags_of(field):
            typed, value = ([flag], "True") if field.annotation is bool else ([flag, "given"], "given")
            assert main.make_context("permitwork", typed).find_object(Invocation).flags == {
                variables_of(field)[0]: value
            }
