"""Reads a command's data under its options."""

from textattack_probe.datasets.load import read_rows
from textattack_probe.datasets.rows import Rows
from textattack_probe.options import CheckOptions, DataOptions


def read_data(data: object, options: DataOptions) -> Rows:
    """Only a check can do without labels."""
    given = options.given(DataOptions)
    given["labels"] = options.label_list
    unlabelled = (options.unlabelled or None) if isinstance(options, CheckOptions) else False
    return read_rows(data, text_columns=given.pop("text_column", ()), unlabelled=unlabelled, **given)
