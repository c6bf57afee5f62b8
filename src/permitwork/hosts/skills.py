"""The skills that the installed systems ship, each as `skill/SKILL.md` beside the module of its entry point."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path

from permitwork.hosts.file_changes import FileChange, contents_of

_FILE = "SKILL.md"


@cache  # Looking through the entry points is slow, and a survey asks once for each host.
def shipped_skills() -> dict[str, Path]:
    """By the name of the skill, which is also that of its folder in a host."""
    files = {
        f"permitwork-{entry.name}": Path(str(import_module(entry.module).__file__)).with_name("skill") / _FILE
        for entry in entry_points(group="permitwork.systems")
    }
    return {name: file for name, file in sorted(files.items()) if file.is_file()}


def skill_changes(folder: Path, *, wanted: bool) -> list[FileChange]:
    changes = []
    for name, source in shipped_skills().items():
        path = folder / name / _FILE
        changes.append(FileChange(path, contents_of(path), source.read_bytes() if wanted else None))
    return changes
