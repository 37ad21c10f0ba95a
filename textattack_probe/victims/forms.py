"""Settles what a classifier's answers mean, once, from several of them. It needs no class names for that."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from textattack_probe.errors import ProbeError
from textattack_probe.victims.answers import Answer

PROBABILITIES, PERCENTAGES, LOGITS, LABELS = "probabilities", "percentages", "logits", "labels"
# A probability that was computed in half precision is off by up to this much.
SLACK = 0.02
_MOST_ROUNDING = 0.25
_HIGHEST_LOGIT = 30
# Shares of one total, which may each have been cut short, add up to at least this much of it.
_LEAST_OF_A_TOTAL = 0.9


class UnclearScores(ProbeError):
    """The answers can be read in two ways that give different verdicts. The message names the flag that decides."""


@dataclass(frozen=True, slots=True)
class AnswerForm:
    """How to read a model's answers. Without a `scale`, it has so far given only classes."""

    scale: str = ""
    is_given: bool = False  # Whether the user or the model's library has stated the scale.
    is_single_label: bool = False  # Whether it is known that the model gives one class.
    scores_listed: int = 0  # How many scores each answer has, or 0 if that varies.
    is_named: bool = False
    scored_label: str = ""  # For answers of one label and a score, the label that all the scores were about.
    label_decides: bool = False  # Whether the label is then the verdict, whatever the score.
    follows_predict: bool = False

    def describe(self, multi_label: bool) -> str:
        if self.scale in ("", LABELS):
            words = "labels without scores"
        elif self.label_decides:
            words = "a label and a score, where the label decides"
        elif self.scores_listed == 1 and not multi_label:
            words = f"{self.scale} of {'the one label that each names' if self.is_named else 'class 1'}"
        else:
            words = f"{'independent ' if multi_label else ''}{self.scale}"
            words += " by class name" if self.is_named else " in the order of the classes"
        return f"{words}, and its own predict decides" if self.follows_predict else words


def form_of(answers: Sequence[Answer], multi_label: bool | None, scale: str | None) -> AnswerForm:
    """Return the form that all these answers have. `scale` is the user's word on it, if there is one."""
    scored = [answer for answer in answers if answer.scores and (scale or _shows_its_scale(answer, multi_label))]
    if not scored or scale == LABELS:
        return AnswerForm(scale or "", bool(scale))
    _refuse_a_class_among_scores(scored, is_told=bool(scale or multi_label))
    if not multi_label and all(answer.is_one_label for answer in scored):
        return _form_of_top_labels(scored, scale)
    sizes = {len(answer.scores) for answer in (answers if multi_label else scored)}
    scores_listed = sizes.pop() if len(sizes) == 1 else 0
    if multi_label and scores_listed and len({frozenset(answer.names) for answer in scored}) > 1:
        raise only_the_best(scores_listed)
    is_named = all(answer.names for answer in scored)
    is_single_label = multi_label is False
    return AnswerForm(scale or _scale_of(scored, multi_label), bool(scale), is_single_label, scores_listed, is_named)


def are_plain(answers: Sequence[Answer], multi_label: bool | None, scale: str | None) -> bool:
    """Tell whether answers to other texts could not change the form."""
    scored = [answer for answer in answers if _shows_its_scale(answer, multi_label)]
    if scored and all(answer.possible_class is not None for answer in scored):
        return False
    if multi_label:
        return not any(answer.names for answer in scored) and (bool(scale) or not scored or len(scored) > 3)
    if scale not in (None, LABELS) and any(answer.is_one_label for answer in scored):
        return False
    if scale or all(answer.is_one_number for answer in scored):
        return True
    rows = [answer.scores for answer in scored]
    return all(len(row) > 1 for row in rows) and (all(map(sums_to_one, rows)) or min(map(min, rows)) < -SLACK)


