"""Reads rows of cells, as CSV and Excel have them, under a header that may be further down or missing."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from textattack_probe.datasets.columns import is_known, is_like_a_name
from textattack_probe.datasets.table import Record, Table, check_width, is_blank, stored_like, table_of
from textattack_probe.errors import ProbeError
from textattack_probe.utils import spreadsheet
from textattack_probe.utils.notices import notice

# A row's number in its file, and its cells.
Row = tuple[int, Sequence[object]]

HEADER_WITHIN = 50
_ROWS_COMPARED = 1000
# Among so many rows, a label that never comes again is hardly a label.
_MANY_ROWS = 50
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?")


def grid_table(source: str, rows: Iterable[Row], wanted: Collection[str], header: bool | None, unit: str) -> Table:
    """Without a header, the columns are named by their numbers from 1."""

    def filled_rows() -> Iterator[Row]:
        return (row for row in rows if not all(map(is_blank, row[1])))

    if not (top := list(islice(filled_rows(), _ROWS_COMPARED))):
        raise ProbeError(f"{source} holds no examples.")
    at = _header_index([cells for _, cells in top[:HEADER_WITHIN]], wanted)
    number, titles = top[at]
    where = f"{source}, {unit} {number}"
    check_width(source, len(titles))
    if header is None:
        header = _is_header(where, titles, [cells for _, cells in top[at + 1 :]], wanted)
    names = _names(where, titles) if header else [str(place + 1) for place in range(len(titles))]
    if at and not header:
        notice(f"{where} is read as the first example, and what stands above it as a title.")

    def records() -> Iterator[Record]:
        for number, cells in islice(filled_rows(), at + header, None):
            if len(cells) > len(names) and _filled(cells[len(names) :]):
                raise ProbeError(
                    f"{source}, {unit} {number}: {len(cells)} cells under a {'header' if header else 'row'} of "
                    f"{len(names)}. A text that holds the separator must be in quotes."
                )
            if not header or cells != titles:  # Files that were joined repeat their header.
                yield Record(f"{unit} {number}", _unescaped(dict(zip_longest(names, cells[: len(names)]))))

    return table_of(source, stored_like(rows, records))


def names_in(cells: Sequence[object], wanted: Collection[str]) -> int:
    # A wanted number is a column's place, which a label must not be taken for.
    named = [name for name in wanted if not name.isdigit()]
    return sum(is_known(cell, named) for cell in cells if isinstance(cell, str) and len(cell) < 100)


def _filled(cells: Sequence[object]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _names(where: str, titles: Sequence[object]) -> list[str]:
    names = [f"Unnamed: {place}" if is_blank(cell) else str(cell).strip() for place, cell in enumerate(titles)]
    for name, count in Counter(names).items():
        if count > 1:
            raise ProbeError(f"{where}: {count} columns are named {name!r}. Rename all but one.")
    return names


def _unescaped(cells: dict[str, object]) -> dict[str, object]:
    """Undo what made a row safe for a spreadsheet, in a file that we wrote."""
    if cells.pop(spreadsheet.ESCAPE_COLUMN, None) != spreadsheet.ESCAPE_MARK:
        return cells
    return {name: spreadsheet.unescape(cell) if isinstance(cell, str) else cell for name, cell in cells.items()}


def _header_index(rows: list[Sequence[object]], wanted: Collection[str]) -> int:
    """Find the first row with two known names, or else the first that is about as full as the rows usually are."""
    usual = Counter(map(_filled, rows)).most_common(1)[0][0]
    full = next(index for index, cells in enumerate(rows) if _filled(cells) >= max(min(usual, 2), usual - 1))
    return next((index for index, cells in enumerate(rows) if names_in(cells, wanted) > 1), full)


def _is_header(where: str, first: Sequence[object], rows: list[Sequence[object]], wanted: Collection[str]) -> bool:
    """Whether a row names the columns, going by how it differs from the rows below it."""
    cells = ["" if is_blank(cell) else str(cell).strip() for cell in first]
    numbered = [cell for cell in cells if cell] == [str(place) for place in range(_filled(cells))]  # as pandas does
    if names_in(first, wanted) or numbered:
        return True
    others = [row for row in rows if row != first]
    columns = [
        (cell, [str(row[place]).strip() for row in others if len(row) > place and not is_blank(row[place])])
        for place, cell in enumerate(cells)
        if cell
    ]
    if any(_NUMBER.fullmatch(cell) or cell in below for cell, below in columns):
        return False
    if not all(_is_like(cell, below) for cell, below in columns):
        return True
    if len(rows) < _MANY_ROWS and not any(map(is_like_a_name, cells)):
        raise ProbeError(f"{where}: cannot tell whether this is a header or an example. Give --header or --no-header.")
    notice(f"{where} was read as the header. If it is an example, give --no-header.")
    return True


def _is_like(cell: str, below: list[str]) -> bool:
    """A text is like texts if it has several words, and a label like labels if it has their letter case."""
    if all(map(_NUMBER.fullmatch, below)):
        return False
    if 2 * sum(" " in one for one in below) > len(below):
        return " " in cell
    cases = {(one.islower(), one.isupper()) for one in below}
    return (cell.islower(), cell.isupper()) in cases or cell.casefold() in map(str.casefold, below)
