import pytest

from permitwork.core.settings import Sources
from permitwork.core.system import installed_systems
from permitwork.hosts.catalogue import host_named
from permitwork.hosts.installer import Installer
from permitwork.hosts.launch import Launch
from permitwork.hosts.machine import Machine


@pytest.fixture
def home(tmp_path):
    (tmp_path / "Zoë's home").mkdir()
    return tmp_path / "Zoë's home"


@pytest.fixture
def installer_on(home):
    """Keywords are variables, for the machine and the settings alike."""

    def make(platform="linux", *, sandbox=None, dotenv=None, **variables):
        sources = Sources({"MCP_DATA_BASE_DIR": str(home / "data")} | variables, dotenv)
        return Installer(Machine(platform, home, variables), Launch.of(sources, installed_systems(), sandbox))

    return make


@pytest.fixture
def install(installer_on):
    def install(host_id, platform="linux", **variables):
        installer = installer_on(platform, **variables)
        proposal = installer.install(host_named(host_id))
        installer.carry_out(proposal)
        return proposal

    return install


@pytest.fixture
def uninstall(installer_on):
    def uninstall(host_id, platform="linux"):
        installer = installer_on(platform)
        proposal = installer.uninstall(host_named(host_id))
        installer.carry_out(proposal)
        return proposal

    return uninstall


@pytest.fixture
def write(home):
    def write(name, text):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return home / name

    return write
