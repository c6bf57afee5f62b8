import io
import zipfile

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from permitwork.core.errors import Failure
from permitwork.core.files.text import check_unpacked_size, media_type_of, present
from permitwork.core.results import File


def pdf_of(*pages):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, output = PdfWriter(), io.BytesIO()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page, stream = writer.add_blank_page(300, 300), StreamObject()
        stream.set_data(f"BT /F1 12 Tf 10 200 Td ({text}) Tj ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        page.replace_contents(stream)
    writer.write(output)
    return output.getvalue()


async def shown(name, content, offset=0):
    return await present(File(name, media_type_of(name), content), offset, 2000, "again")


async def test_a_pdf_gives_its_text_by_page():
    result = await shown("Manual.PDF", pdf_of("Isolate the pump", "Torque to 40 Nm"))
    assert result.facts["text"] == "[page 1]\nIsolate the pump\n[page 2]\nTorque to 40 Nm\n"


async def test_a_word_file_gives_paragraphs_and_tables_in_order():
    document, output = docx.Document(), io.BytesIO()
    document.add_paragraph("Dichtung prüfen")
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Bolt", "M12"
    document.add_paragraph("Done")
    document.save(output)
    assert (await shown("steps.docx", output.getvalue())).facts["text"] == "Dichtung prüfen\nBolt | M12\nDone\n"


async def test_long_text_comes_whole_in_pages_that_fit():
    text, parts, more = "".join(f'line {number} "ü"\n' for number in range(600)), [], "offset=0"
    while more:
        result = await shown("pump.log", text.encode(), int(more.rpartition("=")[2]))
        assert len(result.as_text()) <= 2000
        parts.append(result.facts["text"])
        more = result.facts["more"]
    assert "".join(parts) == text
    assert len(parts) > 4


@pytest.mark.parametrize(("name", "content"), [("photo.png", b"\x89PNG"), ("scan.pdf", pdf_of("")), ("a.dwg", b"AC10")])
async def test_a_file_without_text_travels_as_it_is(name, content):
    assert [file.content for file in (await shown(name, content)).files] == [content]


@pytest.mark.parametrize("name", ["broken.pdf", "broken.docx"])
async def test_a_damaged_file_is_a_clear_error(name):
    with pytest.raises(Failure, match=r"^file_unreadable"):
        await shown(name, b"not what its name says")


def test_an_archive_that_unpacks_too_far_is_refused():
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 10_001)
    with pytest.raises(Failure, match=r"^file_too_large"):
        check_unpacked_size(output, 10_000, setting=None)
