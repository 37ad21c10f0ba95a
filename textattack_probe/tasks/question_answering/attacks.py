"""The threats to a reader. Its recipes are those of `attack_recipes`."""

from collections.abc import Sequence

from textattack.goal_functions import GoalFunction

from textattack_probe.attack_recipes.base import Rule
from textattack_probe.constraints import ProtectedColumns
from textattack_probe.goal_functions import LowerF1
from textattack_probe.threats.base import Threat
from textattack_probe.threats.distractor import DistractorThreat
from textattack_probe.threats.noise import NoiseThreat
from textattack_probe.threats.rephrase import RephraseThreat
from textattack_probe.threats.task_attacks import TaskAttacks
from textattack_probe.threats.typos import TyposThreat
from textattack_probe.threats.word_salad import WordSaladThreat
from textattack_probe.victims.base import Victim


class _Attacks(TaskAttacks):
    goal_types = (LowerF1,)

    def threats(self, task: str) -> Sequence[type[Threat]]:
        return NoiseThreat, TyposThreat, RephraseThreat, DistractorThreat, WordSaladThreat

    def goal(self, victim: Victim, mode: str | None = None) -> GoalFunction:
        return LowerF1(victim)

    def untyped_columns(self, victim: Victim) -> list[Rule]:
        return [ProtectedColumns("context")]


ATTACKS = _Attacks()
