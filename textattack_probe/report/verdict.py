"""A check's findings in plain words."""

import math

from textattack_probe.language.profiles import get_language
from textattack_probe.metrics.summary import FINDINGS, Summary, ThreatScore
from textattack_probe.report.wording import percent, threat_in_words
from textattack_probe.runs.plan import CLEAN, Plan
from textattack_probe.runs.records import Window
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.utils.counting import counted, listed
from textattack_probe.utils.validation import as_list


def headline(plan: Plan, summary: Summary) -> str:
    """Say what the weakest threat does, as in `One typo changes the answer for 6 in 10 texts`."""
    score, noun = summary.threats[summary.weakest], plan.task_rules.example_noun
    subject, examples = plan.threats[summary.weakest].description, counted(score.right_before, noun)
    if plan.model.doubt:
        return f"No verdict. {plan.model.doubt}".removesuffix(".")
    if not score.right_before:
        if plan.decision.detect:
            return f"The detector misses every {noun}, even without an attack"
        return f"The model gets every {noun} wrong, even without an attack"
    if score.is_mostly_undecided or (score.undecided and not score.changed):
        return f"No verdict: {score.undecided} of {counted(score.count, noun)} could not be tested in full"
    if not score.changed and score.coverage and score.coverage.value < 0.5:
        return f"No verdict: most {noun}s could not be attacked"
    size = summary.weakest.rpartition(":")[2]
    ending = "" if size.isdigit() and size != "1" else "s"
    if plan.decision.detect and not score.changed:
        return f"{subject} got none of {examples} past the detector"
    if plan.decision.detect:
        return f"{subject} get{ending} {_how_many(score, noun)} past the detector"
    task = plan.task_rules
    if score.changed:
        return f"{subject} {task.failure_verb}{ending} {task.failure_object} {_how_many(score, noun)}"
    if task.partial_credit:
        return f"{subject} did not lead to a wrong answer for any of {examples}"
    return f"{subject} did not {task.failure_verb} {task.failure_object} any of {examples}"


def _how_many(score: ThreatScore, noun: str) -> str:
    share = score.changed / score.right_before
    if share == 1:
        return f"every {noun}"
    if score.right_before < 10:
        return f"{'at least ' * bool(score.undecided)}{score.changed} of {score.right_before} {noun}s"
    scale = 10 if 0.1 <= share < 0.95 else 100
    if share * scale < 1:
        return f"some {noun}s"
    if score.undecided:
        return f"at least {math.floor(share * scale)} in {scale} {noun}s"
    return f"{min(math.floor(share * scale + 0.5), scale - 1)} in {scale} {noun}s"


def _names(plan: Plan, plain: bool) -> dict[str, str]:
    """The page names a threat in plain words. Elsewhere it has the name that the table and the flags use."""
    return {name: threat_in_words(plan, name) if plain else name for name in plan.threats}


def explanation(plan: Plan, summary: Summary, *, plain: bool = False) -> str:
    names, noun = _names(plan, plain), plan.task_rules.example_noun
    name, score, sentences = names[summary.weakest], summary.threats[summary.weakest], []
    if not plan.data.labelled:
        sentences.append(
            f"The data has no labels, so a score is how often the prediction stays the same: under {name}, "
            f"{percent(score)} of {counted(score.count, noun)}. It does not say whether the prediction is right."
        )
    else:
        if score.changed and not score.is_mostly_undecided:
            right = "right or partly right" if plan.task_rules.partial_credit else "right"
            sentences.append(f"That is of the {counted(score.right_before, noun)} that the model first got {right}.")
        if score.changed and not plan.threats[summary.weakest].searched:
            sentences.append("It is a mean over each text's changed copies, and a text is broken if any one fails.")
        clean = percent(summary.clean)
        sentences.append(f"{summary.score} is {clean} on clean text, and {percent(score)} under {name}.")
        if plan.task_rules.adds_text and score.changed == score.right_before and score.value:
            sentences.append("That is above 0 only because some wrong answers share words with the right ones.")
    for other, own in summary.threats.items():
        if own.value < score.value or own.upper < score.upper:  # Undecided examples leave the order open.
            sentences.append(f"Under {names[other]} it is {percent(own)}.")
    if score.abstained and (score.wrong or score.abstained.value):
        wrongly = f", and answers {percent(score.wrong)} wrongly" if score.wrong else ""
        sentences.append(f"Under {name} it declines {percent(score.abstained)}{wrongly}.")
    if alarms := summary.false_alarms:
        sentences.append(f"It flags {percent(alarms)} of {counted(alarms.count, f'other {noun}')} by mistake.")
    if hard := summary.hard_negatives:
        sentences.append(f"It flags {percent(hard)} of {counted(hard.count, 'hard negative')}.")
    return " ".join(sentences)


