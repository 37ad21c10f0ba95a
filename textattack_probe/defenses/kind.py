"""What a kind of defense is made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.base import Wrapper
from textattack_probe.defenses.training.retraining import Attacked
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.errors import ProbeError
from textattack_probe.options import DefendOptions, DefenseOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.tasks import Task
from textattack_probe.utils.declarations import flag_of
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_MAX_ABSTENTION = 0.05
_ROWS_TRIED = 200
_SUSPICIOUSLY_RIGHT = 0.95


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
    gloss = ""  # What its wrapper does, for the report.
    options: tuple[str, ...] = ()  # Its own, which `DefenseOptions` declares.
    exclusive: tuple[str, ...] = ()  # Those of them of which only one may be given.
    wrapper: type[Wrapper] | None = None
    defaults: ClassVar[dict[str, float]] = {}  # For the options that are not given.
    learns_from_failed_attacks = False

    def settled(self, options: DefendOptions) -> DefendOptions:
        """Refuse the options of other kinds, and fill in this one's defaults."""
        for name in options.given(DefenseOptions):
            if name not in self.options:
                raise ProbeError(
                    f"{flag_of(name)} is not an option of {self.name}. To stack defenses, defend a defended folder."
                )
        if len(clashing := [flag_of(name) for name in self.exclusive if name in options.given()]) > 1:
            raise ProbeError(f"Give {clashing[0]} or {clashing[1]}, not both.")
        values: Fields = {"max_abstention": _MAX_ABSTENTION, **self.defaults, **options.given()}
        return replace(options, **values)

    def detects(self, options: DefendOptions) -> bool:
        """Whether it is built for one class, from the rows of the others."""
        return options.detect is not None

    def retrains(self, options: DefendOptions) -> bool:
        return False

    def calibrates(self, options: DefendOptions) -> bool:
        """Whether it needs clean rows that it is not built from."""
        return False

    def default_attacks(self, task: Task, options: DefendOptions) -> list[str]:
        """Return the recipes that find its training texts."""
        return []

    def suits(self, victim: Victim) -> bool:
        """Whether `defend auto` may try it."""
        return isinstance(victim, Classifier)

    @abstractmethod
    def check(self, victim: Victim, options: DefendOptions) -> None:
        """Refuse what can be refused, before any work is done."""

    @abstractmethod
    def build(self, victim: Victim, options: DefendOptions, materials: Materials) -> Victim: ...

    def save(self, layer: Wrapper, files: Path) -> Fields:
        """The wrapper's entry in the manifest. What JSON cannot hold goes into the folder `files`."""
        return layer.settings()

    def load(self, inner: Victim, entry: Fields, files: Path) -> Wrapper:
        raise NotImplementedError(f"{self.name} adds no wrapper.")


def warn_if_seen(victim: Classifier, options: DefendOptions, materials: Materials) -> None:
    """A model is surer of the rows that it was trained on, so a threshold that is set on them is too eager."""
    tried = materials.held[:_ROWS_TRIED] if options.calibrate_on is None else []
    right = sum(int(victim([row.model_input])[0].argmax()) == row.truth for row in tried)
    if right > _SUSPICIOUSLY_RIGHT * len(tried):
        materials.warn(
            f"The model is right on {right} of {len(tried)} held-apart rows, so it may have been trained on them. "
            "It may then decline more new texts than --max-abstention. Give unseen rows with --calibrate-on."
        )
