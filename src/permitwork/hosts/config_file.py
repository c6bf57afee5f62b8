"""A host's configuration file, of which only our own entry is ever changed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from permitwork.core.errors import Failure
from permitwork.hosts import jsonc, toml
from permitwork.hosts.file_changes import FileChange, contents_of

SERVER = "permitwork"
Entry = dict[str, Any]

_BYTE_ORDER_MARK = "\ufeff"
_CAUSES = {
    UnicodeDecodeError: "it is not UTF-8",
    UnicodeEncodeError: "it is not UTF-8",
    RecursionError: "it nests too deeply",
}


class ConfigFile:
    def __init__(self, path: Path, key: str) -> None:
        self.path = path
        self._key = key
        self._format = toml if path.suffix == ".toml" else jsonc
        self.found = contents_of(path)
        with self._refusing():
            text = (self.found or b"").decode()
            self._mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
            self._newline = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
            self._text = text.removeprefix(self._mark).replace(self._newline, "\n")
            self._rest, self.servers = self._parts(self._text)

    @property
    def entry(self) -> Entry | None:
        return self.servers.get(SERVER)

    def with_servers(self, wanted: Mapping[str, Entry], shown: list[str]) -> FileChange:
        """Sets these servers. Raises unless the result, read again, differs in nothing else."""
        with self._refusing():
            text = self._text
            for name, entry in wanted.items():
                text = self._merged(text, [self._key, name], self.servers.get(name), entry)
            return self._change(text, {**self.servers, **wanted}, shown)

    def without_entry(self, shown: list[str]) -> FileChange:
        others = {name: entry for name, entry in self.servers.items() if name != SERVER}
        with self._refusing():
            return self._change(self._format.remove(self._text, [self._key, SERVER]), others, shown)

    def _merged(self, text: str, path: list[str], old: Any, new: Any) -> str:
        """Value by value, so that comments inside the entry stay too."""
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
            for key, value in new.items():
                text = self._merged(text, [*path, key], old.get(key), value)
            return text
        return text if old == new else str(self._format.put(text, path, new))

    def _change(self, text: str, servers: Mapping[str, Entry], shown: list[str]) -> FileChange:
        if self._parts(text) != (self._rest, servers):
            raise ValueError("its layout allows no edit that leaves the rest alone")
        return FileChange(self.path, self.found, (self._mark + text.replace("\n", self._newline)).encode(), shown)

    def _parts(self, text: str) -> tuple[dict[str, Any], dict[str, Entry]]:
        document = self._format.read(text)
        servers = document.pop(self._key, {})
        if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
            raise ValueError(f"{self._key} does not hold servers by name")
        return document, servers

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, RecursionError) as error:
            cause = _CAUSES.get(type(error), str(error))
            remedy = "nothing was changed; correct the file and try again"
            raise Failure("invalid_host_file", f"{self.path} cannot be edited ({cause})", remedy) from None
