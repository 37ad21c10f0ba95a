"""Reads a source of data as examples."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from textattack_probe.datasets.memory import is_instance
from textattack_probe.datasets.rows import Rows
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.task_data import Request, data_of
from textattack_probe.errors import ProbeError
from textattack_probe.options import CheckOptions, DataOptions, DatasetOptions, TableOptions, TaskOptions
from textattack_probe.tasks import MODEL_TASKS
from textattack_probe.utils.declarations import takes_keywords_of
from textattack_probe.utils.notices import notice
from textattack_probe.utils.validation import as_list

if TYPE_CHECKING:
    from textattack_probe.datasets.examples import ProbeDataset


@takes_keywords_of(DatasetOptions)
def load_dataset(options: DatasetOptions) -> "ProbeDataset":
    """Read the examples of any task, such as labelled texts. docs/data.md has the formats and limits.

    Without `labels`, our attacks match the data's labels to a model's classes by name.

    Example:
        reviews = load_dataset("reviews.csv", labels=["negative", "positive"])
    """
    rows = _read(options.path_or_name, options, as_list(options.text_columns), unlabelled=False)
    from textattack_probe.datasets.examples import ProbeDataset  # Only now, so that a bad file is refused at once.

    return ProbeDataset(rows.examples, rows.input_columns, rows.task, rows.label_names, rows.beside)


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
    request = Request(options, texts, as_list(options.label_column), unlabelled)
    if unlabelled and request.label_columns:
        raise ProbeError("Give --unlabelled or --label-column, not both.")
    task = options.named_task if isinstance(options, TaskOptions) else None
    readers = [data_of(name) for name in MODEL_TASKS if task in (None, name)]
    source = SourceOptions(
        wanted=[*texts, *request.label_columns],
        encoding=options.encoding,
        sheet=options.sheet,
        split=options.split,
        header=options.header,
        texts_alone=unlabelled is not False and not request.label_columns,
        formats=[reader.read_text for reader in readers],
    )
    table = readers[0].read_table(data, source, request) if task else read_table(data, source)
    rows = next((one for one in readers if one.holds(table, request)), readers[0]).rows(table, request)
    rows = replace(rows, notices=list(dict.fromkeys([*table.notices, *rows.notices])))
    for text in rows.notices:
        notice(text)
    return replace(rows, name=os.fspath(data) if isinstance(data, str | os.PathLike) else None)
