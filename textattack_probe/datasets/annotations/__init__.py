"""Reads the exports of annotation tools. Each tool's module recognises its own, and lists the annotations in it."""

from dataclasses import replace

from textattack_probe.datasets.annotations import argilla, doccano, label_studio, prodigy
from textattack_probe.datasets.annotations.merging import Annotation, merged
from textattack_probe.datasets.columns import name_key
from textattack_probe.datasets.table import Record, Table
from textattack_probe.language.profiles import word_set
from textattack_probe.utils.streams import Stream

_TOOLS_COLUMNS = word_set("id label answer accept annotator annotation_id created_at updated_at lead_time Comments")


def flattened(table: Table, asked: list[str], multi_label: bool, unlabelled: bool) -> tuple[Table, list[str]]:
    """Turn an export into a table with a row for each text, and return it with its label columns.

    Any other table comes back as it is, with the label columns that the user `asked` for.
    """
    export = _with_original_names(table)
    annotations = _annotations_in(export, asked, multi_label)
    return merged(export, annotations, asked, multi_label, unlabelled) if annotations else (table, asked)


def is_export(table: Table) -> bool:
    return bool(_annotations_in(_with_original_names(table), [], multi_label=False))


def _annotations_in(export: Table, asked: list[str], multi_label: bool) -> list[Annotation]:
    return (
        prodigy.annotations_in(export, asked, multi_label)
        or label_studio.annotations_in(export, asked)
        or argilla.annotations_in(export)
        or doccano.annotations_in(export)
    )


def _with_original_names(table: Table) -> Table:
    """An export that went through a spreadsheet may have `Answer` or `Lead Time` in its header."""
    originals = {name_key(name): name for name in _TOOLS_COLUMNS if name not in table.columns}
    names = {column: originals.pop(name_key(column), column) for column in table.columns}

    def renamed(record: Record) -> Record:
        return Record(record.place, {names[column]: cell for column, cell in record.cells.items()})

    return replace(
        table,
        columns=list(names.values()),
        filled_columns={names[column] for column in table.filled_columns},
        records=Stream(lambda: map(renamed, table.records)),
        head=list(map(renamed, table.head)),
    )
