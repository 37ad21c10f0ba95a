"""A file of unlabelled texts: one column, or one text a line."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

from textattack_probe.datasets.columns import is_known
from textattack_probe.datasets.table import Record, Table, table_of

_SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 100_000
_HEADER_WITHIN = 50


def read_lines(text: str, path: Path, wanted: Collection[str]) -> Table | None:
    """The file's texts, or None if it seems to have several columns."""
    if _has_columns(text[:_SAMPLE_CHARACTERS], path, wanted) or not (rows := _rows(text)):
        return None
    first = rows[0][1].strip()
    # A first line of one word is a column's name, except in a plain text file.
    titled = is_known(first, wanted) or (path.suffix.lower() != ".txt" and len(first.split()) == 1)
    name = first if titled else "text"
    texts = [(line, one) for line, one in rows if not titled or one.strip() != name]
    return table_of(str(path), (Record(f"line {line}", {name: one}) for line, one in texts))


def _has_columns(start: str, path: Path, wanted: Collection[str]) -> bool:
    if start.lstrip('"').startswith("sep="):
        return True
    lines = [line for line in start.splitlines() if line.strip()][:_HEADER_WITHIN]
    titled = bool(lines) and is_known(lines[0], wanted) and not set(lines[0]) & set(_SEPARATORS)
    for separator in _SEPARATORS:
        rows = list(csv.reader(lines, delimiter=separator))
        names = [sum(is_known(cell, wanted) for cell in row) for row in rows if len(row) > 1]
        if max(names, default=0) > 1:
            return True
        prose = separator != "\t" and path.suffix.lower() == ".txt"
        widths = [len(row) for row in rows if len(row) > 1]
        if widths and not (titled or prose) and max(map(widths.count, widths)) > len(rows) / 2:
            return True
        if widths and not titled and len(rows[0]) > 1 and names[0]:
            return True
    return False


def _rows(text: str) -> list[tuple[int, str]]:
    """Each text with its line. Quotation marks are CSV's if the whole file follows those rules, and else the text's."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\0", strict=True)
    try:
        rows = [(reader.line_num, cells[0]) for cells in reader if cells]
    except csv.Error:
        rows = list(enumerate((line.rstrip("\r\n") for line in io.StringIO(text, newline="")), start=1))
    return [(line, one) for line, one in rows if one.strip()]