def check_logits(answers: Sequence[Answer]) -> None:
    """Refuse what was taken for logits and fits another scale. The best class is the same, but a threshold is not."""
    rows = [answer.scores for answer in answers if len(answer.scores) > 1]
    scores = [score for row in rows for score in row]
    if not rows:
        return
    if min(scores) >= 0:
        is_unclear = _have_one_total(rows) or all(score.is_integer() for score in scores)
    else:
        is_unclear = not _are_logarithms(rows, math.e) and (_are_logarithms(rows, 2) or _are_logarithms(rows, 10))
    if is_unclear:
        raise UnclearScores(
            f"The --threshold is a probability, and the model's scores, such as {_shown(rows[0])}, may not be logits. "
            "If they are, give --answers logits. If they are percentages or votes, give --answers percentages and "
            "--single-label. If they are anything else, such as logarithms to base 10, have it return probabilities."
        )


def _have_one_total(rows: Sequence[Sequence[float]]) -> bool:
    totals = list(map(sum, rows))
    return min(totals) >= _LEAST_OF_A_TOTAL * max(totals)


def _are_logarithms(rows: Sequence[Sequence[float]], base: float) -> bool:
    return all(max(row) <= 0 and sums_to_one([base**score for score in row]) for row in rows)


def _refuse_a_class_among_scores(answers: Sequence[Answer], is_told: bool) -> None:
    """`(1, 0.9)` is likely a class and its score. But `[0, -2.2]` is how one logit is made into two."""
    classes = {answer.possible_class for answer in answers}
    rows = [answer.scores for answer in answers]
    if None in classes or _have_one_total(rows):
        return
    if len(classes) > 1 or (min(map(min, rows)) >= 0 and not is_told):
        raise UnclearScores(
            f"The model answered {_shown(rows[0])}, which looks like a class number and its score. Have it return "
            '{"label": number, "score": score}, for a server with an --answer-path such as '
            "'[*].{label: [0], score: [1]}'. If they are the scores of two classes, have it return both as floats."
        )


def _shows_its_scale(answer: Answer, multi_label: bool | None) -> bool:
    """A class number, or a row that marks classes with 1, says nothing about the scores that other texts get."""
    if all(score == -math.inf for score in answer.scores):
        return False
    if answer.names:
        return True
    if answer.is_one_number and not multi_label:
        return not answer.scores[0].is_integer()
    return not (set(answer.scores) <= {0, 1} and (multi_label or sum(answer.scores) == 1))


def _scale_of(answers: Sequence[Answer], multi_label: bool | None) -> str:
    rows = [answer.scores for answer in answers]
    lowest, highest = min(map(min, rows)), max(map(max, rows))
    is_named = all(answer.names for answer in answers)
    # A few rows that fit no scale are errors, and must not change how the others are read.
    if not multi_label and 2 * sum(map(sums_to_one, rows)) > len(rows):
        return PROBABILITIES
    if all(answer.is_one_number for answer in answers) and not multi_label:
        strays = [row for row in rows if not are_probabilities(row)]
        if 2 * len(strays) >= len(rows) or len(strays) > 1:
            raise not_a_probability(strays[0])
        return PROBABILITIES
    if are_probabilities((lowest, highest)):
        if multi_label or (is_named and all(sum(row) < 1 or sums_to_one(row) for row in rows)):
            return PROBABILITIES
        if multi_label is None:
            raise no_sum_of_one(next(row for row in rows if not sums_to_one(row)))
    elif lowest >= 0 and multi_label:
        raise UnclearScores(
            f"The model's scores lie from {lowest:g} to {highest:g}, so they may be logits or percentages. "
            "Say which, with --answers logits or --answers percentages."
        )
    elif lowest >= 0:
        shares = [[score / 100 for score in row] for row in rows]
        are_the_best = is_named and highest > _HIGHEST_LOGIT
        if all(sums_to_one(row) or (are_the_best and sum(row) < 1) for row in shares):
            return PERCENTAGES
    return LOGITS


