"""Figures as text, the same on a page and in the terminal."""

from textattack_probe.metrics.defended import DefenseFigures
from textattack_probe.metrics.intervals import Estimate, Score
from textattack_probe.runs.plan import Plan
from textattack_probe.utils.counting import counted

NOTHING = "–"


def threat_in_words(plan: Plan, name: str) -> str:
    """Return a threat's description as it stands inside a sentence: `one typo`."""
    description = plan.threats[name].description
    return description[:1].lower() + description[1:]


def percent(estimate: Estimate | None) -> str:
    """A score with undecided examples is always shown as its range."""
    if isinstance(estimate, Score) and estimate.undecided:
        return f"{estimate.value:.1%} to {estimate.upper:.1%}"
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


def setting(name: str) -> str:
    return f"defended, {name}" if name in ("replayed", "adaptive") else name


def findings(defense: DefenseFigures) -> list[str]:
    """A replayed figure always has the adaptive one in its sentence."""
    sentences = []
    for spec, replay in defense.replays.items():
        if replay.restored:
            restored = f"F1 is {with_interval(replay.restored)}"
            if replay.caught:
                restored = (
                    f"it restores {with_interval(replay.restored)} and abstains on {with_interval(replay.caught)}"
                )
            sentences.append(
                f"{spec}: on the {counted(replay.restored.count, 'text')} that broke the undefended model, "
                f"{restored}. Run against the defense, the attack succeeds on {with_interval(replay.adaptive_success)}."
            )
    if (before := defense.undefended_seconds) and (after := defense.defended_seconds):
        sentences.append(
            f"Latency for one clean text, once warm: {1000 * after:.1f} ms against {1000 * before:.1f} ms "
            f"({after / before - 1:+.0%})."
        )
    return sentences


def number(value: float | None, digits: int = 1) -> str:
    return NOTHING if value is None else f"{value:,.{digits}f}"
