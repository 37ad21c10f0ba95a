"""CSV files that a spreadsheet shows as text, and that we read back unchanged."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

# A file that has this column had an apostrophe put before every cell that a spreadsheet would run as a formula.
ESCAPE_COLUMN, ESCAPE_MARK = "formula_escape", "apostrophe"

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")


def escape(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def escaped_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[list[str]]:
    """Yield the header and the rows, with no cell that a spreadsheet would run."""
    yield [*map(escape, header), ESCAPE_COLUMN]
    for row in rows:
        yield [*(escape(str(cell)) for cell in row), ESCAPE_MARK]


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write rows to a file that was opened with `newline=""`. The byte-order mark tells Excel that it is UTF-8."""
    file.write("\ufeff")
    csv.writer(file, quoting=csv.QUOTE_ALL).writerows(escaped_table(header, rows))