def _form_of_top_labels(answers: Sequence[Answer], scale: str | None) -> AnswerForm:
    """A label's score may be the confidence in a verdict, a sigmoid that denies the label, or always class 1's."""
    scores = defaultdict(list)
    for answer in answers:
        scores[str(answer.names[0])].append(answer.scores[0])
    low, *others = sorted(scores, key=lambda label: min(scores[label]))
    lowest, highest = min(scores[low]), max(map(max, scores.values()))
    in_range = bool(scale) or are_probabilities((lowest, highest))
    form = AnswerForm(scale or PROBABILITIES, bool(scale), scores_listed=1, is_named=True)
    if not others and not (scale or (in_range and highest >= 0.5)):
        raise unclear_label(low, lowest)
    if not others:
        return replace(form, scored_label=low)
    is_low = lowest < {LOGITS: 0, PERCENTAGES: 100 * (0.5 - SLACK)}.get(form.scale, 0.5 - SLACK)
    if in_range and is_low and len(others) == 1 and max(scores[low]) < min(scores[others[0]]) and highest > 0:
        return replace(form, scored_label=others[0], label_decides=True)
    # A logarithm, or one of several logits, does not give the probability of a label that it is too low for.
    if not in_range or (is_low and scale == LOGITS):
        return AnswerForm(LABELS)
    return replace(form, label_decides=bool(scale))


def are_probabilities(scores: Sequence[float]) -> bool:
    return all(-1e-6 <= score <= 1 + SLACK for score in scores)


def sums_to_one(scores: Sequence[float]) -> bool:
    """Tell whether they are probabilities that sum to 1, as nearly as their decimal places allow."""
    if not are_probabilities(scores):
        return False
    excess = sum(scores) - 1
    if round(abs(excess), 9) <= SLACK:
        return True
    places = next((n for n in (1, 2, 3) if all(abs(score - round(score, n)) < 1e-7 for score in scores)), 7)
    # Any score may have been rounded down, but a 0 cannot have been rounded up.
    rounded = len(scores) if excess < 0 else sum(score > 0 for score in scores)
    return abs(excess) < min(rounded * 0.5 * 0.1**places, _MOST_ROUNDING) - 1e-6


def no_sum_of_one(scores: Sequence[float]) -> UnclearScores:
    return UnclearScores(
        f"The model's scores {_shown(scores)} lie between 0 and 1 but do not sum to 1. Is it a multi-label model, with "
        "a probability for each label? Then give --multi-label or multi_label=True. If they are logits of one class "
        "each, give --single-label or multi_label=False. If it lists only its best classes, name all with --labels."
    )


def not_a_probability(scores: Sequence[float]) -> UnclearScores:
    return UnclearScores(
        f"The model answered {_shown(scores)}. A single score must be the probability of class 1. If it is a logit or "
        "a percentage, give --answers logits or --answers percentages."
    )


def unclear_label(label: object, score: float) -> UnclearScores:
    return UnclearScores(
        f"The model answered only the label {label!r}, with the score {score:.4g}. If the label is its verdict "
        "whatever the score, give --answers labels. If a low score means that the label is not there, give --answers "
        "probabilities (or percentages, or logits) for two classes. For more, have it return every score, and give "
        "--multi-label."
    )


def unread_scores() -> UnclearScores:
    return UnclearScores(
        "The --threshold needs probabilities, and the model gives a label with numbers that cannot be read as such. If "
        "it is one `score` for that label, a percentage or a logit, give --answers percentages or --answers logits. "
        'Or have it return only its probabilities, as in {"ham": 0.2, "spam": 0.8}, for a server with an --answer-path '
        "such as '[*].probs'. To test the model's own label, leave --threshold out."
    )


def class_or_percentage(number: int) -> UnclearScores:
    return UnclearScores(
        f"The model answered {number}, which is none of the classes. If it is a percentage, give --answers "
        "percentages. If it is a class number, list all the model's classes in order with --labels."
    )


def only_the_best(count: int) -> UnclearScores:
    return UnclearScores(
        f"The model scores only its best {count} of the labels, so it does not show whether the others are there. Have "
        "it return every score, as with top_k=None for a pipeline or top_k in a server's --body. If it lists just the "
        "labels that are there, give --answers labels."
    )


def _shown(scores: Sequence[float]) -> list[float]:
    return [round(score, 3) for score in scores[:8]]
