"""Reads rows that are already in memory."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from textattack_probe.datasets.table import Record, Table, table_of
from textattack_probe.errors import ProbeError

_KINDS = "a path, a DataFrame, a datasets.Dataset, or a list of texts, of (text, label) pairs or of dicts"


def is_instance(value: object, module: str, name: str) -> bool:
    """Test a value's class without importing its module. If nobody has imported it, the value is not from there."""
    return module in sys.modules and isinstance(value, vars(sys.modules[module])[name])


def read_memory(data: Any) -> Table:
    source = f"the {type(data).__name__}"
    if is_instance(data, "pandas", "DataFrame"):
        if data.columns.has_duplicates:
            raise ProbeError(f"{source} has several columns named {data.columns[data.columns.duplicated()][0]!r}.")
        data = data.astype(object).where(data.notna(), None).to_dict("records")
    elif is_instance(data, "textattack.datasets", "Dataset"):
        names = {"label": data.label_names} if data.label_names else {}
        return table_of(source, _records(source, data[:]), names)
    elif isinstance(data, Mapping | bytes | set | frozenset) or not isinstance(data, Iterable):
        raise ProbeError(f"The data must be {_KINDS}, not a {type(data).__name__}.")
    return table_of(source, _records(source, data))


def _records(source: str, rows: Iterable[object]) -> Iterable[Record]:
    for number, row in enumerate(rows):
        if (cells := _cells(row)) is None:
            raise ProbeError(f"{source}, row {number}: {str(row)[:60]!r} is not an example. The data must be {_KINDS}.")
        yield Record(f"row {number}", cells)


def _plain(cell: object) -> object:
    """Turn an array, a tuple or a set of labels into a list."""
    if is_instance(cell, "numpy", "ndarray") and hasattr(cell, "tolist"):
        return cell.tolist()
    return sorted(cell) if isinstance(cell, set | frozenset) else list(cell) if isinstance(cell, tuple) else cell


def _cells(row: object) -> dict[str, object] | None:
    if row is None or isinstance(row, str | float):  # A missing text in a Series is NaN.
        return {"text": row}
    if isinstance(row, Mapping):
        return {str(name): _plain(cell) for name, cell in row.items()}
    if not isinstance(row, Iterable) or len(parts := list(row)) not in (2, 3):
        return None
    *texts, label = map(_plain, parts)
    if len(texts) == 1 and isinstance(texts[0], Mapping):
        return {**texts[0], "label": label}
    if len(texts) == 1 and isinstance(texts[0], list):
        texts = texts[0]
    if len(texts) > 2 or not all(isinstance(text, str) for text in texts):
        return None
    names = ["text"] if len(texts) == 1 else ["text_a", "text_b"]
    return {**dict(zip(names, texts, strict=False)), "label": label}
