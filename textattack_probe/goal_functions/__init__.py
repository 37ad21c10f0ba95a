"""What counts as fooling a model."""

from textattack_probe.goal_functions.misclassification import Misclassification

__all__ = ["Misclassification"]
