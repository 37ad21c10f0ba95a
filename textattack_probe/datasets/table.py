"""What every reader returns, and the limits that they share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from textattack_probe.errors import ProbeError

MAX_TEXT = 100_000
MAX_COLUMNS = 1_000
MAX_JSON_DEPTH = 64
MAX_FILE_BYTES = 2**30


@dataclass(frozen=True, slots=True)
class Record:
    """One row, with the words that tell a user where it is: `row 7`, `line 3`."""

    place: str
    cells: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Table:
    """A source's rows before we know which column is which."""

    source: str
    columns: list[str]
    records: list[Record]
    class_names: Mapping[str, list[str]] = field(default_factory=dict)  # for columns of numbers that have names


def table_of(source: str, records: Iterable[Record], class_names: Mapping[str, list[str]] | None = None) -> Table:
    """The table of the records that are not empty."""
    filled = [record for record in records if not all(map(is_blank, record.cells.values()))]
    if not filled:
        raise ProbeError(f"{source} holds no examples.")
    columns = list(dict.fromkeys(name for record in filled for name in record.cells))
    check_width(source, len(columns))
    return Table(source, columns, filled, class_names or {})


def check_width(source: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ProbeError(f"{source} has {columns:,} columns. The limit is {MAX_COLUMNS:,}.")


def is_blank(value: object) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def text_of(table: Table, record: Record, column: str) -> str:
    """A cell as text. `N/A` stays `N/A`, and an empty cell is the empty text."""
    value, where = record.cells.get(column), f"{table.source}, {record.place}"
    if column not in record.cells:
        raise ProbeError(f"{where}: there is no {column!r}. Every row needs one.")
    if isinstance(value, list | dict | bytes):
        raise ProbeError(f"{where}: {column!r} holds a {type(value).__name__} where a text is needed.")
    text = "" if value is None or value != value else str(value)
    if len(text) > MAX_TEXT:
        raise ProbeError(f"{where}: {column!r} has {len(text):,} characters. The limit is {MAX_TEXT:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ProbeError(f"{where}: {column!r} holds half of a character (a lone surrogate). Remove it.") from error
    return text
