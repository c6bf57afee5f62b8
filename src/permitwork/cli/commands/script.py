import difflib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from permitwork.cli.deciding import commit_at_terminal
from permitwork.cli.invocation import Invocation, run_and_close
from permitwork.cli.options import with_settings
from permitwork.core.call import Call
from permitwork.core.errors import Failure, printable
from permitwork.core.local import local_user
from permitwork.core.plans.desk import PlanView
from permitwork.core.plans.wording import describe
from permitwork.core.runtime import Runtime, safe_failures
from permitwork.systems.maximo.scripts import catalogue
from permitwork.systems.maximo.scripts.checking import problems_of, syntax_problems
from permitwork.systems.maximo.scripts.manifest import Script, load_script, shipped_script
from permitwork.systems.maximo.scripts.starting import write_new_script
from permitwork.systems.maximo.tools.common import maximo_of


@click.group("script")
def command() -> None:
    """Make Maximo automation scripts that serve as tools. SCRIPT is a manifest's path, or a shipped script's name."""


@command.command("new")
@click.argument("name")
@click.option("--dir", "folder", type=click.Path(file_okay=False, path_type=Path), default=".", help="Where to put it.")
@click.option("--like", metavar="SCRIPT", help="Start from a copy of this shipped script.")
@with_settings
def new(invocation: Invocation, name: str, folder: Path, like: str | None) -> None:
    """Write NAME.toml and NAME.jy, which work as they are."""
    with _writing():
        click.echo(f"Wrote {' and '.join(map(str, write_new_script(name, folder, like)))}.")


@command.command("check")
@click.argument("script")
@with_settings
def check(invocation: Invocation, script: str) -> None:
    """Check the manifest and the source. The syntax too, if `jython` is installed."""
    loaded = _checked(script)
    if problems := syntax_problems(loaded):
        raise _faulty(loaded, problems)
    click.echo(f"{loaded.manifest.name} passes.")
    if problems is None:
        click.echo("Its syntax was not checked, because `jython` is not installed or did not start.")
    if loaded.manifest.permission is None:
        click.echo("It is public, so every Maximo user can call it.")


@command.command("build")
@click.argument("script")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="By default NAME.dbc.")
@click.option("--no-mcptool", is_flag=True, help="For Maximo 7.6 to 9.1, which have no MCPTOOL table.")
@with_settings
def build(invocation: Invocation, script: str, output: Path | None, no_mcptool: bool) -> None:
    """Write a DBC file that installs the script on Db2, Oracle or SQL Server."""
    from permitwork.systems.maximo.scripts.dbc import dbc_of, file_stem

    loaded = _checked(script)
    output = output or Path(f"{file_stem(loaded)}.dbc")
    if output.suffix.lower() != ".dbc":
        raise Failure("bad_name", f"{output} does not end in .dbc", "Maximo loads only such files")
    with _writing():
        output.write_text(dbc_of(loaded, has_mcptool=not no_mcptool), encoding="utf-8")
    click.echo(f"Wrote {output}.")


@command.command("deploy")
@click.argument("script")
@with_settings
def deploy(invocation: Invocation, script: str) -> None:
    """Install the script through Maximo's API, once you approve the plan."""
    loaded = _checked(script)
    with invocation.runtime() as runtime, safe_failures("the deployment"):
        if runtime.settings.read_only or "maximo" not in runtime.systems:
            remedy = "set MAXIMO_URL and MAXIMO_API_KEY or use --sandbox, without MCP_READ_ONLY"
            raise Failure("not_configured", "there is no Maximo that may be written", remedy)
        sys.exit(not run_and_close(runtime, _deploy(runtime, loaded)))


def _checked(script: str) -> Script:
    path = Path(script)
    if path.suffix in (".toml", ".jy", ".py"):
        loaded = load_script(path)
    else:
        manifest = Path(f"{script}.toml")
        loaded = load_script(manifest) if manifest.exists() else shipped_script(script)
    if problems := problems_of(loaded):
        raise _faulty(loaded, problems)
    return loaded


def _faulty(script: Script, problems: list[str]) -> Failure:
    return Failure("bad_script", f"in {script.manifest.name}, {', and '.join(problems)}", "correct it and check again")


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure("cannot_write", str(error), "choose another place") from None


async def _deploy(runtime: Runtime, script: Script) -> bool:
    from permitwork.systems.maximo.scripts.deploying import DeployScript

    call = Call(runtime, local_user())
    maximo = maximo_of(call)
    step = await DeployScript(maximo).plan(script)
    if step.skipped:
        click.echo(f"Maximo already holds this {script.manifest.name}.")
        return True
    if not await commit_at_terminal(call, maximo, [step], _preview):
        return False
    await catalogue.refresh(maximo, max_age=0)
    if script.manifest.tool:
        click.echo("Permitwork lists it under --profile full, or when the policy's `scripts` names it.")
        click.echo("Maximo 9.2's own MCP server also needs the MCPTOOL record: see `permitwork script build`.")
    return True


def _preview(view: PlanView) -> str:
    """The plan, with the source as a diff by lines. Each starts with a mark, so none can pass for our words."""
    (step,) = view.steps
    summary = describe(view.plan, [step.model_copy(update={"fields": {}})])
    if (source := step.fields.get("source")) is None:
        return summary
    before, after = (str(text or "").splitlines() for text in (source.before, source.after))
    lines = difflib.unified_diff(before, after, "in Maximo", "to be installed", lineterm="")
    return "\n".join([summary, "", *(printable(line.expandtabs()) for line in lines)])
