"""Reads Excel workbooks."""

import datetime
import zipfile
from collections import Counter
from collections.abc import Collection

import openpyxl
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.worksheet import Worksheet

from textattack_probe.datasets.files import DataFile
from textattack_probe.datasets.grids import HEADER_WITHIN, Row, grid_table, names_in
from textattack_probe.datasets.table import MAX_FILE_BYTES, Table, is_blank, too_large
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.counting import counted
from textattack_probe.utils.notices import notice

# By row and by place in the row.
_Formulas = dict[tuple[int, int], str]


def read_workbook(file: DataFile, wanted: Collection[str], sheet: str | None, header: bool | None) -> Table:
    try:
        with file.open() as content:
            with zipfile.ZipFile(content) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                    raise too_large(file.name)
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            sheets = {one.title: _sheet_rows(one) for one in book.worksheets if sheet in (None, one.title)}
            chosen = _the_sheet(file.name, sheets, book.sheetnames, wanted)
            formulas = _formulas(openpyxl.load_workbook(content, read_only=True)[chosen])
    except ProbeError:
        raise
    except Exception as error:  # openpyxl lets zip, XML and key errors through as they come.
        raise ProbeError(f"{file.name} is not an Excel workbook that can be read: {first_line(error)}") from error
    return grid_table(file.name, _with_formulas_as_text(file.name, sheets[chosen], formulas), wanted, header, "row")


def _the_sheet(source: str, sheets: dict[str, list[Row]], every: list[str], wanted: Collection[str]) -> str:
    filled = [name for name, rows in sheets.items() if len(rows) > 1] or list(sheets)[:1]
    titled = [name for name in filled if any(names_in(cells, wanted) > 1 for _, cells in sheets[name][:HEADER_WITHIN])]
    if len(choices := titled or filled) != 1:
        raise ProbeError(
            f"{source}: cannot tell which sheet to read. The choices are: "
            f"{', '.join(map(repr, choices or every))}. Name it with sheet= or --sheet."
        )
    return choices[0]


def _sheet_rows(sheet: Worksheet) -> list[Row]:
    def value(cell: object) -> object:
        if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
            return cell.date().isoformat()
        return unescape(cell) if isinstance(cell, str) else cell

    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the rows short.
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    return [(number, [value(cell) for cell in cells]) for number, cells in rows if not all(map(is_blank, cells))]


def _formulas(sheet: Worksheet) -> _Formulas:
    sheet.reset_dimensions()
    cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
    return {(cell.row, cell.column - 1): cell.value for cell in cells if isinstance(cell.value, str)}


def _with_formulas_as_text(source: str, rows: list[Row], formulas: _Formulas) -> list[Row]:
    """Programs store a text that starts with `=` as a formula, whose value is then missing, 0 or an error."""
    grid = {number: list(cells) for number, cells in rows}
    texts = Counter(place for _, cells in rows for place, cell in enumerate(cells) if isinstance(cell, str))
    restored = []
    for (number, place), formula in formulas.items():
        cells = grid.get(number, [])
        cells += [None] * (place + 1 - len(cells))
        # More than a header's worth of texts makes it a column of texts.
        no_results = (None, 0, *ERROR_CODES) if texts[place] > 1 else (None,)
        if cells[place] in no_results:
            grid[number], cells[place] = cells, formula
            restored.append(number)
    if restored:
        notice(f"{source}: {counted(len(restored), 'formula')} with no result read as text, from row {restored[0]}.")
    return sorted(grid.items())
