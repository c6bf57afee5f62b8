"""Changes several files, all or none, keeping a copy of each as it was."""

import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from permitwork.core.errors import Failure
from permitwork.core.files.private import PRIVATE, replace_file

_LARGEST_FILE = 100_000_000
_FOLDERS_OF_A_SKILL = 3  # As in .agents/skills/NAME. Only skills are ever deleted.


@dataclass(frozen=True)
class FileChange:
    path: Path
    before: bytes | None = field(repr=False)  # None where there is no file.
    after: bytes | None = field(repr=False)
    shown: Sequence[str] = ()  # The lines of a diff that holds no secret.

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "update"


def contents_of(path: Path) -> bytes | None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LARGEST_FILE:
            problem = f"{path} is not a plain file of at most {_LARGEST_FILE // 1_000_000} MB"
            raise Failure("invalid_host_file", problem, "move it aside and try again")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Failure("invalid_host_file", f"{path} cannot be read ({error.strerror})", "check its folder") from None


def carry_out(changes: Sequence[FileChange], backups: Path) -> Path | None:
    """Gives the folder of the copies, if there was anything to copy."""
    done: list[FileChange] = []
    copies = None
    try:
        copies = _back_up(changes, backups)
        for change in changes:
            _check_unchanged(change)
            _write(change.path, change.after)
            done.append(change)
    except BaseException as error:
        _restore(done, copies)
        if isinstance(error, OSError):
            raise Failure("not_written", str(error), "every file is as it was; correct that and try again") from None
        raise
    return copies


def _back_up(changes: Sequence[FileChange], backups: Path) -> Path | None:
    """In a private folder of ours: a copy beside the file could end up in a repository, with others' secrets."""
    originals = [(change.path, change.before) for change in changes if change.before is not None]
    if not originals:
        return None
    for private in (backups.parent, backups):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=backups))
    for path, contents in originals:
        replace_file(folder / f"{path.parent.name.lstrip('.')}-{path.name}", contents)
    return folder


def _check_unchanged(change: FileChange) -> None:
    if contents_of(change.path) != change.before:
        remedy = "every file is as it was; try again, with the host closed if need be"
        raise Failure("not_written", f"{change.path} has changed since it was read", remedy)


def _write(path: Path, contents: bytes | None) -> None:
    if contents is None:
        path.unlink()
        with suppress(OSError):  # At the first that holds something else.
            for folder in path.parents[:_FOLDERS_OF_A_SKILL]:
                folder.rmdir()
        return
    target = path.resolve()  # A link into someone's dotfiles stays a link.
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else PRIVATE
    if not mode & stat.S_IWUSR:
        raise PermissionError(f"{target} is read-only")
    replace_file(target, contents, mode)


def _restore(done: Sequence[FileChange], copies: Path | None) -> None:
    stuck = []
    for change in reversed(done):
        try:
            if change.before is None:
                change.path.resolve().unlink()
            else:
                _write(change.path, change.before)
        except OSError:
            stuck.append(str(change.path))
    if stuck:
        remedy = f"the originals are in {copies}" if copies else "delete them"
        raise Failure("not_restored", f"a write failed, and {', '.join(stuck)} could not be put back", remedy)
