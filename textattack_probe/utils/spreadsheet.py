"""CSV files that a spreadsheet shows as text, and that we read back unchanged."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

# A file that has this column had an apostrophe put before every cell that a spreadsheet would run as a formula.
ESCAPE_COLUMN, ESCAPE_MARK = "formula_escape", "apostrophe"

_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r\n])")


def escape(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write rows to a file that was opened with `newline=""`. The byte-order mark tells Excel that it is UTF-8."""
    file.write("\ufeff")
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow([*map(escape, header), ESCAPE_COLUMN])
    for row in rows:
        writer.writerow([*(escape(str(cell)) for cell in row), ESCAPE_MARK])
