"""What every reader returns, and the limits that they share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.utils.streams import Stream

MAX_TEXT = 100_000
MAX_COLUMNS = 1_000
MAX_JSON_DEPTH = 64
MAX_FILE_BYTES = 2**30
# A larger file is read again for each pass over its rows.
MAX_BYTES_KEPT = 2**22
_HEAD = 1000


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
    filled_columns: set[str]
    records: Iterable[Record]  # a list, or a `Stream`
    size: int
    head: list[Record]  # the first records, to guess from
    class_names: Mapping[str, list[str]] = field(default_factory=dict)  # for columns of numbers that have names


def table_of(source: str, records: Iterable[Record], class_names: Mapping[str, list[str]] | None = None) -> Table:
    """The table of the records that are not empty. It keeps them in memory, unless they are a `Stream`."""

    def with_content() -> Iterator[Record]:
        return (record for record in records if not all(map(is_blank, record.cells.values())))

    kept: Iterable[Record] = Stream(with_content) if isinstance(records, Stream) else list(with_content())
    filled: dict[str, bool] = {}
    head, size = [], 0
    for size, record in enumerate(kept, start=1):
        if size <= _HEAD:
            head.append(record)
        for name, cell in record.cells.items():
            if not filled.get(name):
                filled[name] = not is_blank(cell)
        check_width(source, len(filled))
    if not size:
        raise ProbeError(f"{source} holds no examples.")
    return Table(source, list(filled), set(filter(filled.get, filled)), kept, size, head, class_names or {})


def too_large(source: str) -> ProbeError:
    return ProbeError(f"{source} holds more than {MAX_FILE_BYTES // 2**20:,} MiB, which is the limit. Take a sample.")


def check_width(source: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ProbeError(f"{source} has {columns:,} columns. The limit is {MAX_COLUMNS:,}.")


def is_blank(value: object) -> bool:
    return value is None or value != value or (isinstance(value, str) and not value.strip())


def text_of(table: Table, record: Record, column: str) -> str:
    """A cell as text. `N/A` stays `N/A`, and an empty cell is the empty text."""
    value = record.cells.get(column)
    if isinstance(value, str) and len(value) <= MAX_TEXT and value.isascii():
        return value
    where = f"{table.source}, {record.place}"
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
