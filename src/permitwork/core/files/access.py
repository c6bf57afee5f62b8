"""A file that an agent names or sends. Paths work only inside one folder, and only on the agent's own machine."""

import base64
from pathlib import Path
from typing import IO

from permitwork.core.call import Call
from permitwork.core.errors import Failure, TooLarge, quoted
from permitwork.core.files.settings import FileSettings

_SEND_CONTENT = "send the content in the call instead"


def confined(call: Call, path: str) -> Path:
    """Where `path` really leads, links followed. The file need not exist, so this serves for writing too."""
    if call.grants.is_remote:
        raise Failure("path_not_allowed", "file paths work only on stdio", _SEND_CONTENT)
    folder = call.runtime.load(FileSettings).folder
    if folder is None:
        raise Failure("path_not_allowed", "MCP_FILES_DIR is not set", f"ask the operator to set it, or {_SEND_CONTENT}")
    folder = folder.resolve()
    try:
        found = (folder / path).resolve()
    except (OSError, ValueError, RuntimeError):
        raise Failure("path_not_allowed", f"{quoted(path, 100)} is not a usable path", "check it") from None
    if not found.is_relative_to(folder):
        raise Failure("path_not_allowed", f"{quoted(path, 100)} lies outside {folder}", "put the file in that folder")
    return found


def read_file(call: Call, path: str, limit: int) -> bytes:
    with opened_file(call, path) as file:
        return within(file.read(limit + 1), limit)


def opened_file(call: Call, path: str) -> IO[bytes]:
    found = confined(call, path)
    try:
        if not found.is_file():
            raise Failure("file_not_found", f"there is no file {quoted(path, 100)} in MCP_FILES_DIR", "check the name")
        return found.open("rb")
    except OSError as error:
        problem = f"{quoted(path, 100)} cannot be read ({error.strerror})"
        raise Failure("file_unreadable", problem, "check its name and permissions") from None


def from_base64(text: str, limit: int) -> bytes:
    try:
        return within(base64.b64decode("".join(text.split()), validate=True), limit)
    except ValueError:
        raise Failure("bad_arguments", "the content is not base64", "encode the file's bytes, with padding") from None


def within(content: bytes, limit: int) -> bytes:
    if len(content) > limit:
        raise TooLarge(limit)
    return content
