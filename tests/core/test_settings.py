import pytest

from permitwork.core.errors import Failure
from permitwork.core.runtime import Runtime
from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems

URL, KEY = {"MAXIMO_URL": "https://maximo.example/maximo"}, {"MAXIMO_API_KEY": "s3cret"}


def start(trusted, dotenv=None):
    return Runtime(Sources(trusted, dotenv), installed_systems())


def test_dotenv_may_hold_everything_and_the_environment_wins(tmp_path):
    runtime = start({"MCP_PROFILE": "core"}, URL | KEY | {"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_PROFILE": "full"})
    assert (runtime.settings.data_dir, runtime.settings.profile) == (tmp_path, "core")


@pytest.mark.parametrize(
    ("trusted", "dotenv"),
    [
        ({}, URL | KEY | {"MCP_APPROVAL": "client"}),
        (KEY, URL),
        (URL | KEY, {"MAXIMO_CA_FILE": "mine.pem"}),
        (URL | KEY, {"MCP_DATA_BASE_DIR": "."}),
        (URL | KEY, {"AUDIT_ENABLED": "false"}),
    ],
)
def test_dotenv_cannot_loosen_approval_or_steer_a_key_kept_elsewhere(trusted, dotenv):
    with pytest.raises(Failure, match="untrusted_setting"):
        start(trusted, dotenv)


def test_dotenv_may_name_limits_but_not_approval_rules(tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('sites = ["BEDFORD"]')
    assert start(URL | KEY, {"MCP_POLICY_FILE": str(policy)}).policy.sites == {"BEDFORD"}
    rule = 'name="r"\nsystem="maximo"\nstructures=["X"]\noperations=["update"]\nfields=["a"]\nmax_records=1'
    policy.write_text(f"[[approve]]\n{rule}")
    with pytest.raises(Failure, match="untrusted_setting"):
        start(URL | KEY, {"MCP_POLICY_FILE": str(policy)})


def test_dotenv_cannot_read_a_secret_from_the_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OTHER_SECRET", "hidden")
    (tmp_path / ".env").write_text("\ufeffMAXIMO_URL=https://maximo.example\r\nMAXIMO_API_KEY=${OTHER_SECRET}\r\n")
    connection = Runtime(Sources.of_process({}), installed_systems()).connections["maximo"]
    assert (connection.address, connection.secret) == ("https://maximo.example/maximo", "${OTHER_SECRET}")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (URL, "MAXIMO_API_KEY is required"),
        (KEY | {"MAXIMO_URL": "maximo.example"}, "MAXIMO_URL should look like"),
        (KEY | {"MAXIMO_URL": "https://me:s3cret@maximo.example"}, "no credentials"),
        (URL | {"MAXIMO_API_KEY": "s3cret\nx"}, "MAXIMO_API_KEY holds"),
        (URL | KEY | {"MCP_APPROVAL": "never"}, "MCP_APPROVAL should be"),
        (URL | KEY | {"MCP_TOOLSETS": "row"}, "did you mean rows"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not(settings, named):
    with pytest.raises(Failure, match=named) as raised:
        start(settings)
    assert "s3cret" not in str(raised.value)


def test_the_environment_wins_under_any_name_of_a_setting(tmp_path):
    runtime = start(
        {"CMMS_READ_ONLY": "true"}, URL | KEY | {"MCP_DATA_BASE_DIR": str(tmp_path), "MCP_READ_ONLY": "false"}
    )
    assert runtime.settings.read_only
