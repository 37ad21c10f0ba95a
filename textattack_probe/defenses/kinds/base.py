"""What a kind of defense is made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.retraining import Attacked
from textattack_probe.defenses.training import Schedule
from textattack_probe.tasks import Task
from textattack_probe.victims.base import Victim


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


@dataclass(frozen=True, slots=True)
class Materials:
    """What a defense is built from."""

    examples: Sequence[Example]
    attacked: Sequence[Attacked]  # if the kind has an attack
    held: Sequence[Example]  # if the kind calibrates or detects
    schedule: Schedule
    warn: Callable[[str], None]


class DefenseKind(ABC):
    """How to build a defense, and how to save and load the wrapper that it adds."""

    name: str
    flags: tuple[str, ...]  # of those that only some kinds take
    wrapper: type[Defense] | None = None
    retrains = False
    calibrates = False
    detects = False  # whether it is built for one class, from the rows of the others
    format_version = 1  # the first that has its wrapper
    learns_from_failed_attacks = False

    def attack(self, task: Task) -> str | None:
        """The recipe that finds its training texts by default."""
        return None

    def suits(self, victim: Victim, language: str) -> bool:
        """Whether a report may advise it."""
        return True

    @abstractmethod
    def check(self, victim: Victim, options: Options) -> None:
        """Refuse what can be refused, before any work is done."""

    @abstractmethod
    def build(self, victim: Victim, options: Options, materials: Materials) -> Victim: ...

    def save(self, layer: Defense, files: Path) -> dict[str, Any]:
        """The wrapper's entry in the manifest. What JSON cannot hold goes into the folder `files`."""
        return layer.settings()

    def load(self, inner: Victim, entry: dict[str, Any], files: Path) -> Defense:
        raise NotImplementedError(f"{self.name} adds no wrapper.")
