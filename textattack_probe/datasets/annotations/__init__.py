"""Reads the exports of annotation tools. Each tool's module recognises its own, and lists the annotations in it."""

from textattack_probe.datasets.annotations import argilla, doccano, label_studio, prodigy
from textattack_probe.datasets.annotations.merging import merged
from textattack_probe.datasets.table import Table


def flattened(table: Table, asked: list[str], multi_label: bool, unlabelled: bool) -> tuple[Table, list[str]]:
    """Turn an export into a table with a row for each text, and return it with its label columns.

    Any other table comes back as it is, with the label columns that the user `asked` for.
    """
    annotations = (
        prodigy.annotations_in(table, asked, multi_label)
        or label_studio.annotations_in(table, asked)
        or argilla.annotations_in(table)
        or doccano.annotations_in(table)
    )
    return merged(table, annotations, asked, multi_label, unlabelled) if annotations else (table, asked)
