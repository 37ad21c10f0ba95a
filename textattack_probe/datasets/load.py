"""Reads a source of data as examples."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from textattack_probe.datasets.annotations import flattened
from textattack_probe.datasets.labelled import labelled_rows
from textattack_probe.datasets.memory import is_instance
from textattack_probe.datasets.questions import holds_questions, question_rows
from textattack_probe.datasets.rows import Rows
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.truths import LabelOptions
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions, DataOptions, DatasetOptions, TableOptions
from textattack_probe.text.labels import label_key
from textattack_probe.utils.declarations import takes_keywords_of
from textattack_probe.utils.notices import notice
from textattack_probe.utils.validation import as_list

if TYPE_CHECKING:
    from textattack_probe.datasets.examples import ProbeDataset


@takes_keywords_of(DatasetOptions)
def load_dataset(options: DatasetOptions) -> "ProbeDataset":
    """Read labelled texts, or questions with their passages and answers. docs/data.md has the formats and limits.

    Without `labels`, our attacks match the data's labels to a model's classes by name.

    Example:
        reviews = load_dataset("reviews.csv", labels=["negative", "positive"])
    """
    rows = _read(options.path_or_name, options, as_list(options.text_columns), unlabelled=False)
    from textattack_probe.datasets.examples import ProbeDataset  # Only now, so that a bad file is refused at once.

    return ProbeDataset(rows.examples, rows.input_columns, rows.task, rows.label_names)


def read_data(data: object, options: DataOptions) -> Rows:
    """Read a command's data. Only a check can do without labels."""
    unlabelled = (options.unlabelled or None) if isinstance(options, CheckOptions) else False
    return _read(data, options, as_list(options.text_column), unlabelled)


def read_texts(data: object) -> Rows:
    """Read data that has no options of its own, with its labels if it has any."""
    return _read(data, TableOptions(), [], unlabelled=None)


def _read(data: object, options: TableOptions, texts: list[str], unlabelled: bool | None) -> Rows:
    """`unlabelled` leaves the labels out, and if it is None, they may be missing."""
    if is_instance(data, "textattack_probe.datasets.examples", "ProbeDataset"):
        return cast("ProbeDataset", data).as_rows(bool(unlabelled))
    if isinstance(data, Rows):
        return data
    label_columns, labels, multi_label = as_list(options.label_column), options.label_list, bool(options.multi_label)
    if unlabelled and label_columns:
        raise ProbeError("Give --unlabelled or --label-column, not both.")
    if labels is not None and len(set(map(label_key, labels))) < max(len(labels), 1 if multi_label else 2):
        raise ProbeError(f"labels must list two or more different labels, not {options.labels!r}.")
    texts_alone = unlabelled is not False and not label_columns
    source = options.encoding, options.sheet, options.split, options.header
    table = read_table(data, SourceOptions([*texts, *label_columns], *source, texts_alone))
    table, label_columns = flattened(table, label_columns, multi_label, bool(unlabelled))
    if not texts and not label_columns and holds_questions(table):
        rows = question_rows(table, unlabelled)
    else:
        rules = LabelOptions(labels, options.label_threshold, multi_label)
        rows = labelled_rows(table, texts, label_columns, rules, unlabelled)
    rows = replace(rows, notices=[*table.notices, *rows.notices])
    for text in rows.notices:
        notice(text)
    return replace(rows, name=os.fspath(data) if isinstance(data, str | os.PathLike) else None)
