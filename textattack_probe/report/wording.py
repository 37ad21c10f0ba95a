"""Figures as text, the same on a page and in the terminal."""

from textattack_probe.audit.intervals import Estimate
from textattack_probe.text.tasks import CLASSIFICATION

NOTHING = "–"


def score_name(task: str) -> str:
    return "Accuracy" if task == CLASSIFICATION else "F1"


def percent(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%}" if estimate else NOTHING


def interval(estimate: Estimate | None) -> str:
    return f"{100 * estimate.low:.0f}–{100 * estimate.high:.0f}" if estimate else ""


def with_interval(estimate: Estimate | None) -> str:
    return f"{percent(estimate)} ({interval(estimate)})" if estimate else NOTHING


def difference(estimate: Estimate | None) -> str:
    """In percentage points."""
    return (
        f"{100 * estimate.value:+.1f} ({100 * estimate.low:+.1f} to {100 * estimate.high:+.1f})"
        if estimate
        else NOTHING
    )


def number(value: float | None, digits: int = 1) -> str:
    return NOTHING if value is None else f"{value:,.{digits}f}"
