"""A check's findings in plain words."""

import math

from textattack_probe.language.profiles import get_language
from textattack_probe.metrics.comparison import standing
from textattack_probe.metrics.summary import Summary, ThreatScore
from textattack_probe.report.wording import difference, percent
from textattack_probe.runs.plan import CLEAN, Plan
from textattack_probe.runs.records import Window
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.utils.counting import counted

DID_HARM = "did harm"


def _lead(plan: Plan) -> str:
    return next(iter(plan.threats)) if plan.is_audit else plan.headline


def headline(plan: Plan, summary: Summary) -> str:
    """Such as `One typo changes the answer for 6 in 10 texts`."""
    score, noun = summary.threats[_lead(plan)], plan.task_rules.example_noun
    subject = plan.threats[_lead(plan)].description
    if not score.right_before:
        if plan.decision.detect:
            return f"The detector misses every {noun}, even without an attack"
        return f"The model gets every {noun} wrong, even without an attack"
    if 2 * score.undecided >= score.right_before or (score.undecided and not score.changed):
        return f"No verdict: {score.undecided} of {counted(score.count, noun)} could not be tested in full"
    if not score.changed and score.coverage and score.coverage.value < 0.5:
        return f"No verdict: most {noun}s could not be attacked"
    ending = "s" if _lead(plan).partition(":")[2] in ("", "1") else ""
    if plan.decision.detect and not score.changed:
        return f"{subject} got none of {counted(score.right_before, noun)} past the detector"
    if plan.decision.detect:
        return f"{subject} get{ending} {_how_many(score, noun)} past the detector"
    if not score.changed:
        return f"{subject} did not change the answer for any of {counted(score.right_before, noun)}"
    return f"{subject} change{ending} the answer for {_how_many(score, noun)}"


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


def explanation(plan: Plan, summary: Summary) -> str:
    score, noun = summary.threats[_lead(plan)], plan.task_rules.example_noun
    if not plan.data.labelled:
        return (
            f"The data has no labels, so a score is how often the prediction stays the same: {percent(score)} of "
            f"{counted(score.count, noun)}. It does not say whether the prediction is right."
        )
    right = "right or partly right" if plan.task_rules.partial_credit else "right"
    sentences = [f"That is of the {counted(score.right_before, noun)} that the model first got {right}."]
    sentences = sentences if score.changed and 2 * score.undecided < score.right_before else []
    sentences.append(f"{summary.score} is {percent(summary.clean)} on clean text, and {percent(score)} under attack.")
    if score.abstained and score.wrong:
        sentences.append(
            f"Under attack it declines {percent(score.abstained)}, and answers {percent(score.wrong)} wrongly."
        )
    elif score.abstained and score.abstained.value:
        sentences.append(f"Under attack it declines {percent(score.abstained)}.")
    if alarms := summary.false_alarms:
        sentences.append(f"It flags {percent(alarms)} of {counted(alarms.count, f'other {noun}')} by mistake.")
    return " ".join(sentences)


def setup(plan: Plan) -> str:
    """How the model's scores were turned into answers, where there is a choice."""
    if plan.decision.no_answer is not None:
        how = (
            ""
            if "no_answer" in plan.options
            else f" That was guessed: {'--must-answer' if plan.decision.no_answer else '--no-answer'} changes it."
        )
        return f"The reader {'may give no answer' if plan.decision.no_answer else 'must give an answer'}.{how}"
    if plan.task_rules.reader_score == CONTAINS:
        return "A reply is right if it contains a gold answer."
    limits = [f"{name} from {value:g}" for name, value in plan.decision.thresholds.items()]
    if plan.decision.detect:
        least = plan.decision.thresholds.get(plan.decision.detect, 0.5 if plan.decision.multi_label else None)
        return f"A text is flagged if {plan.decision.detect} " + (
            f"scores {least:g} or more." if least else "is the model's answer."
        )
    if plan.decision.multi_label and len(limits) < len(plan.labels or ()):
        limits.append(f"{'every other' if limits else 'every'} label from 0.5")
    return f"The model gives {', '.join(limits)}." if limits else ""


def defense_finding(plan: Plan, summary: Summary) -> str | None:
    """A defense that abstains can lose right answers and still prevent wrong ones."""
    if not (effect := (summary.defense or {}).get(_lead(plan))) or not effect.change:
        return None
    right = standing(effect.change)
    if effect.wrong_change and effect.wrong_change.high < 0:
        return "traded answers for abstentions" if right == "worse" else "helped"
    return {"better": "helped", "worse": DID_HARM}.get(right, "made no clear difference")


def defense_verdict(plan: Plan, summary: Summary) -> str | None:
    """Whether the defense helped against an attacker who knows it, and what it costs on clean text."""
    if not summary.defense or not (finding := defense_finding(plan, summary)):
        return None
    effect, opening = summary.defense[_lead(plan)], f"The defense {finding}"
    sentence = (
        f"{opening}: under {_lead(plan)}, the score is {percent(summary.threats[_lead(plan)])} with it and "
        f"{percent(effect.undefended)} without."
    )
    if change := effect.wrong_change:
        sentence += f" Wrong answers change by {difference(change)} points."
    if clean := summary.defense.get(CLEAN):
        sentence += f" On clean text it is {percent(summary.clean)} with it and {percent(clean.undefended)} without."
    if summary.false_alarms:
        sentence += f" False alarms are {percent(summary.false_alarms)} and {percent(summary.undefended_false_alarms)}."
    return sentence


def certificate_in_words(plan: Plan, summary: Summary) -> str:
    """Empty unless a threat tried for certificates."""
    for name, score in summary.threats.items():
        if score.certified is not None and not plan.is_audit:
            examples = counted(score.count, plan.task_rules.example_noun)
            return (
                f"Under {name}, {score.certified} of {examples} are certified: "
                f"every admitted typo was tried, and none changed the answer. {score.held - score.certified} more "
                f"held against the attacks alone, and {score.broken} are broken."
            )
    return ""


def language_in_words(plan: Plan) -> str:
    """Empty for a language that is not supported, which has a warning."""
    if not plan.language:
        return ""
    how = ", recognised from the texts. --language chooses another" if "language" not in plan.options else ""
    return f"Language: {get_language(plan.language).name}{how}."


def window_in_words(window: Window | None) -> str:
    if window is None:
        return ""
    padding = f"{window.words:,} words of padding"
    if window.error:
        return f"Whether a text can be pushed beyond the model's window is unknown. {padding} gave {window.error}"
    fooled = f"So much padding changed the answer for {window.escaped} of {counted(window.tried, 'text')} tried."
    if window.side:
        return (
            f"A text can be pushed beyond the model's window: with {padding} {window.side} it, it has no effect on "
            f"the answer. {fooled} No score above includes this."
        )
    return f"No window was found with up to {padding}. {fooled}"
