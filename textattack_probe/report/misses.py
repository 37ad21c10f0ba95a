"""How many of the examples that held a full search might still break."""

import math

from textattack_probe.metrics.summary import Summary
from textattack_probe.runs.plan import Plan


def misses_in_words(plan: Plan, summary: Summary) -> str:
    """Empty unless an example held without a certificate, under a threat whose search has been put to the test."""
    return " ".join(filter(None, (_under(name, plan, summary) for name in plan.threats)))


def _under(name: str, plan: Plan, summary: Summary) -> str:
    score, misses = summary.threats[name], plan.threats[name].misses
    if not misses or not (unproven := score.held - (score.certified or 0)):
        return ""
    opening = f"The true score under {name} may be lower, since the search does not try everything."
    if misses.share is None or plan.model.defended or plan.model.labels_only:
        return f"{opening} How much it misses on such a model has not been measured. {misses.remedy}"
    expected = math.ceil(sum(score.broken_by.values()) * misses.share / (1 - misses.share))
    return (
        f"{opening} On the short texts of our reference models it missed up to {misses.share:.0%} of those that can be "
        f"broken. At that rate, it has overlooked up to {min(max(expected, 1), unproven)} of the {unproven} that held "
        f"here. Longer texts and other models may hide more. {misses.remedy}"
    )
