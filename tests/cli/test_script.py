import shutil

import pytest
from click.testing import CliRunner

from permitwork.cli import main
from tests.cli.in_process import invoke
from tests.support.maximo import writes
from tests.support.terminal import run


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, ["script", *arguments])


def test_new_check_and_build(script, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert script("new", "my.tool", "--like", "jobplanstock").exit_code == 0
    assert "file_exists" in script("new", "my.tool").output
    assert "bad_name" in script("new", "../up").output
    assert "syntax was not checked" in script("check", "MY.TOOL").output
    assert script("build", "MY.TOOL.toml").output == "Wrote MY_TOOL.dbc.\n"
    assert "insert into mcptool" in (tmp_path / "MY_TOOL.dbc").read_text()
    script("build", "runsqlquery", "--no-mcptool", "-o", "old.dbc")
    assert "into mcptool" not in (tmp_path / "old.dbc").read_text()
    assert "RUNSQLQUERY" in script("build", "runsql").output


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("MINE.jy", "def main", "import sys, json\ndef main", "imports json"),
        ("MINE.jy", "responseBody =", "# responseBody =", "never sets responseBody"),
        ("MINE.jy", 'where = "', 'where = f"', "f-string"),
        ("MINE.toml", "inputs.siteid", "inputs.plant", "never reads its input plant"),
        ("MINE.toml", "inputs.siteid", "inputs.request", "cannot be named request"),
        ("MINE.toml", 'include = ["tool"]', "", "needs include"),
        ("MINE.toml", "read_only", "readonly", "readonly is not known"),
        ("MINE.toml", "true", "yes", "line 4"),
    ],
)
def test_a_fault_is_named_and_nothing_is_built(script, tmp_path, file, old, new, problem):
    script("new", "mine")
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    result = script("build", "MINE.jy")
    assert (result.exit_code, list(tmp_path.glob("*.dbc"))) == (1, [])
    assert problem in result.output


@pytest.mark.skipif(not shutil.which("jython"), reason="needs Jython")
def test_check_compiles_the_source(script, tmp_path):
    script("new", "mine")
    source = tmp_path / "MINE.jy"
    source.write_text(f"# Broken.\nbroken = (1 +)\n{source.read_text()}")
    assert "Jython cannot compile line 2" in script("check", "MINE").output


def test_deploy_needs_a_person_who_sees_the_source(script, environment, maximo):
    script("new", "mine")
    piped = invoke(environment, "script", "deploy", "MINE", stdin="y\n")
    assert (piped.returncode, writes(maximo)) == (1, [])
    assert "permitwork approve plan_" in piped.stdout
    assert run(environment, "script", "deploy", "MINE", typed="\x04").stdout.endswith("Aborted!\n")
    asked = run(environment, "script", "deploy", "MINE", typed="y\n")
    assert asked.returncode == 0, asked.stdout
    assert "\n+def main(inputs):\n" in asked.stdout
    assert "script_mine(siteid?)" in invoke(environment, "tools", "--profile", "full").stdout
