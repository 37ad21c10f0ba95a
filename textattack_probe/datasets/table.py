"""What every reader returns, and the limits that they share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from textattack_probe.errors import ProbeError
from textattack_probe.utils.streams import Stream

Item = TypeVar("Item")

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
    cells: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Table:
    """A source's rows before we know which column is which."""

    source: str
    columns: list[str]
    filled_columns: set[str]
    records: Iterable[Record]  # a list, or a `Stream`
    size: int
    head: list[Record]  # the first records, to guess from
    class_names: Mapping[str, list[str]]  # for columns of numbers that have names

    def first_cells(self, column: str) -> list[object]:
        return [record.cells.get(column) for record in self.head]

    def refusal(self, record: Record, problem: str) -> ProbeError:
        return ProbeError(f"{self.source}, {record.place}: {problem}")


def stored_like(source: Iterable[object], make: Callable[[], Iterable[Item]]) -> Iterable[Item]:
    """Return what is made from a source: as a `Stream` if the source is one, and otherwise as a list."""
    return Stream(make) if isinstance(source, Stream) else list(make())


def numbered(rows: Iterable[Mapping[str, object]]) -> Iterator[Record]:
    return (Record(f"row {number}", row) for number, row in enumerate(rows, start=1))


def table_of(source: str, records: Iterable[Record], class_names: Mapping[str, list[str]] | None = None) -> Table:
    """Make a table of the records that are not empty. It keeps them in memory, unless they are a `Stream`."""
    kept = stored_like(records, lambda: (one for one in records if not all(map(is_blank, one.cells.values()))))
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
    """Return a cell as text. `N/A` stays `N/A`, and an empty cell is the empty text."""
    value = record.cells.get(column)
    if isinstance(value, str) and len(value) <= MAX_TEXT and value.isascii():
        return value
    if column not in record.cells:
        raise table.refusal(record, f"there is no {column!r}. Every row needs one.")
    if isinstance(value, list | dict | bytes):
        raise table.refusal(record, f"{column!r} holds a {type(value).__name__} where a text is needed.")
    text = "" if value is None or value != value else str(value)
    if len(text) > MAX_TEXT:
        raise table.refusal(record, f"{column!r} has {len(text):,} characters. The limit is {MAX_TEXT:,}.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise table.refusal(record, f"{column!r} holds half of a character (a lone surrogate). Remove it.") from error
    return text
