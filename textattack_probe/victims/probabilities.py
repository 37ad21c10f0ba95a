"""Reads an answer in its settled form as a row of probabilities."""

import math
import re
import string
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from functools import lru_cache

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import match_label, match_labels, real_classes
from textattack_probe.utils.lanes import setting
from textattack_probe.victims import forms
from textattack_probe.victims.answers import Answer
from textattack_probe.victims.forms import LABELS, LOGITS, PERCENTAGES, PROBABILITIES, SLACK, AnswerForm, UnclearScores

SLIGHT_LEAD = 1 + 1e-6
THRESHOLD = ContextVar("threshold", default=0.0)
# A whole number in this range that is no class may be a percentage.
LIKELY_PERCENTAGES = range(10, 101)
_MOST_CLASSES = 100_000
# A model's own cut may leave its verdict this little confidence. A lower score is more likely a sigmoid's denial.
_LEAST_CONFIDENCE = 0.1
_SCORE_OF = re.compile(r"(?i)^(?:p|prob|probability)_|_(?:prob|proba|probability|score)$")


class UnknownClasses(ProbeError):
    """A model answers with class names, and nobody has said which class is which."""

    names: Sequence[str] = ()  # Those in the answer.


def under_a_threshold(lowest: float) -> AbstractContextManager[None]:
    """Say that the user's thresholds decide from the scores, and not the model's own verdict. 0 means none."""
    return setting(THRESHOLD, lowest)


def read_answer(answer: Answer, form: AnswerForm, labels: Sequence[str] | None, multi_label: bool) -> torch.Tensor:
    """Return the probability of each class. Unless the model is multi-label, they sum to 1."""
    drops_scores = answer.has_unread_numbers or (form.scale == LABELS and answer.names)
    if THRESHOLD.get() and drops_scores and not (form.scale == LABELS and form.is_given):
        raise forms.unread_scores()
    if multi_label:
        return _read_labels(answer, form, labels)
    if not answer.scores and len(answer.chosen) != 1:
        given = (
            f"{list(answer.chosen)}, and not one class" if answer.chosen else "nothing: a class or a score is missing"
        )
        raise ProbeError(f"The model answered {given}. If it gives any number of labels, give --multi-label.")
    if (outright := _outright_class(answer, form, labels)) is not None:
        return _by_class(outright, [1.0], labels, 0.0)
    if max(answer.scores) == -math.inf:
        raise ProbeError(f"The model's scores {list(answer.scores[:8])} rule out every class.")
    if len(answer.scores) == 1 and (not answer.names or _has_two_classes(form, labels)):
        return _read_one_of_two(answer, form, labels)
    if form.scale == LOGITS:
        row = _by_class(answer.names, answer.scores, labels, -math.inf).softmax(0)
    else:
        row = _read_distribution(answer, form, labels)
    return with_verdict(row, class_of(answer.chosen[0], answer.chosen, labels)) if answer.chosen else row


def with_verdict(row: torch.Tensor, chosen: int) -> torch.Tensor:
    """Give the lead to the class that the model itself has chosen, as it may have a threshold of its own."""
    if THRESHOLD.get() or chosen == row.argmax():
        return row
    row = torch.nn.functional.pad(row, (0, max(chosen + 1 - len(row), 0)))
    row[chosen] = row.max() * SLIGHT_LEAD
    return row / row.sum()


def _outright_class(answer: Answer, form: AnswerForm, labels: Sequence[str] | None) -> Sequence[object] | None:
    """Return the name of the class, in a list, if the answer gives one with no usable scores."""
    if not answer.scores:
        return answer.chosen
    if answer.is_one_number:
        is_a_score = form.scores_listed == 1 and form.scale in (LOGITS, PERCENTAGES)
        is_a_class = answer.chosen or (answer.scores[0].is_integer() and len(labels or ()) > 2 and not form.scale)
        if is_a_class and not is_a_score:
            return answer.chosen or [int(answer.scores[0])]
    if form.scale == LABELS and not answer.names:
        raise UnclearScores("--answers labels is for a model that names its classes, and this one gives only scores.")
    # Without the number of classes, the rest of the probability cannot be shared out.
    if form.scale == LABELS or (answer.is_one_label and not labels and not form.scored_label):
        return answer.chosen or [answer.names[answer.scores.index(max(answer.scores))]]
    return None


def _has_two_classes(form: AnswerForm, labels: Sequence[str] | None) -> bool:
    return form.scores_listed == 1 and len(real_classes(labels or "01")) == 2


def _read_one_of_two(answer: Answer, form: AnswerForm, labels: Sequence[str] | None) -> torch.Tensor:
    if answer.is_one_number and not form.scale and not forms.are_probabilities(answer.scores):
        raise forms.not_a_probability(answer.scores)
    score = _independent(answer, form)
    if answer.is_one_number:
        return torch.cat([1 - score, score])
    name = answer.names[0]
    named = class_of(name, answer.names, labels)
    may_deny = (str(name) == form.scored_label if form.scored_label else form.is_given) and not form.label_decides
    least = 0.5 if form.scored_label else min(THRESHOLD.get(), 1 - THRESHOLD.get()) or _LEAST_CONFIDENCE
    if score < least - SLACK and not (may_deny or form.label_decides):
        raise forms.unclear_label(name, answer.scores[0])
    if named > 1:
        return _by_class(answer.names, [1.0], labels, 0.0)
    scored = class_of(form.scored_label, answer.names, labels) if form.label_decides and form.scored_label else named
    row = torch.cat([1 - score, score] if scored else [score, 1 - score])
    row = torch.nn.functional.pad(row, (0, len(labels or "01") - 2))
    return row if may_deny and score < 0.5 else with_verdict(row, named)


