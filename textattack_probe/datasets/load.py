"""Reads a source of data as examples."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from textattack_probe.datasets.labelled import labelled_rows
from textattack_probe.datasets.memory import is_instance
from textattack_probe.datasets.questions import holds_questions, question_rows
from textattack_probe.datasets.rows import Rows
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.truths import LabelOptions
from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import label_key
from textattack_probe.utils.notices import notice
from textattack_probe.utils.validation import as_list, check_flag, check_share

if TYPE_CHECKING:
    from textattack_probe.datasets.examples import ProbeDataset


def load_dataset(
    path_or_name: object,
    *,
    text_columns: str | Sequence[str] = (),
    label_column: str | Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    label_threshold: float | None = None,
    multi_label: bool = False,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> "ProbeDataset":
    """Read labelled texts, or questions with their passages and answers. docs/data.md has the formats and limits.

    Args:
        path_or_name: A file, `sample-reviews`, `sample-questions`, or a hub data set as `name` or `name:subset`.
            Or the rows themselves: a DataFrame, a `datasets.Dataset`, or a list of (text, label) pairs or of dicts.
        text_columns: The text's column, or the two of a pair, where the names do not tell.
        label_column: The label's column, or one for each label, where the names do not tell.
        labels: The data's labels in the model's class order. Without it, our attacks match them by name.
        label_threshold: The lowest score that counts as a label, in a column of scores. By default 0.5.
        multi_label: Whether a cell such as `spam;fraud` lists several labels.
        header: Whether the first row names the columns, where that cannot be told.
        encoding: A text file's encoding, if it is not Unicode or Windows-1252.
        sheet: The sheet of a workbook that has several.
        split: The split of a hub data set. By default `validation`, or else `test`.

    Example:
        reviews = load_dataset("reviews.csv", labels=["negative", "positive"])
    """
    rows = read_rows(
        path_or_name,
        text_columns=text_columns,
        label_column=label_column,
        labels=labels,
        label_threshold=label_threshold,
        multi_label=multi_label,
        header=header,
        encoding=encoding,
        sheet=sheet,
        split=split,
    )
    from textattack_probe.datasets.examples import ProbeDataset  # Only now, so that a bad file is refused at once.

    return ProbeDataset(rows.examples, rows.input_columns, rows.task, rows.label_names)


def read_rows(
    data: object,
    *,
    unlabelled: bool | None = False,
    text_columns: str | Sequence[str] = (),
    label_column: str | Sequence[str] | None = None,
    labels: Sequence[str] | None = None,
    label_threshold: float | None = None,
    multi_label: bool | None = False,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> Rows:
    """Read as `load_dataset` does. `unlabelled` leaves the labels out, and if it is None, they may be missing."""
    if is_instance(data, "textattack_probe.datasets.examples", "ProbeDataset"):
        return cast("ProbeDataset", data).as_rows(bool(unlabelled))
    if isinstance(data, Rows):
        return data
    texts, label_columns = as_list(text_columns), as_list(label_column)
    if unlabelled and label_columns:
        raise ProbeError("Give --unlabelled or --label-column, not both.")
    if labels is not None:
        fewest = 1 if multi_label else 2
        if isinstance(labels, str) or len({label_key(label) for label in labels}) < max(len(labels), fewest):
            raise ProbeError(f"labels must list two or more different labels, not {labels!r}.")
        labels = [str(label) for label in labels]
    check_share("label_threshold", label_threshold, optional=True)
    if label_threshold == 0:
        raise ProbeError("label_threshold must be above 0, or every row has every label.")
    check_flag("header", header, optional=True)
    texts_alone = unlabelled is not False and not label_columns
    table = read_table(data, SourceOptions([*texts, *label_columns], encoding, sheet, split, header, texts_alone))
    if not texts and not label_columns and holds_questions(table):
        rows = question_rows(table, unlabelled)
    else:
        options = LabelOptions(labels, label_threshold, bool(multi_label))
        rows = labelled_rows(table, texts, label_columns, options, unlabelled)
    for text in rows.notices:
        notice(text)
    return replace(rows, name=os.fspath(data) if isinstance(data, str | os.PathLike) else None)
