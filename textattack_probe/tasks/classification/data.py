"""Reads a table as classification examples."""

from collections.abc import Sequence
from dataclasses import replace

from textattack_probe.datasets import columns
from textattack_probe.datasets.annotations import flattened
from textattack_probe.datasets.flaws import about_empty_texts, about_spills
from textattack_probe.datasets.rows import Example, Rows, make_examples
from textattack_probe.datasets.table import Record, Table, text_of
from textattack_probe.datasets.task_data import Request, TaskData
from textattack_probe.datasets.truths import LabelOptions, read_truths
from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.text.labels import label_key


class _Data(TaskData):
    def rows(self, table: Table, request: Request) -> Rows:
        options = request.options
        labels, multi_label = options.label_list, bool(options.multi_label)
        if labels is not None and len(set(map(label_key, labels))) < max(len(labels), 1 if multi_label else 2):
            raise ProbeError(f"labels must list two or more different labels, not {options.labels!r}.")
        table, label_columns = flattened(table, request.label_columns, multi_label, bool(request.unlabelled))
        rules = LabelOptions(labels, options.label_threshold, multi_label)
        rows = _labelled_rows(table, request.text_columns, label_columns, rules, request.unlabelled)
        return replace(rows, notices=[*table.notices, *rows.notices])


DATA = _Data()


def _labelled_rows(
    table: Table,
    text_columns: Sequence[str],
    label_columns: Sequence[str],
    options: LabelOptions,
    unlabelled: bool | None,
) -> Rows:
    """With `unlabelled` None, the examples have labels if the table does."""
    texts = [columns.find_column(table, name) for name in text_columns]
    labels = [] if unlabelled else columns.label_columns(table, label_columns, texts, optional=unlabelled is None)
    texts = texts or columns.text_columns(table, labels)
    if len(texts) > 2 or len({*texts, *labels}) < len(texts) + len(labels):
        raise ProbeError(f"{table.source}: name one text column or two, and another one for the label.")
    truths = read_truths(table, labels, options)

    def example(row_id: str, record: Record) -> Example:
        return Example(row_id, tuple(text_of(table, record, column) for column in texts), truths.of(record))

    examples = make_examples(table, example)
    if table.size > 1 and not table.filled_columns.intersection(texts):
        raise ProbeError(f"{table.source}: every text in {texts[0]!r} is empty. Name another with --text-column.")
    # One name for a lone text, so that results do not depend on what a file called it.
    names = ["text"] if len(texts) == 1 else [column.lower() for column in texts]
    notices = [*about_spills(table, [*texts, *labels]), *about_empty_texts(table, texts), *truths.notices]
    return Rows(examples, table.size, names, CLASSIFICATION, bool(labels), truths.names, truths.every, notices)
