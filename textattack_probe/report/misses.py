"""How many of the examples that held against one typo a full search would still break."""

from textattack_probe.metrics.summary import Summary
from textattack_probe.options import QUICK, STANDARD
from textattack_probe.runs.plan import Plan

_THREAT, _VERSION = "typos:1", 2
# The highest share of the breakable rows that was missed, in docs/benchmarks.md#the-search-against-every-typo.
_MISSED_WITH_GRADIENTS = {STANDARD: 0.05, QUICK: 0.11}
_MISSED_WITH_SCORES = {STANDARD: 0.03, QUICK: 0.05}
_REMEDY = "--effort thorough tries every typo."


def misses_in_words(plan: Plan, summary: Summary) -> str:
    """Empty unless an example held against one typo without a certificate."""
    score = summary.threats.get(_THREAT)
    if not score or not (unproven := score.held - (score.certified or 0)):
        return ""
    missed = (_MISSED_WITH_GRADIENTS if plan.model.white_box else _MISSED_WITH_SCORES).get(
        plan.threats[_THREAT].settings["effort"]
    )
    if missed is None:
        return ""
    if plan.model.defended or plan.model.labels_only or score.version != _VERSION:
        return f"How many typos this search misses on such a model has not been measured. {_REMEDY}"
    expected = min(sum(score.broken_by.values()) * missed / (1 - missed), unproven)
    return (
        f"On the short texts of our reference models, this search missed up to {missed:.0%} of those that one typo can "
        f"break. At that rate, {expected:.1f} of the {unproven} that held under {_THREAT} would fall too. Longer texts "
        f"and other models may hide more. {_REMEDY}"
    )
