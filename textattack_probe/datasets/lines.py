"""Reads a file of unlabelled texts: one column, or one text a line."""

import csv
from collections.abc import Collection, Iterator

from textattack_probe.datasets.columns import is_known
from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.delimited import SEPARATORS
from textattack_probe.datasets.grids import HEADER_WITHIN
from textattack_probe.datasets.table import Record, Table, table_of

_SAMPLE_CHARACTERS = 100_000


def read_lines(text: TextFile, wanted: Collection[str], header: bool | None) -> Table | None:
    """Read the file's texts, or None if it seems to have several columns."""
    plain = text.file.suffix == ".txt"
    if _has_columns(text.start(_SAMPLE_CHARACTERS), plain, wanted):
        return None
    quoted = _follows_csv_rules(text)
    if not (first := next((one.strip() for _, one in _rows(text, quoted)), None)):
        return None
    if header is None:
        # A first line of one word is a column's name, except in a plain text file.
        header = is_known(first, wanted) or (not plain and len(first.split()) == 1)
    name = first if header else "text"

    def records() -> Iterator[Record]:
        texts = ((line, one) for line, one in _rows(text, quoted) if not header or one.strip() != name)
        return (Record(f"line {line}", {name: one}) for line, one in texts)

    return table_of(text.file.name, text.file.kept_if_small(records))


def _has_columns(start: str, plain: bool, wanted: Collection[str]) -> bool:
    if start.lstrip('"').startswith("sep="):
        return True
    lines = [line for line in start.splitlines() if line.strip()][:HEADER_WITHIN]
    titled = bool(lines) and is_known(lines[0], wanted) and not set(lines[0]) & set(SEPARATORS)
    for separator in SEPARATORS:
        rows = list(csv.reader(lines, delimiter=separator))
        names = [sum(is_known(cell, wanted) for cell in row) for row in rows if len(row) > 1]
        if max(names, default=0) > 1:
            return True
        prose = separator != "\t" and plain
        widths = [len(row) for row in rows if len(row) > 1]
        if widths and not (titled or prose) and max(map(widths.count, widths)) > len(rows) / 2:
            return True
        if widths and not titled and len(rows[0]) > 1 and names[0]:
            return True
    return False


def _follows_csv_rules(text: TextFile) -> bool:
    """Whether quotation marks are CSV's, and not the texts' own. In a plain text file, no text spans lines."""
    try:
        spanning = sum("\n" in cell for row in csv.reader(text.lines(), delimiter="\0", strict=True) for cell in row)
    except csv.Error:
        return False
    return not (spanning and text.file.suffix == ".txt")


def _rows(text: TextFile, quoted: bool) -> Iterator[tuple[int, str]]:
    """Yield each text with the number of its line."""
    reader = csv.reader(text.lines(), delimiter="\0", quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
    return ((reader.line_num, cells[0]) for cells in reader if cells and cells[0].strip())
