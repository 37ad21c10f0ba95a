"""The threats to a classifier. Its recipes are those of `attack_recipes`."""

from collections.abc import Sequence

from textattack.goal_functions import ClassificationGoalFunction, GoalFunction

from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.tasks.names import DETECTION
from textattack_probe.threats.base import Threat
from textattack_probe.threats.disguise import DisguiseThreat
from textattack_probe.threats.noise import NoiseThreat
from textattack_probe.threats.padding import PaddingThreat
from textattack_probe.threats.rephrase import RephraseThreat
from textattack_probe.threats.rewrite import RewriteThreat
from textattack_probe.threats.smuggle import SmuggleThreat
from textattack_probe.threats.task_attacks import TaskAttacks
from textattack_probe.threats.trigger import TriggerThreat
from textattack_probe.threats.typos import TyposThreat
from textattack_probe.threats.words import WordsThreat
from textattack_probe.victims.base import Victim

_THREATS = (NoiseThreat, TyposThreat, WordsThreat, RephraseThreat, DisguiseThreat, RewriteThreat, PaddingThreat)


class _Attacks(TaskAttacks):
    goal_types = (ClassificationGoalFunction,)

    def threats(self, task: str) -> Sequence[type[Threat]]:
        return (*_THREATS, SmuggleThreat, TriggerThreat) if task == DETECTION else (*_THREATS, TriggerThreat)

    def goal(self, victim: Victim, mode: str | None = None) -> GoalFunction:
        return classifier_goal(victim, mode, None)


ATTACKS = _Attacks()
