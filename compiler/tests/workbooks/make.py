"""Writes the workbooks that the tests of line tables read. Needs openpyxl and odfpy."""

import datetime
from pathlib import Path

import openpyxl
from odf import opendocument, style, table, text

SHEETS = {
    "Cast": [["ID", "Name"], ["zoe", "Zoë"]],
    "One": [
        [None, "Chapter one"],
        [],
        [None, "Key", "Speaker", "Text", "Due"],
        [None, 1001, "Zoë", 'Two\nlines, "one" cell', datetime.date(2026, 3, 1), "a note with no heading"],
    ],
    "Two": [["Text", "Key", "Who"], [0.1 + 0.2, "bye", "Al"]],
    "Hidden": [["Key", "Text"], ["bye", "An old draft"]],
}
HERE = Path(__file__).parent

book = openpyxl.Workbook()
book.remove(book.active)
for name, rows in SHEETS.items():
    sheet = book.create_sheet(name)
    sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
    for row in rows:
        sheet.append(row)
book.save(HERE / "lines.xlsx")

book = openpyxl.Workbook()
for row in [["Key", "Text"], ["hello", "Good day"]]:
    book.active.append(row)
book.save(HERE / "revised.xlsx")


def cell(value):
    if isinstance(value, datetime.date):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, str):
        made = table.TableCell(valuetype="string")
        for line in value.split("\n"):
            made.addElement(text.P(text=line))
        return made
    return table.TableCell() if value is None else table.TableCell(valuetype="float", value=value)


book = opendocument.OpenDocumentSpreadsheet()
hidden = style.Style(name="hidden", family="table")
hidden.addElement(style.TableProperties(display="false"))
book.automaticstyles.addElement(hidden)
for name, rows in SHEETS.items():
    sheet = table.Table(name=name, **({"stylename": hidden} if name == "Hidden" else {}))
    for row in rows:
        made = table.TableRow()
        for value in row or [None]:
            made.addElement(cell(value))
        sheet.addElement(made)
    book.spreadsheet.addElement(sheet)
book.save(str(HERE / "lines.ods"))
