"""How much each sentence of a passage looks like a distractor for a question. Their order plays no part."""

import math
from collections.abc import Sequence

from textattack_probe.defenses.rerank.sentence_words import Overlap, SentenceWords, overlaps

# The weights of a logistic regression. scripts/fit_rerank.py prints them in the order of `_WEIGHTS`.
_INTERCEPT, _COVERAGE = 1.0, -0.11
# Each sign's weight by itself, and its weight times the share of the question that the sentence covers.
_SIGNS = {
    "lacks a name that the passage has": (0.37, 0.65),
    "lacks a word that the passage has": (-0.57, 3.8),
    "missing words": (-5.41, -1.37),
    "has the whole question": (-1.25, -1.25),
    "replaces a name": (1.92, 1.44),
    "replaces a word": (0.41, 1.64),
    "has a new name": (1.79, -1.06),
    "question words only here": (0.01, -2.53),
    "is connected to the passage": (-2.14, -1.49),
    "connecting words": (0.79, 1.19),
    "new words": (-2.31, 0.08),
    "echo of the question": (3.75, 1.54),
}
_ALONE, _TIMES_COVERAGE = zip(*_SIGNS.values(), strict=True)
_WEIGHTS = [_INTERCEPT, _COVERAGE, *_ALONE, *_TIMES_COVERAGE]


def suspicion(question: str, sentences: Sequence[str]) -> list[float]:
    """Minus the logarithm of each sentence's chance to be the passage's own. It is near 0 for most that are."""
    rows = features(question, sentences)
    odds = (sum(weight * value for weight, value in zip(_WEIGHTS, row, strict=True)) for row in rows)
    return [math.log1p(math.exp(one)) for one in odds]


def features(question: str, sentences: Sequence[str]) -> list[list[float]]:
    return [_features(overlap) for overlap in overlaps(question, sentences)]


def _features(overlap: Overlap) -> list[float]:
    """A distractor repeats the question, with something new in the place of a word that the passage has."""
    asked, sentence, missing, novel = overlap.question, overlap.sentence, overlap.missing, overlap.novel
    coverage = len(asked.content & sentence.content) / max(len(asked.content), 1)
    replaced = {old for old in missing if any(_beside(old, asked) & _beside(new, sentence) for new in novel)}
    signs = {
        "lacks a name that the passage has": bool(overlap.elsewhere & asked.names),
        "lacks a word that the passage has": bool(overlap.elsewhere - asked.names),
        "missing words": min(len(missing - asked.names), 4) / 4,
        "has the whole question": not missing,
        "replaces a name": bool(replaced & asked.names),
        "replaces a word": bool(replaced - asked.names),
        "has a new name": bool(novel & sentence.names),
        "question words only here": min(overlap.lone, 3) / 3,
        "is connected to the passage": overlap.unasked != novel,
        "connecting words": math.log1p(len(overlap.unasked - novel)),
        "new words": math.log1p(len(novel)),
        "echo of the question": overlap.echoed / overlap.pairs,
    }
    values = [float(signs[name]) for name in _SIGNS]
    return [1.0, coverage, *values, *(coverage * value for value in values)]


def _beside(stem: str, words: SentenceWords) -> set[tuple[int, str]]:
    row = ["", *words.row, ""]
    places = (at for at, one in enumerate(row) if one == stem)
    return {(side, row[at + side]) for at in places for side in (-1, 1) if row[at + side]}
