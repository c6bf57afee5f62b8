"""Takes a spreadsheet from a person, so that its rows reach an import without passing through the agent."""

from starlette.responses import Response

from permitwork.console.visit import Section, Visit, page
from permitwork.core.errors import Failure
from permitwork.core.sheets import uploads


@page("/upload")
async def upload_form(visit: Visit) -> Response:
    return visit.render("upload.html")


@page("/upload", "POST", most_file_bytes=uploads.MOST_BYTES)
async def upload(visit: Visit) -> Response:
    file = visit.files.get("file")
    if file is None or not file.size:
        raise Failure("bad_file", "no file was chosen, or it is empty", "go back and choose a CSV or xlsx file")
    path = await uploads.keep(visit.console.store, file.file)
    return visit.render("upload.html", name=file.filename or "The file", path=path, hours=uploads.KEPT_HOURS)


UPLOAD = Section([upload_form, upload], "Upload", "/upload")
