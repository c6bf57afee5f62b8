"""Files for import tests, and what a person does to an export."""

import csv
import io

import openpyxl
import xlsxwriter


def workbook(path, *rows, **more_sheets):
    book = openpyxl.Workbook()
    for name, own in {"Sheet": rows, **more_sheets}.items():
        sheet = book[name] if name == "Sheet" else book.create_sheet(name)
        for row in own:
            sheet.append(row)
    book.save(path)


def rows_in(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def save(path, rows):
    if path.suffix == ".xlsx":
        options = {"strings_to_formulas": False, "default_date_format": "d/m/yy h:mm"}
        with xlsxwriter.Workbook(path, options) as book:
            sheet = book.add_worksheet()
            for line, cells in enumerate([rows[0], *(row.values() for row in rows)]):
                sheet.write_row(line, 0, cells)
        return
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def totals(answer):
    """Creates, updates, unchanged and bad."""
    return tuple(answer[kind] for kind in ("creates", "updates", "unchanged", "bad"))


def problems(answer):
    return {int(row["line"]): row["problem"] for row in answer.tables.get("line", [])}


async def committed(agent, staged):
    done = await agent.attempt("ws_commit", wsId=staged["wsId"])
    while done["state"] in ("approved", "running"):
        done = await agent.attempt("ws_commit_status", wsId=staged["wsId"])
    return done
