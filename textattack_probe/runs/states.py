"""Broken, held or undecided: the one definition, for every figure and every command."""

from dataclasses import replace

from textattack_probe.language.scripts import separates_words
from textattack_probe.runs.records import Plan, Reason, Result, State
from textattack_probe.text.labels import abstain_class, match_label


def gap_of(result: Result, plan: Plan) -> Reason | None:
    """Why the score may be lower than any that the search saw."""
    if result.gap or plan.threats:
        return Reason(result.gap) if result.gap else None
    if result.limit or result.error:
        return Reason(result.limit or Reason.ERROR)
    if result.status == "succeeded" or is_certified(result, plan):
        return None
    # Our attacks edit words, and a whole Chinese sentence passes for one.
    if not all(map(separates_words, result.original.values())):
        return Reason.UNTRIED
    return None if result.covered or plan.kind.uncovered_keeps_score else Reason.UNTRIED


def score_range(result: Result, plan: Plan) -> tuple[float, float]:
    """The lowest and the highest score that the example can have. They differ only if it is undecided."""
    return 0.0 if gap_of(result, plan) else result.worst_score, result.worst_score


def state_of(result: Result, plan: Plan) -> State:
    low, high = score_range(result, plan)
    if low < high:
        return State.UNDECIDED
    return State.BROKEN if high == 0 or result.status == "succeeded" else State.HELD


def with_state(result: Result, plan: Plan) -> Result:
    return replace(result, state=state_of(result, plan))


def status_of(result: Result, plan: Plan) -> str:
    """Release 0.1.0 stored any wrong class as a success of a targeted attack."""
    target = plan.attacks.get(result.attack, {}).get("target_class")
    if result.status != "succeeded" or target is None or plan.version != "0.1.0":
        return result.status
    wanted = target if isinstance(target, int) else match_label(target, plan.labels or [])
    return "succeeded" if result.output == wanted else "failed"


def is_certified(result: Result, plan: Plan) -> bool:
    """Release 0.1.0 also stored a certificate where some candidates were answered wrongly, or declined."""
    targeted = plan.attacks.get(result.attack, {}).get("target_class") is not None
    unproven = plan.version == "0.1.0" and (targeted or abstain_class(plan.labels) is not None)
    return bool(result.certified) and not plan.randomised and not unproven
