"""Reports of a structure's application. Each is a plain list of the chosen records."""

from ...common import Reply
from .. import errors
from ..pdf import text_pdf
from .source import Source


def list_reports(source: Source) -> Reply:
    reports = []
    for report in source.call.store.find_all("REPORT", {"appname": source.structure.auth_app}):
        query = {"action": "genreport", "reportname": report["reportname"]}
        link = source.call.link(f"os/{source.structure.name}", query)
        reports.append({"reportname": report["reportname"], "description": report["description"], "genreport": link})
    return Reply(reports)


def generate_report(source: Source) -> Reply:
    call, name = source.call, source.call.query.get("reportname", "")
    report = call.store.find("REPORT", {"appname": source.structure.auth_app, "reportname": name})
    if report is None:
        raise errors.refused(f"The report {name} is not registered for {source.structure.name}.")
    if call.query.get("reportformat", "pdf").lower() != "pdf":
        raise errors.refused("The sandbox makes reports only as PDF.")
    columns = [next(iter(source.object.attributes)), "siteid", "status", "description"]
    lines = ["   ".join(str(row.get(column) or "") for column in columns) for row in source.select("*")]
    file_name = name.replace(".rptdesign", ".pdf")
    headers = {"content-type": "application/pdf", "content-disposition": f'attachment; filename="{file_name}"'}
    return Reply(text_pdf([report["description"], *lines]), headers=headers)
