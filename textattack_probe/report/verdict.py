"""A check's findings in plain words."""

import math

from textattack_probe.audit.metrics.check_summary import CheckSummary, ThreatScore
from textattack_probe.audit.metrics.comparing import CLEAN, standing
from textattack_probe.audit.storage.records import Plan
from textattack_probe.report.wording import percent
from textattack_probe.utils.counting import counted


def headline(plan: Plan, summary: CheckSummary) -> str:
    """Such as `One typo changes the answer for 6 in 10 texts`."""
    score, noun = summary.threats[plan.headline], plan.kind.example_noun
    subject = plan.threats[plan.headline]["description"]
    if not score.right_before:
        return f"The model gets every {noun} wrong, even without an attack"
    if 2 * score.undecided >= score.right_before or (score.undecided and not score.changed):
        return f"No verdict: {score.undecided} of {counted(score.count, noun)} could not be tested in full"
    if not score.changed and score.coverage and score.coverage.value < 0.5:
        return f"No verdict: most {noun}s could not be attacked"
    if not score.changed:
        return f"{subject} did not change the answer for any of {counted(score.right_before, noun)}"
    verb = "change" if plan.headline.partition(":")[2] not in ("", "1") else "changes"
    return f"{subject} {verb} the answer for {_how_many(score, noun)}"


def _how_many(score: ThreatScore, noun: str) -> str:
    share = score.changed / score.right_before
    if share == 1:
        return f"every {noun}"
    scale = 10 if 0.1 <= share < 0.95 else 100
    if share * scale < 1:
        return f"some {noun}s"
    if score.undecided:
        return f"at least {math.floor(share * scale)} in {scale} {noun}s"
    return f"{min(math.floor(share * scale + 0.5), scale - 1)} in {scale} {noun}s"


def explanation(plan: Plan, summary: CheckSummary) -> str:
    score, noun = summary.threats[plan.headline], plan.kind.example_noun
    if not plan.labelled:
        return (
            f"The data has no labels, so a score is how often the prediction stays the same: {percent(score)} of "
            f"{counted(score.count, noun)}. It does not say whether the prediction is right."
        )
    right = "right or partly right" if plan.kind.partial_credit else "right"
    sentences = [f"That is of the {counted(score.right_before, noun)} that the model first got {right}."]
    sentences = sentences if score.changed and 2 * score.undecided < score.right_before else []
    sentences.append(f"{summary.score} is {percent(summary.clean)} on clean text, and {percent(score)} under attack.")
    if score.abstained and score.wrong:
        sentences.append(
            f"Under attack it declines {percent(score.abstained)}, and answers {percent(score.wrong)} wrongly."
        )
    return " ".join(sentences)


def defense_verdict(plan: Plan, summary: CheckSummary) -> str | None:
    """Whether the defense helped against an attacker who knows it, and what it costs on clean text."""
    effect = (summary.defense or {}).get(plan.headline)
    if not summary.defense or not effect or not effect.change:
        return None
    opening = {"better": "The defense helped", "worse": "The defense did harm"}.get(
        standing(effect.change), "The defense made no clear difference"
    )
    sentence = (
        f"{opening}: under {plan.headline}, the score is {percent(summary.threats[plan.headline])} with it and "
        f"{percent(effect.undefended)} without."
    )
    if clean := summary.defense.get(CLEAN):
        sentence += f" On clean text it is {percent(summary.clean)} with it and {percent(clean.undefended)} without."
    return sentence
