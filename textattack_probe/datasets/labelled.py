"""A table as classification examples."""

import re
from collections.abc import Sequence

from textattack_probe.datasets import columns
from textattack_probe.datasets.examples import Example, ProbeDataset, row_ids
from textattack_probe.datasets.table import Record, Table, is_blank, text_of
from textattack_probe.errors import ProbeError
from textattack_probe.labels import NamedLabel, is_number, label_key, match_labels
from textattack_probe.task_names import CLASSIFICATION


def labelled_dataset(
    table: Table,
    text_columns: Sequence[str],
    label_column: str | None,
    labels: Sequence[str] | None,
    unlabelled: bool | None,
) -> ProbeDataset:
    """With `unlabelled` None, the examples have labels if the table does."""
    texts = [columns.find_column(table, name) for name in text_columns]
    label = None if unlabelled else columns.label_column(table, label_column, texts, optional=unlabelled is None)
    texts = texts or columns.text_columns(table, label)
    if len(texts) > 2 or len({*texts, label}) <= len(texts):
        raise ProbeError(f"{table.source}: name one text column or two, and another one for the label.")
    truths, names = _truths(table, label, labels)
    examples = [
        Example(row_id, tuple(text_of(table, record, column) for column in texts), truth)
        for row_id, record, truth in zip(row_ids(table), table.records, truths, strict=True)
    ]
    if len(examples) > 1 and not any(text.strip() for example in examples for text in example.texts):
        raise ProbeError(f"{table.source}: every text in {texts[0]!r} is empty. Name another with --text-column.")
    # One name for a lone text, so that results do not depend on what a file called it.
    return ProbeDataset(examples, ["text"] if len(texts) == 1 else [t.lower() for t in texts], CLASSIFICATION, names)


def _truths(
    table: Table, column: str | None, labels: Sequence[str] | None
) -> tuple[Sequence[int | None], list[str] | None]:
    if column is None:
        return [None] * len(table.records), None if labels is None else list(labels)
    values = [_label_of(table, record, column) for record in table.records]
    try:
        return _classes(values, labels, table.class_names.get(column))
    except ProbeError as error:
        raise ProbeError(f"{table.source}: {error}") from None


def _label_of(table: Table, record: Record, column: str) -> str:
    value, where = record.cells.get(column), f"{table.source}, {record.place}"
    if is_blank(value):
        raise ProbeError(f"{where}: the label in {column!r} is empty. Fill it in or remove the row.")
    if isinstance(value, list | dict):
        raise ProbeError(f"{where}: {column!r} holds several values, and an example needs one label.")
    if column in table.class_names and value not in range(len(table.class_names[column])):
        raise ProbeError(f"{where}: the label is {value}, so this split's labels are hidden. Choose another split.")
    if re.fullmatch(r"[+-]?\d*[.,]\d*[1-9]\d*", str(value).strip()):
        raise ProbeError(f"{where}: the label {value} is a score, and an example needs a class.")
    return str(value).strip()


def _classes(
    values: list[str], labels: Sequence[str] | None, stored_names: list[str] | None
) -> tuple[list[int], list[str] | None]:
    """Each row's class, and the classes' names if there are any."""
    if stored_names:
        values = [stored_names[int(label_key(value))] for value in values]
    if labels is not None:
        return match_labels(values, labels), list(labels)
    keys = values if stored_names else [label_key(value) for value in values]
    names = stored_names or sorted(set(keys), key=lambda key: (int(key) if is_number(key) else 0, key))
    numbers = not stored_names and all(is_number(name) and int(name) >= 0 for name in names)
    classes = {
        name: NamedLabel(int(name) if numbers else rank, name, names, numbered=numbers or bool(stored_names))
        for rank, name in enumerate(names)
    }
    return [classes[key] for key in keys], None if numbers else names
