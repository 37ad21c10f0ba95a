"""What a kind of defense is made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import Wrapper
from textattack_probe.defenses.training.retraining import Attacked
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_ROWS_TRIED = 200
_SUSPICIOUSLY_RIGHT = 0.95


@dataclass(frozen=True, slots=True)
class Options:
    """The options that only some kinds take. A folder's request stores them under these names."""

    context: bool
    siamese: bool
    encoder: str | None
    max_abstention: float
    calibrate_on: Any
    language: str
    extra_false_alarms: float
    abstain: bool
    fine_tune: bool
    masked_lm: str | None
    distractors: int | None


@dataclass(frozen=True, slots=True)
class Materials:
    """What a defense is built from."""

    examples: Sequence[Example]
    sample: Sequence[Example]  # `-n` of them
    attacked: Sequence[Attacked]  # if the kind has an attack
    held: Sequence[Example]  # if the kind calibrates or detects
    schedule: Schedule
    warn: Callable[[str], None]


class DefenseKind(ABC):
    """How to build a defense, and how to save and load the wrapper that it adds."""

    name: str
    flags: tuple[str, ...]  # of those that only some kinds take
    wrapper: type[Wrapper] | None = None
    max_abstention = 0.05
    detects = False  # whether it is built for one class, from the rows of the others
    format_version = 1  # the first that has its wrapper
    learns_from_failed_attacks = False

    def retrains(self, options: Options) -> bool:
        return False

    def calibrates(self, options: Options) -> bool:
        """Whether it needs clean rows that it is not built from."""
        return False

    def attack(self, task: Task) -> str | None:
        """The recipe that finds its training texts by default."""
        return None

    def suits(self, victim: Victim) -> bool:
        """Whether a report may advise it."""
        return True

    @abstractmethod
    def check(self, victim: Victim, options: Options) -> None:
        """Refuse what can be refused, before any work is done."""

    @abstractmethod
    def build(self, victim: Victim, options: Options, materials: Materials) -> Victim: ...

    def save(self, layer: Wrapper, files: Path) -> dict[str, Any]:
        """The wrapper's entry in the manifest. What JSON cannot hold goes into the folder `files`."""
        return layer.settings()

    def load(self, inner: Victim, entry: dict[str, Any], files: Path) -> Wrapper:
        raise NotImplementedError(f"{self.name} adds no wrapper.")


def warn_if_seen(victim: Classifier, options: Options, materials: Materials) -> None:
    """A model is surer of the rows that it was trained on, so a threshold that is set on them is too eager."""
    tried = materials.held[:_ROWS_TRIED] if options.calibrate_on is None else []
    right = sum(int(victim([row.model_input])[0].argmax()) == row.truth for row in tried)
    if right > _SUSPICIOUSLY_RIGHT * len(tried):
        materials.warn(
            f"The model is right on {right} of {len(tried)} held-apart rows, so it may have been trained on them. "
            "It may then decline more new texts than --max-abstention. Give unseen rows with --calibrate-on."
        )
