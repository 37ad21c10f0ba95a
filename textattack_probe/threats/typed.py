"""An attack on what a model's users type: a classifier's texts, or a reader's question."""

from textattack.search_methods import SearchMethod
from textattack.transformations import Transformation

from textattack_probe.attack_recipes.base import ProbeAttack, Rule
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.constraints import ProtectedColumns
from textattack_probe.goal_functions import LowerF1
from textattack_probe.victims.base import Victim
from textattack_probe.victims.reader import Reader


def typed_attack(
    victim: Victim, rules: list[Rule], transformation: Transformation, search: SearchMethod, goal: str | None = None
) -> ProbeAttack:
    if isinstance(victim, Reader):
        return ProbeAttack(LowerF1(victim), [ProtectedColumns("context"), *rules], transformation, search)
    return ProbeAttack(classifier_goal(victim, goal, None), rules, transformation, search)
