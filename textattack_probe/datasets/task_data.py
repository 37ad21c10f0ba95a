"""What a task says about its data. Like all reading, it must not wait for PyTorch."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import cast

from textattack_probe.datasets.decoding import TextFile
from textattack_probe.datasets.rows import Rows
from textattack_probe.datasets.sources import SourceOptions, read_table
from textattack_probe.datasets.table import Table
from textattack_probe.options import TableOptions
from textattack_probe.tasks import MODEL_TASKS


@dataclass(frozen=True, slots=True)
class Request:
    """How the user asked for the data to be read."""

    options: TableOptions  # Those of `check` and `load_dataset` are `TaskOptions` too.
    text_columns: list[str]
    label_columns: list[str]
    unlabelled: bool | None  # Whether to leave the labels out. If it is None, they may be missing.


class TaskData(ABC):
    """The `DATA` of a task's `data.py`."""

    def read_text(self, text: TextFile) -> Table | None:
        """Read a text file that is in a format of the task's own, and return None for any other."""
        return None

    def read_table(self, data: object, source: SourceOptions, request: Request) -> Table:
        """Find the rows, where the user has named the task."""
        return read_table(data, source)

    def holds(self, table: Table, request: Request) -> bool:
        """Whether a table is plainly this task's. One that no task holds is a classifier's."""
        return False

    @abstractmethod
    def rows(self, table: Table, request: Request) -> Rows:
        """Make the examples, and refuse a bad row with its place."""


def data_of(task: str) -> TaskData:
    return cast(TaskData, MODEL_TASKS[task].part("data"))
