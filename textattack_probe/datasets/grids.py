"""CSV, TSV and Excel: rows of cells under a header that may not be the first row."""

import csv
import datetime
import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from textattack_probe.datasets.columns import is_known
from textattack_probe.datasets.table import MAX_FILE_BYTES, Record, Table, check_width, is_blank, table_of
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils import spreadsheet

_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 50

_Rows = list[tuple[int, Sequence[Any]]]


def read_delimited(text: str, source: str, wanted: Collection[str]) -> Table:
    """`wanted` are the columns that the user named, which help to find the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))  # We apply our own limit, with a row number.
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(text, candidate, wanted))
    quoted = separator != "\t" or _is_quoted(text)
    # Some programs put a space after every separator, the header's included.
    spaced = bool(re.search(rf'(?m)^"?[\w ]*"?({re.escape(separator)} +"?\w[\w ]*"?)+\r?$', text[:1000].split("\n")[0]))
    reader = _reader(text, separator, strict=True, skipinitialspace=spaced, quoting=0 if quoted else csv.QUOTE_NONE)
    rows: _Rows = []
    line = 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ProbeError(
            f"{source}, line {line}: a quotation mark is out of place ({error}). "
            'A text that holds one must be in quotes, with its own doubled: "a ""b"" c".'
        ) from error
    return _table(source, rows, wanted, "line")


def _reader(text: str, separator: str, **options: Any) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, **options)


def _fit(text: str, separator: str, wanted: Collection[str]) -> tuple[int, int]:
    """How well a separator explains the first rows: known names in one row, then rows of one width."""
    rows = list(islice(_reader(text[:500_000], separator), _HEADER_WITHIN))
    names = max((sum(is_known(cell, wanted) for cell in row) for row in rows if len(row) > 1), default=0)
    return names, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _is_quoted(text: str) -> bool:
    """Whether a TSV file quotes as CSV does. In many, GLUE's among them, a quotation mark is part of the text."""
    try:
        rows = list(_reader(text, "\t", strict=True))
    except csv.Error:
        return False
    # A quoted cell that holds a tab, in a file whose lines are all equally wide, is two stray marks and not one text.
    swallows_rows = any("\t" in cell and "\n" in cell for row in rows for cell in row)
    return not (swallows_rows and len({line.count("\t") for line in text.split("\n") if line.strip()}) == 1)


def read_workbook(path: Path, wanted: Collection[str], sheet: str | None) -> Table:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise ProbeError(f"{path} unpacks to more than {MAX_FILE_BYTES // 2**20:,} MiB, which is the limit.")
        with path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = {one.title: _sheet_rows(one) for one in book.worksheets if sheet in (None, one.title)}
    except ProbeError:
        raise
    except Exception as error:  # openpyxl lets zip, XML and key errors through as they come.
        raise ProbeError(f"{path} is not an Excel workbook that can be read: {first_line(error)}") from error
    filled = [name for name, rows in sheets.items() if len(rows) > 1] or list(sheets)[:1]
    titled = [
        name for name in filled if any(_names_in(cells, wanted) > 1 for _, cells in sheets[name][:_HEADER_WITHIN])
    ]
    if len(choices := titled or filled) != 1:
        raise ProbeError(
            f"{path}: cannot tell which sheet to read. The choices are: "
            f"{', '.join(map(repr, choices or book.sheetnames))}. Name it with sheet= or --sheet."
        )
    return _table(str(path), sheets[choices[0]], wanted, "row")


def _sheet_rows(sheet: Any) -> _Rows:
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> Any:
        if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
            return cell.date().isoformat()
        return unescape(cell) if isinstance(cell, str) else cell

    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut the rows short.
    rows = enumerate(sheet.iter_rows(values_only=True), start=1)
    return [(number, [value(cell) for cell in cells]) for number, cells in rows if not all(map(is_blank, cells))]


def _names_in(cells: Sequence[Any], wanted: Collection[str]) -> int:
    return sum(is_known(cell, wanted) for cell in cells if isinstance(cell, str) and len(cell) < 100)


def _filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _table(source: str, rows: _Rows, wanted: Collection[str], unit: str) -> Table:
    rows = [row for row in rows if _filled(row[1])]
    if not rows:
        raise ProbeError(f"{source} holds no examples.")
    at = _header_index([cells for _, cells in rows[:_HEADER_WITHIN]], wanted)
    number, header = rows[at]
    check_width(source, len(header))
    names = [f"Unnamed: {place}" if is_blank(cell) else str(cell).strip() for place, cell in enumerate(header)]
    if not _names_in(header, wanted) and any(_is_data(name, place, rows[at + 1 :]) for place, name in enumerate(names)):
        raise ProbeError(f"{source}, {unit} {number}: this is an example, not a header. Add a row such as text,label.")
    for name, count in Counter(names).items():
        if count > 1:
            raise ProbeError(f"{source}, {unit} {number}: {count} columns are named {name!r}. Rename all but one.")
    records = []
    for number, cells in rows[at + 1 :]:
        if _filled(cells[len(names) :]):
            raise ProbeError(
                f"{source}, {unit} {number}: {len(cells)} cells under a header of {len(names)}. "
                "A text that holds the separator must be in quotes."
            )
        if list(cells) != list(header):  # Files that were joined repeat their header.
            padded = [*cells, *[None] * len(names)]
            records.append(Record(f"{unit} {number}", _unescaped(dict(zip(names, padded, strict=False)))))
    return table_of(source, records)


def _unescaped(cells: dict[str, Any]) -> dict[str, Any]:
    """A row of a file that we wrote, as it was before we made it safe for a spreadsheet."""
    if cells.pop(spreadsheet.ESCAPE_COLUMN, None) != spreadsheet.ESCAPE_MARK:
        return cells
    return {name: spreadsheet.unescape(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}


def _header_index(rows: list[Sequence[Any]], wanted: Collection[str]) -> int:
    """The first row with two known names, or else the first that is about as full as the rows usually are."""
    usual = Counter(map(_filled, rows)).most_common(1)[0][0]
    full = next(index for index, cells in enumerate(rows) if _filled(cells) >= max(min(usual, 2), usual - 1))
    return next((index for index, cells in enumerate(rows) if _names_in(cells, wanted) > 1), full)


def _is_data(name: str, place: int, rows: _Rows) -> bool:
    """A header cell that is a number, or that occurs again below, is a label."""
    return name.isdigit() or any(len(cells) > place and str(cells[place]).strip() == name for _, cells in rows[:1000])
