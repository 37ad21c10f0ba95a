"""What a task says about its models: how they are opened, matched to the data, and doubted."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.options import CheckOptions, LoadOptions
from textattack_probe.runs.identity import Facts
from textattack_probe.runs.plan import Plan
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.base import Output
from textattack_probe.victims.base import Victim

# Some examples, each with the model's answer to its clean text.
CleanAnswers = Sequence[tuple[Example, Output]]


@dataclass(frozen=True, slots=True)
class Matched:
    """A victim and its data in each other's terms. The rows name the task that the run has."""

    victim: Victim
    dataset: Rows
    settings: Facts = field(default_factory=dict)  # What else decides the scores, as in `{"--top-k": 5}`.


class TaskVictims(ABC):
    """The `VICTIMS` of a task's `victims.py`. Its methods are called in this order."""

    head: str | None = None  # How the class of a Transformers checkpoint for this task ends, as `ForQuestionAnswering`.
    head_noun = "model"
    takes_bare_texts = False  # Whether `match` takes texts without labels, which are read as a classifier's.

    def open_own(self, options: LoadOptions) -> Victim | None:
        """Open a model in a way of the task's own, where the task is known. None leaves it to `loading.KINDS`."""
        return None

    def could_open(self, name: str) -> bool:
        """Whether a name that is no other task's checkpoint is one for `open_own`, so that the error can say so."""
        return False

    def recognises(self, model: object) -> bool:
        """Whether what `loading.KINDS` gave is plainly for this task. What no task recognises is a classifier."""
        return False

    @abstractmethod
    def as_victim(self, model: object, options: LoadOptions) -> Victim:
        """Make a victim of what `loading.KINDS` gave: a pair, an `Endpoint`, or a user's object."""

    def attach(self, victim: Victim, rows: Rows, options: CheckOptions) -> Victim:
        """Give the victim what it needs to answer at all. What it writes into `options.out` is kept with the run."""
        return victim

    @abstractmethod
    def match(self, victim: Victim, rows: Rows, options: CheckOptions) -> Matched:
        """Match the two, once the victim has settled how it answers."""

    def as_planned(self, victim: Victim, plan: Plan, classes: Sequence[str] | None) -> Victim:
        """Do what `attach` and `match` did to a run's victim, for another copy of it, such as a worker's."""
        return victim

    def doubt(self, victim: Victim, rows: Rows, answers: CleanAnswers, level: float) -> str | None:
        """Say why these answers make attacking the model meaningless. `level` is the accepted chance of erring."""
        return None

    def notices(self, victim: Victim, answers: CleanAnswers) -> list[str]:
        """Say what the first few answers show about the score."""
        return []


def victims_of(task: str) -> TaskVictims:
    return cast(TaskVictims, TASKS[task].part("victims"))
