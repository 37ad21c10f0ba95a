"""`load_dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from textattack_probe.datasets.examples import ProbeDataset
from textattack_probe.datasets.labelled import labelled_dataset
from textattack_probe.datasets.questions import holds_questions, question_dataset
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.errors import ProbeError
from textattack_probe.labels import label_key


def load_dataset(
    path_or_name: Any,
    *,
    text_columns: str | Sequence[str] = (),
    label_column: str | None = None,
    labels: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> ProbeDataset:
    """Read labelled texts, or questions with their passages and answers. docs/data.md has the formats and limits.

    Args:
        path_or_name: A file, `sample-reviews`, `sample-questions`, or a hub data set as `name` or `name:subset`.
            Or the rows themselves: a DataFrame, a `datasets.Dataset`, or a list of (text, label) pairs or of dicts.
        text_columns: The text's column, or the two of a pair, where the names do not tell.
        label_column: The label's column, where the names do not tell.
        labels: The data's labels in the model's class order. Without it, our attacks match them by name.
        encoding: A text file's encoding, if it is not Unicode or Windows-1252.
        sheet: The sheet of a workbook that has several.
        split: The split of a hub data set. By default `validation`, or else `test`.

    Example:
        reviews = load_dataset("reviews.csv", labels=["negative", "positive"])
    """
    return read_dataset(
        path_or_name,
        unlabelled=False,
        text_columns=text_columns,
        label_column=label_column,
        labels=labels,
        encoding=encoding,
        sheet=sheet,
        split=split,
    )


def read_dataset(
    data: Any,
    *,
    unlabelled: bool | None = False,
    text_columns: str | Sequence[str] = (),
    label_column: str | None = None,
    labels: Sequence[str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    split: str | None = None,
) -> ProbeDataset:
    """`load_dataset`, which can also leave the labels out: always, or with `unlabelled` None if there are none."""
    if isinstance(data, ProbeDataset):
        return _without_labels(data) if unlabelled else data
    if unlabelled and label_column:
        raise ProbeError("Give --unlabelled or --label-column, not both.")
    texts = [text_columns] if isinstance(text_columns, str) else list(text_columns)
    if labels is not None:
        if isinstance(labels, str) or len({label_key(label) for label in labels}) < max(len(labels), 2):
            raise ProbeError(f"labels must list two or more different labels, not {labels!r}.")
        labels = [str(label) for label in labels]
    texts_alone = unlabelled is not False and not label_column
    table = read_table(data, SourceOptions([*texts, label_column or ""], encoding, sheet, split, texts_alone))
    if not texts and label_column is None and holds_questions(table):
        return question_dataset(table, unlabelled)
    return labelled_dataset(table, texts, label_column, labels, unlabelled)


def _without_labels(dataset: ProbeDataset) -> ProbeDataset:
    examples = [replace(example, truth=None) for example in dataset.examples]
    return ProbeDataset(examples, dataset.input_columns, dataset.task, dataset.label_names)
