"""Opens the person's browser on a link that must stay out of every process's arguments."""

import html
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from permitwork.core.runtime import settings_groups
from permitwork.core.settings import variables_of
from permitwork.core.system import installed_systems

_LAUNCH = "import sys, webbrowser; sys.exit(not webbrowser.open(sys.argv[1]))"
_LAUNCH_SECONDS = 2  # A launcher that is still running by then is the browser itself.
_TEXT_BROWSERS = frozenset(("www-browser", "links", "links2", "elinks", "lynx", "w3m"))


def write_forwarding_page(link: str, data_dir: Path) -> Path:
    """A file that only this account can read, and that sends a browser on to the link."""
    # A browser installed as a snap, as Ubuntu's are, can read nothing in a hidden folder.
    folder = Path.home() if (Path.home() / "snap").is_dir() else data_dir
    with tempfile.NamedTemporaryFile("w", dir=folder, prefix="permitwork-", suffix=".html", delete=False) as file:
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={html.escape(link)}">')
    return Path(file.name).resolve()


def launch(page: Path) -> bool:
    """From a process of its own, since a browser would inherit our standard streams, which are the MCP channel."""
    launcher = subprocess.Popen(
        [sys.executable, "-I", "-c", _LAUNCH, page.as_uri()],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=_environment(),
        start_new_session=True,
    )
    try:
        return launcher.wait(_LAUNCH_SECONDS) == 0
    except subprocess.TimeoutExpired:
        return True


def _environment() -> dict[str, str]:
    """Without our settings, which hold credentials, and without TERM, which makes `webbrowser` try text browsers."""
    fields = (field for group in settings_groups(installed_systems()) for field in group.model_fields.values())
    withheld = {"TERM", *(name for field in fields for name in variables_of(field))}
    environment = {name: value for name, value in os.environ.items() if name not in withheld}
    commands = environment.get("BROWSER", "").split(os.pathsep)
    graphical = [command for command in commands if Path(command.partition(" ")[0]).name not in _TEXT_BROWSERS]
    return environment | {"BROWSER": os.pathsep.join(graphical)}
