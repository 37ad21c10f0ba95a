"""Reads CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import chain, islice

from textattack_probe.datasets.columns import is_known
from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.grids import HEADER_WITHIN, Row, grid_table
from textattack_probe.datasets.table import Table
from textattack_probe.errors import ProbeError

SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 500_000


def read_delimited(text: TextFile, wanted: Collection[str], header: bool | None) -> Table:
    """`wanted` are the columns that the user named, which help to find the header."""
    start, source = text.start(_SAMPLE_CHARACTERS), text.file.name
    declared = re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', start)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda candidate: _fit(start, candidate, wanted))
    # Some programs put a space after every separator, the header's included.
    spaced = re.search(rf'(?m)^"?[\w ]*"?({re.escape(separator)} +"?\w[\w ]*"?)+\r?$', start[:1000].split("\n")[0])

    def lines() -> Iterator[str]:
        return chain(["\n"], islice(text.lines(), 1, None)) if declared else text.lines()

    quoted = separator != "\t" or _is_quoted(lines)

    def rows() -> Iterator[Row]:
        reader = csv.reader(
            lines(),
            delimiter=separator,
            strict=True,
            skipinitialspace=bool(spaced),
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        )
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise ProbeError(
                f"{source}, line {line}: a quotation mark is out of place ({error}). "
                'A text that holds one must be in quotes, with its own doubled: "a ""b"" c".'
            ) from error

    return grid_table(source, text.file.kept_if_small(rows), wanted, header, "line")


def _fit(start: str, separator: str, wanted: Collection[str]) -> tuple[int, int]:
    """Rate how well a separator explains the first rows: by known names in one row, then by rows of one width."""
    fits = []
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,):
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, quoting=quoting)
        rows = [row for row in islice(reader, HEADER_WITHIN) if len(row) > 1]
        names = max((sum(is_known(cell, wanted) for cell in row) for row in rows), default=0)
        fits.append((names, max(Counter(map(len, rows)).values(), default=0)))
    return max(fits)


def _is_quoted(lines: Callable[[], Iterator[str]]) -> bool:
    """Whether a TSV file quotes as CSV does. In many, GLUE's among them, a quotation mark is part of the text."""
    try:
        rows = csv.reader(lines(), delimiter="\t", strict=True)
        swallowed = sum("\t" in cell and "\n" in cell for row in rows for cell in row)
    except csv.Error:
        return False
    # A quoted cell that holds a tab, in a file whose lines are all equally wide, is two stray marks and not one text.
    return not (swallowed and len({line.count("\t") for line in lines() if line.strip()}) == 1)