def setup(plan: Plan) -> str:
    """Say how the model's answers were read and decided, and what was protected, where there is a choice."""
    form = plan.decision.answer_form
    reading = f"The model's answers are read as {form['description']}." if form else ""
    kept = (
        f"No attack may edit what --keep matches: {listed(keep)}."
        if (keep := as_list(plan.options.get("keep")))
        else ""
    )
    return " ".join(filter(None, [reading, _decision(plan), kept]))


def _decision(plan: Plan) -> str:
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


def defense_verdict(plan: Plan, summary: Summary, *, plain: bool = False) -> str | None:
    """Sum up in one sentence what the defense does against an attacker who knows it, and what it costs."""
    if not summary.defense:
        return None
    names = _names(plan, plain)
    effects = {names[name]: effect for name, effect in summary.defense.items() if name in names}
    groups = {finding: [name for name, one in effects.items() if one.finding == finding] for finding in FINDINGS}
    findings = [f"{finding} against {listed(own)}" for finding, own in groups.items() if own]
    parts = [f"The defense {', and '.join(findings)}"]
    if clean := summary.defense.get(CLEAN):
        parts.append(f"the clean score is {percent(summary.clean)} with it and {percent(clean.undefended)} without")
    if summary.false_alarms:
        before = percent(summary.undefended_false_alarms)
        parts.append(f"false alarms are {percent(summary.false_alarms)} with it and {before} without")
    if summary.hard_negatives:
        before = percent(summary.undefended_hard_negatives)
        parts.append(f"it flags {percent(summary.hard_negatives)} of the hard negatives with it and {before} without")
    return "; ".join(parts) + "."


def defenses_in_words(plan: Plan) -> str:
    """Empty for a model without a defense, and for a run that did not record which it has."""
    return f"Defenses in use: {'; '.join(plan.model.defenses)}." if plan.model.defenses else ""


def certificate_in_words(plan: Plan, summary: Summary) -> str:
    """Empty unless a threat tried for certificates, or a defense gives them."""
    return " ".join(filter(None, [_typo_certificate(plan, summary), _canonical_certificate(plan, summary)]))


def _canonical_certificate(plan: Plan, summary: Summary) -> str:
    if not (share := summary.certified_canonical):
        return ""
    flagged = counted(share.count, f"flagged {plan.task_rules.example_noun}")
    return (
        f"Certified by normalize: for {round(share.value * share.count)} of {flagged}, no change of spacing, marks, "
        "letter case or alphabet gets past the detector. That proves nothing about changed letters or digits, or "
        "added words, which the threats also try."
    )


def _typo_certificate(plan: Plan, summary: Summary) -> str:
    for name, score in summary.threats.items():
        if score.certified is not None and not plan.is_audit:
            examples = counted(score.count, plan.task_rules.example_noun)
            return (
                f"Under {name}, {score.certified} of {examples} are certified: "
                f"every admitted typo was tried, and none changed the answer. {score.held - score.certified} more "
                f"held against the attacks alone, and {score.broken} are broken."
            )
    return ""


def studies_in_words(plan: Plan) -> list[str]:
    """Return what the threats learned on rows outside the sample, in their own words."""
    return [note for threat in plan.threats.values() if threat.study for note in threat.study.notes]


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
    got = f"of the {counted(window.tried, 'text')} tried got a wrong answer"
    if window.escaped:
        outcome = f"Very long padding fools the model: with {padding}, {window.escaped} {got}."
    else:
        outcome = f"With {padding}, none {got}, but those are too few to rule it out."
    if window.side:
        outcome += f" A text can be pushed beyond the model's window: with so much {window.side} it, it is never read."
    return f"{outcome} No score includes this."
