"""The data set that `load_dataset` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from textattack.datasets import Dataset

from textattack_probe.datasets.columns import ID, named
from textattack_probe.datasets.table import Table, is_blank
from textattack_probe.text.answers import Answers
from textattack_probe.utils.counting import counted


@dataclass(frozen=True, slots=True)
class Example:
    """One row. It unpacks as TextAttack expects: `example[0]` is the texts and `example[1]` the ground truth."""

    id: str
    texts: tuple[str, ...]
    truth: Any  # a class number, `Answers`, or None for an unlabelled example
    title: str = ""

    def __getitem__(self, index: int) -> object:
        return (self.texts, self.truth)[index]


class ProbeDataset(Dataset):
    """A TextAttack `Dataset` that also knows its task and its rows' ids."""

    def __init__(
        self, examples: Sequence[Example], columns: Sequence[str], task: str, label_names: list[str] | None = None
    ) -> None:
        super().__init__(list(examples), input_columns=list(columns), label_names=label_names)
        self.task = task

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'example')} for {self.task}, with the columns {', '.join(self.input_columns)}>"

    @property
    def examples(self) -> list[Example]:
        examples: list[Example] = self._dataset
        return examples

    @property
    def labelled(self) -> bool:
        return all(example.truth is not None for example in self.examples)

    def columns_of(self, example: Example) -> dict[str, str]:
        return dict(zip(self.input_columns, example.texts, strict=True))


def stored_truth(example: Example) -> Any:
    """The ground truth as JSON."""
    if example.truth is None:
        return None
    return example.truth.as_dict() if isinstance(example.truth, Answers) else int(example.truth)


def row_ids(table: Table) -> list[str]:
    """A source's own ids if every row has a different one, and otherwise the rows' numbers from 0."""
    for column in named(table.columns, ID):
        ids = [record.cells.get(column) for record in table.records]
        if len({str(one).strip() for one in ids if not is_blank(one)}) == len(ids):
            return [str(one).strip() for one in ids]
    return [str(number) for number in range(len(table.records))]