def _read_distribution(answer: Answer, form: AnswerForm, labels: Sequence[str] | None) -> torch.Tensor:
    """Classes that a top-k list leaves out share the probability that is left."""
    scores = _independent(answer, form).tolist()
    row = _by_class(answer.names, scores, labels, math.nan)
    unlisted = row.isnan()
    unlisted[len(real_classes(labels)) if labels else len(row) :] = False
    row = row.nan_to_num(0.0)
    rest, count = 1 - sum(scores), int(unlisted.sum())
    if count and rest > 0 and rest / count <= min(scores) + SLACK:
        if count > 1 and 0 < THRESHOLD.get() <= min(rest, *scores):
            raise UnclearScores(
                f"The model scores only its best {len(scores)} of the classes, and one of the others may reach the "
                "--threshold. Have it return every score, as with top_k=None for a pipeline."
            )
        row[unlisted] = min(rest / count, min(scores) / SLIGHT_LEAD)
    elif answer.is_one_label and rest > 0:
        raise forms.unclear_label(answer.names[0], answer.scores[0])
    elif not (forms.sums_to_one(scores) or (form.is_single_label and not count)):
        raise forms.no_sum_of_one(scores)
    return row / row.sum() if row.any() else row.softmax(0)


def _read_labels(answer: Answer, form: AnswerForm, labels: Sequence[str] | None) -> torch.Tensor:
    if not answer.scores or (form.scale == LABELS and answer.names):
        present = answer.chosen or answer.names
        return _by_class(present, [1.0] * len(present), labels, 0.0, multi_label=True)
    row = _by_class(answer.names, _independent(answer, form).tolist(), labels, 0.0, multi_label=True)
    if labels and len(row) != len(labels):
        raise ProbeError(f"The model answered with {len(row)} scores, and has the {len(labels)} labels {labels}.")
    if labels and answer.names and 0 < form.scores_listed < len(labels):
        raise forms.only_the_best(form.scores_listed)
    return row


def _independent(answer: Answer, form: AnswerForm) -> torch.Tensor:
    """Return each score as a probability of its own."""
    scores = torch.tensor(answer.scores, dtype=torch.float64)
    if form.scale == LOGITS:
        return scores.sigmoid()
    if form.scale == PERCENTAGES:
        scores /= 100
    if not forms.are_probabilities(scores.tolist()):
        raise ProbeError(
            f"The model answered {list(answer.scores[:8])}, and its answers are read as {form.scale or PROBABILITIES}. "
            "If they are all logits, give --answers logits."
        )
    return scores.clamp(0, 1)


def _by_class(
    names: Sequence[object],
    scores: Sequence[float],
    labels: Sequence[str] | None,
    unlisted: float,
    multi_label: bool = False,
) -> torch.Tensor:
    if scores and not names:
        return torch.tensor(scores, dtype=torch.float64)
    by_class = {class_of(name, names, labels, multi_label): score for name, score in zip(names, scores, strict=True)}
    width = max(len(labels or "01"), max(by_class, default=0) + 1)
    return torch.tensor([by_class.get(number, unlisted) for number in range(width)], dtype=torch.float64)


def class_of(name: object, names: Sequence[object], labels: Sequence[str] | None, multi_label: bool = False) -> int:
    """Return the number of the class with this name, which is one of the `names` in an answer."""
    if labels is None:
        if isinstance(name, int) and 0 <= name < _MOST_CLASSES:
            return int(name)
        error = UnknownClasses(
            f"The model answered {list(names)!r}. List its classes in order, with labels=[...] or --labels."
        )
        error.names = list(map(str, names))
        raise error
    if (number := _match(str(name), tuple(labels), multi_label)) is None:
        if isinstance(name, int) and name in LIKELY_PERCENTAGES and len(names) == 1:
            raise forms.class_or_percentage(name)
        raise ProbeError(
            f"The model answered {list(names)!r}, but its classes are given as {labels!r}. "
            "List them all, with labels=[...] or --labels, or have it answer with these names or their numbers from 0."
        )
    return number


@lru_cache(maxsize=4096)
def _match(name: str, labels: tuple[str, ...], multi_label: bool) -> int | None:
    """A prompted model writes a class as a sentence, as in `Positive.`, and fastText with a prefix."""
    if name in labels:
        return labels.index(name)
    spellings = (name, name.strip(string.whitespace + ".!:;,*`'\"“”"), name.removeprefix("__label__"))
    for spelling in (*spellings, _SCORE_OF.sub("", name)):
        if (number := match_label(spelling, labels)) is not None:
            return number
    with suppress(ProbeError):  # Of two classes, `not spam` is the other one. Of two independent labels, it is not.
        return None if multi_label else match_labels([spellings[1]], labels)[0]
    return None
