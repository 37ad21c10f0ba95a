"""What the engine and the reports need to know about a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import Any

from textattack_probe.text.causes import Cause
from textattack_probe.text.spans import Columns

Labels = Sequence[str] | None
# A class number, a reader's answer, the numbers of a set of labels, or any JSON object of a task's own.
Output = int | str | list[int] | dict[str, Any]


@dataclass(frozen=True, slots=True)
class Share:
    """One example's part in a figure: `count` of `out_of`. Over a run, both are summed."""

    count: float
    out_of: float = 1.0


class Task(ABC):
    """How to read, grade, group and describe a model's answers. A truth is in the form that a result stores."""

    name: str
    model_task: str  # as `load_victim` takes it
    reader_score: str | None = None  # likewise
    sample_data: str  # The name of a file in the package's folder `samples`, without its ending.
    # The keywords that not every task takes. They are refused for a task that lacks them.
    options: tuple[str, ...] = ()
    model_options: tuple[str, ...] = ()  # Those of them that are part of the model, which a baseline does not give.
    # The classes in the package's `attacks` that the stock command knows, by their names there.
    recipes: Mapping[str, str] = MappingProxyType({})
    goal_functions: Mapping[str, str] = MappingProxyType({})
    audit_preset: tuple[str, ...]
    standard_threats: tuple[str, ...]
    headline_threat: str
    has_defenses = True
    # The defaults of adversarial training.
    training_attack = ""
    training_epochs: float = 1
    training_learning_rate = 2e-5

    # Whether an answer can be partly right. Exact match is then reported too.
    partial_credit: bool
    # Whether an example on which an attack has nothing to try keeps its clean score. Otherwise it is undecided.
    uncovered_keeps_score: bool
    # Whether attacks add text, and do not change what is there.
    adds_text: bool
    # Whether the data has rows with nothing to find. They are not attacked, and give the false alarms.
    has_others = False
    # Whether its victims answer only once they have been given a run's data, so that a name alone opens none.
    needs_its_data = False

    model_noun: str
    how_to_choose = ""  # For a task that `--task` does not name: whom it is for, and the flag that chooses it.
    score_name: str
    score_gloss = ""  # What the score means, for a reader who has no manual.
    failure_verb, failure_object = "change", "the answer for"  # As in "One typo changes the answer for 1 in 10 texts".
    example_noun: str
    group_noun: str
    groups_are_classes: bool
    truth_columns: tuple[str, ...]

    @property
    def package(self) -> str:
        return str(import_module(type(self).__module__).__package__)

    @property
    def sample_file(self) -> Path:
        return next(Path(*import_module(self.package).__path__, "samples").glob(f"{self.sample_data}.*"))

    def score_title(self, settings: Mapping[str, object]) -> str:
        """Return the score's name in a run with these settings."""
        return self.score_name

    def part(self, module: str) -> object:
        """Import one of the package's heavier modules, and return its `DATA`, `VICTIMS` or `ATTACKS`."""
        return getattr(import_module(f"{self.package}.{module}"), module.upper())

    @abstractmethod
    def predict(self, raw_output: Any) -> Output:
        """The answer in one of a victim's outputs."""

    @abstractmethod
    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        """The score and the exact match, from 0 to 1."""

    def is_wrong(self, output: Output, truth: object, original: Columns, perturbed: Columns) -> bool:
        """Whether the answer to `perturbed` is a wrong one."""
        return not self.grade(output, truth)[0]

    def weight(self, truth: object) -> float:
        """Return how many things an example's score is a share of, such as its entities. Means are over those."""
        return 1

    def at_stake(self, truth: object, clean_output: Output) -> object:
        """Return the truth that attacks are graded by, where that depends on what the clean answer got right."""
        return truth

    def nearness(self, output: Output) -> float:
        """Of two answers with the same grade, the one that is nearer to a wrong one is kept."""
        return 0

    def figures(self, output: Output, truth: object) -> Mapping[str, Share]:
        """Return the figures beside the score, by their titles. A run has each on clean text and under each threat."""
        return {}

    def is_other(self, truth: object) -> bool:
        """Whether a row has nothing to find, for a task that `has_others`."""
        return False

    def raises_alarm(self, output: Output) -> bool:
        """Whether this answer to a row with nothing to find is a false alarm."""
        return False

    def is_same_truth(self, first: object, second: object) -> bool:
        """Whether two runs have the same label for a text."""
        return first == second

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

    def replay_truth(self, truth: object, clean_output: Output, original: Columns, perturbed: Columns) -> object:
        """Return as JSON what `replay.py` grades a failure by, or None if no function can be given that failure."""
        return truth

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        """Say how a right answer went wrong. The report groups failures by this, and by the change to their texts."""
        return []
