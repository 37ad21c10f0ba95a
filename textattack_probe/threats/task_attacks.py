"""What a task says about attacking its models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import cast

from textattack.goal_functions import GoalFunction
from textattack.search_methods import SearchMethod
from textattack.transformations import Transformation

from textattack_probe.attack_recipes.base import ProbeAttack, Rule
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.threats.base import Threat
from textattack_probe.victims.base import Victim


class TaskAttacks(ABC):
    """The `ATTACKS` of a task's `attacks.py`, which also has the classes of its `recipes` and `goal_functions`."""

    goal_types: tuple[type[GoalFunction], ...]  # The goals of the recipes that `audit` takes.

    @abstractmethod
    def threats(self, task: str) -> Sequence[type[Threat]]:
        """Return the threats for one of the package's tasks: shared ones, variants of them, and its own."""

    @abstractmethod
    def goal(self, victim: Victim, mode: str | None = None) -> GoalFunction:
        """Return the goal of a wrong answer. `mode` is for a classifier that can abstain."""

    def untyped_columns(self, victim: Victim) -> list[Rule]:
        """Return the constraints that keep an attack to what the model's users type."""
        return []


def attacks_of(task: str) -> TaskAttacks:
    return cast(TaskAttacks, TASKS[task].part("attacks"))


def attacks_on(victim: Victim) -> TaskAttacks:
    return attacks_of(victim.model_task or CLASSIFICATION)


def typed_attack(
    victim: Victim, rules: list[Rule], transformation: Transformation, search: SearchMethod, goal: str | None = None
) -> ProbeAttack:
    """Return an attack on what a model's users type, such as a classifier's texts or a reader's question."""
    attacks = attacks_on(victim)
    return ProbeAttack(attacks.goal(victim, goal), [*attacks.untyped_columns(victim), *rules], transformation, search)
