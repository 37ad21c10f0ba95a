"""The data set that `load_dataset` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from textattack.datasets import Dataset

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.utils.counting import counted


class _Columns(list[str]):
    """TextAttack's `Trainer` adds a tuple to a data set's columns."""

    def __add__(self, more: Iterable[str]) -> list[str]:  # type: ignore[override]
        return [*self, *more]


class ProbeDataset(Dataset):
    """A TextAttack `Dataset` that also knows its task and its rows' ids."""

    def __init__(
        self,
        examples: Iterable[Example],
        columns: Sequence[str],
        task: str,
        label_names: list[str] | None = None,
        beside: object = None,
    ) -> None:
        super().__init__(list(examples), input_columns=_Columns(columns), label_names=label_names)
        self.task, self.beside = task, beside

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'example')} for {self.task}, with the columns {', '.join(self.input_columns)}>"

    @property
    def examples(self) -> list[Example]:
        examples: list[Example] = self._dataset
        return examples

    def as_rows(self, unlabelled: bool) -> Rows:
        examples = [replace(example, truth=None) for example in self.examples] if unlabelled else self.examples
        labelled = all(example.truth is not None for example in examples)
        truths = list(dict.fromkeys(one.truth for one in examples)) if labelled and self.task == CLASSIFICATION else []
        return Rows(
            examples,
            len(self),
            list(self.input_columns),
            self.task,
            labelled,
            self.label_names,
            truths,
            beside=self.beside,
        )
