"""What the engine and the reports need to know about a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from textattack_probe.text.causes import Cause
from textattack_probe.text.spans import Columns

Labels = Sequence[str] | None
# A class number, a reader's answer, or the numbers of a set of labels.
Output = int | str | list[int]


class Task(ABC):
    """How to read, grade, group and describe a model's answers. A truth is in the form that a result stores."""

    name: str
    model_task: str  # as `load_victim` takes it
    reader_score: str | None = None  # likewise
    sample_data: str
    audit_preset: tuple[str, ...]
    standard_threats: tuple[str, ...]
    headline_threat: str
    # The defaults of adversarial training.
    training_attack: str
    training_epochs: float
    training_learning_rate: float

    # Whether an answer can be partly right. Exact match is then reported too.
    partial_credit: bool
    # Whether an example on which an attack has nothing to try keeps its clean score. Otherwise it is undecided.
    uncovered_keeps_score: bool
    # Whether attacks add text, and do not change what is there.
    adds_text: bool

    score_name: str
    example_noun: str
    group_noun: str
    groups_are_classes: bool
    breaking_words_title: str
    truth_columns: tuple[str, ...]

    @abstractmethod
    def predict(self, raw_output: Any) -> Output:
        """The answer in one of a victim's outputs."""

    @abstractmethod
    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        """The score and the exact match, from 0 to 1."""

    def is_wrong(self, output: Output, truth: object, original: Columns, perturbed: Columns) -> bool:
        """Whether the answer to `perturbed` is a wrong one."""
        return not self.grade(output, truth)[0]

    @abstractmethod
    def truth_from(self, output: Output) -> Any:
        """A model's own answer as the truth, for an example that has none."""

    @abstractmethod
    def group(self, columns: Columns, truth: Any, labels: Labels) -> str:
        """The class, or the kind of question."""

    @abstractmethod
    def typed_columns(self, columns: Columns) -> list[str]:
        """The columns that a model's users type, and so make slips in."""

    @abstractmethod
    def describe(self, output: Output | None, labels: Labels) -> str: ...

    @abstractmethod
    def describe_truth(self, truth: Any, labels: Labels) -> str: ...

    @abstractmethod
    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        """The `truth_columns` of an exported row."""

    @abstractmethod
    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        """What to count among the causes of a success."""

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        """Say how a right answer went wrong. The report groups failures by this, and by the change to their texts."""
        return []
