"""Reads doccano's exports, in which even a lone label is a list, or is joined to others by `#`."""

from textattack_probe.datasets.annotations.merging import Annotation, Labels, as_labels
from textattack_probe.datasets.columns import holds_lists
from textattack_probe.datasets.table import Record, Table


def annotations_in(table: Table) -> list[Annotation]:
    columns = set(table.columns)
    if not {"id", "label"} <= columns or columns.isdisjoint({"Comments", "data"}):
        return []
    is_joined = any(len(_labels_in(cell)) > 1 for cell in table.first_cells("label"))
    has_no_comments = "Comments" in columns - table.filled_columns
    if not (holds_lists(table, "label") or is_joined or has_no_comments):
        return []
    return [_annotation(number, record) for number, record in enumerate(table.records)]


def _annotation(number: int, record: Record) -> Annotation:
    fields = {name: cell for name, cell in record.cells.items() if name not in ("label", "Comments")}
    return Annotation(number, Record(record.place, fields), {"label": _labels_in(record.cells.get("label"))})


def _labels_in(cell: object) -> Labels:
    """A label such as `C#` stays whole."""
    labels = as_labels(cell)
    if labels == [cell] and isinstance(cell, str) and all(parts := cell.split("#")):
        return list(parts)
    return labels
