"""Reads data sets of the `datasets` library: on the hub, in a folder or in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from textattack_probe.datasets.table import Table, numbered, table_of
from textattack_probe.errors import ProbeError, first_line
from textattack_probe.utils.streams import Stream

_MOST_ROWS_KEPT = 50_000


def open_splits(source: str, name: str, subset: str | None) -> object:
    import datasets

    try:
        saved = any(Path(name, marker).exists() for marker in ("dataset_dict.json", "state.json"))
        return datasets.load_from_disk(name) if saved else datasets.load_dataset(name, subset)
    except Exception as error:  # Network, permission and builder errors share no base class.
        raise ProbeError(
            f"{source} is not a data file, and could not be loaded as a hub data set: {first_line(error)}"
        ) from error


def read_split(source: str, splits: Mapping[str, Any], split: str | None) -> Table:
    # Test splits often hide their labels, and a model has seen the training split.
    chosen = split or next((name for name in ("validation", "test") if name in splits), None)
    if chosen is None and len(splits) == 1:
        chosen = next(iter(splits))
    if chosen is None or chosen not in splits:
        raise ProbeError(f"{source} has the splits {', '.join(splits)}. Name one with split= or --split.")
    rows = splits[chosen]
    records = Stream(lambda: numbered(rows)) if len(rows) > _MOST_ROWS_KEPT else numbered(rows)
    return table_of(source, records, class_names_in(rows.features.to_dict()))


def class_names_in(features: Mapping[str, object]) -> dict[str, list[str]]:
    """Return the classes' names for each column of class numbers, or of lists of them."""
    kinds = {column: kind.get("feature", kind) for column, kind in features.items() if isinstance(kind, dict)}
    return {column: kind["names"] for column, kind in kinds.items() if isinstance(kind, dict) and "names" in kind}
