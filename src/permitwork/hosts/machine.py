"""Where the programs of this user keep their files."""

import os
import platform
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Platform = Literal["linux", "macos", "windows", "wsl"]


@dataclass(frozen=True)
class Machine:
    platform: Platform
    home: Path
    variables: Mapping[str, str]

    @classmethod
    def here(cls) -> "Machine":
        return cls(platform_of(platform.system(), platform.release()), Path.home(), os.environ)

    def folder(self, variable: str, *usual: str) -> Path:
        """The folder that a variable names, or else the usual one under the home folder."""
        named = Path(self.variables.get(variable, ""))
        return named if named.is_absolute() else self.home.joinpath(*usual)

    @property
    def xdg_config(self) -> Path:
        return self.folder("XDG_CONFIG_HOME", ".config")

    @property
    def app_config(self) -> Path:
        """Where desktop programs keep their settings."""
        if self.platform == "windows":
            return self.folder("APPDATA", "AppData", "Roaming")
        if self.platform == "macos":
            return self.home / "Library" / "Application Support"
        return self.xdg_config

    def has_program(self, name: str) -> bool:
        folders = self.variables.get("PATH", "").split(os.pathsep)
        if self.platform == "wsl":  # Windows' programs are on the PATH there, and read Windows' files.
            folders = [folder for folder in folders if not folder.startswith("/mnt/")]
        return shutil.which(name, path=os.pathsep.join(folders)) is not None


def platform_of(system: str, release: str) -> Platform:
    if system == "Windows":
        return "windows"
    if system == "Darwin":
        return "macos"
    return "wsl" if "microsoft" in release.lower() else "linux"
