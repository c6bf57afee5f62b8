"""Reads the sandbox's data files: blocks of a heading and indented lines, with cells separated by `|`."""

from dataclasses import dataclass, field
from importlib.resources import files


@dataclass
class Line:
    cells: list[str]
    indent: int
    lines: list["Line"] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        """The words of the first cell."""
        return self.cells[0].split()

    @property
    def options(self) -> dict[str, str]:
        """The words of the first cell that are written `name=value`."""
        return dict(word.split("=", 1) for word in self.words if "=" in word)

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def read_blocks(package: str) -> list[Line]:
    """The headings of all files in a package's `data` folder, each holding the lines under it."""
    blocks: list[Line] = []
    for file in sorted(files(package).joinpath("data").iterdir(), key=lambda file: file.name):
        for text in file.read_text(encoding="utf-8").splitlines():
            if not text.strip() or text.startswith("#"):
                continue
            line = Line([cell.strip() for cell in text.split("|")], len(text) - len(text.lstrip()))
            (blocks[-1].lines if line.indent else blocks).append(line)
    return blocks
