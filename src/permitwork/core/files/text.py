"""The text of PDF, Word and text files, a result's worth at a time."""

import asyncio
import io
import mimetypes
import zipfile
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import IO, Any

from permitwork.core.errors import Failure, TooLarge
from permitwork.core.files.settings import MEGABYTE
from permitwork.core.results import File, Result, largest_that_fits

Extractor = Callable[[bytes], Iterator[str]]

ANY_BYTES = "application/octet-stream"
_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_TYPES_PYTHON_LACKS = {".docx": _WORD, ".log": "text/plain", ".md": "text/markdown", ".webp": "image/webp"}
_LARGEST_UNPACKED = 100 * MEGABYTE


def media_type_of(name: str) -> str:
    suffix = PurePath(name).suffix.lower()
    return _TYPES_PYTHON_LACKS.get(suffix) or mimetypes.guess_type(f"file{suffix}")[0] or ANY_BYTES


def check_unpacked_size(file: IO[bytes], limit: int, setting: str | None) -> None:
    """Office files are zip archives, and a small one can unpack to gigabytes."""
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > limit:
            raise TooLarge(limit, setting)


def _pdf(content: bytes) -> Iterator[str]:
    from pypdf import PdfReader

    for number, page in enumerate(PdfReader(io.BytesIO(content)).pages, 1):
        if text := page.extract_text().strip():
            yield f"[page {number}]\n{text}\n"


def _word(content: bytes) -> Iterator[str]:
    from docx import Document
    from docx.table import Table

    check_unpacked_size(io.BytesIO(content), _LARGEST_UNPACKED, setting=None)
    for block in Document(io.BytesIO(content)).iter_inner_content():
        if isinstance(block, Table):
            yield from (" | ".join(cell.text for cell in row.cells) + "\n" for row in block.rows)
        elif block.text:
            yield f"{block.text}\n"


def _plain(content: bytes) -> Iterator[str]:
    yield content.decode("utf-8-sig", errors="replace")


_EXTRACTORS: dict[str, Extractor] = {
    "application/pdf": _pdf,
    _WORD: _word,
    "application/json": _plain,
    "application/xml": _plain,
}


def text_of(file: File, enough: int) -> str:
    """Stops soon after `enough` characters. Empty if the file is of another kind or, like a scan, holds no text."""
    extract = _plain if file.media_type.startswith("text/") else _EXTRACTORS.get(file.media_type)
    text = io.StringIO()
    try:
        for part in extract(file.content) if extract else ():
            text.write(part)
            if text.tell() > enough:
                break
    except Failure:
        raise
    except Exception as error:  # The parsers raise errors of many kinds on a damaged file.
        problem = f"the file is damaged, encrypted or not {file.media_type} ({type(error).__name__})"
        raise Failure("file_unreadable", problem, "a person can open it where it is kept") from None
    return text.getvalue()


async def present(file: File, offset: int, limit: int, rest: str) -> Result:
    """Its text from `offset` on, or the file itself if it has none. `rest` names the call that goes on."""
    facts: dict[str, Any] = {"fileName": file.name, "type": file.media_type, "bytes": len(file.content)}
    whole = await asyncio.to_thread(text_of, file, offset + limit)
    if not whole:
        return Result(facts, files=[file])
    text = whole[offset : offset + limit + 1]

    def build(length: int) -> Result:
        return Result(
            facts | {"more": length < len(text) and f"{rest} offset={offset + length}", "text": text[:length]}
        )

    return build(largest_that_fits(len(text), build, limit))
