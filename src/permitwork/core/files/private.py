"""Files that only their owner may read."""

import getpass
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PRIVATE = 0o600
_WINDOWS_SYSTEM, _WINDOWS_ADMINISTRATORS = "*S-1-5-18", "*S-1-5-32-544"


def write_privately(path: Path, text: str) -> None:
    replace_file(path, text.encode())


def replace_file(path: Path, contents: bytes, mode: int = PRIVATE) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(contents)
            file.flush()
            os.fsync(descriptor)
        Path(draft).chmod(mode)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def harden(folder: Path) -> None:
    """Takes everyone else's access to the folder and all within it. Links are not followed."""
    if sys.platform == "win32":
        for command in windows_commands(folder, getpass.getuser()):
            subprocess.run(command, check=True, capture_output=True)
        return
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o700 if path.is_dir() else 0o600)


def windows_commands(folder: Path, user: str) -> list[list[str]]:
    grants = [f"{who}:(OI)(CI)F" for who in (user, _WINDOWS_SYSTEM, _WINDOWS_ADMINISTRATORS)]
    return [
        ["icacls", str(folder), "/reset", "/T", "/L"],
        ["icacls", str(folder), "/inheritance:r", "/grant:r", *grants],
    ]
