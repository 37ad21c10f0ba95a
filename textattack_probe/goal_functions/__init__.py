"""What counts as fooling a model.

Example:
    goal = Misclassification(load_victim("my-model"), target_class="negative")
    print(ProbeAttack(goal, [], Typos(), AttentionRankedSearch()).attack("A warm, funny film.", 1))
"""

from textattack_probe.goal_functions.abstention import Abstention
from textattack_probe.goal_functions.label_change import LabelChange
from textattack_probe.goal_functions.lower_f1 import LowerF1
from textattack_probe.goal_functions.misclassification import Misclassification
from textattack_probe.tasks.components import class_names, component

__all__ = ["Abstention", "LabelChange", "LowerF1", "Misclassification"]
__all__ += class_names("goal_functions").values()


def __getattr__(name: str) -> type:
    return component("goal_functions", name)
