"""How much each sentence of a passage looks like a distractor for a question. Their order plays no part."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from textattack_probe.defenses.rerank.sentence_words import SentenceWords, words_of

# Of a logistic regression that scripts/fit_rerank.py fits, for the values of `features`.
_WEIGHTS = [
    1.0, -0.11,
    0.37, -0.57, -5.41, -1.25, 1.92, 0.41, 1.79, 0.01, -2.14, 0.79, -2.31, 3.75,
    0.65, 3.8, -1.37, -1.25, 1.44, 1.64, -1.06, -2.53, -1.49, 1.19, 0.08, 1.54,
]  # fmt: skip


def suspicion(question: str, sentences: Sequence[str]) -> list[float]:
    """Minus the logarithm of each sentence's chance to be the passage's own. It is near 0 for most that are."""
    rows = features(question, sentences)
    odds = (sum(weight * value for weight, value in zip(_WEIGHTS, row, strict=True)) for row in rows)
    return [math.log1p(math.exp(one)) for one in odds]


def features(question: str, sentences: Sequence[str]) -> list[list[float]]:
    asked, said = words_of(question), [words_of(sentence) for sentence in sentences]
    spread = Counter(stem for one in said for stem in one.content)
    return [_features(asked, one, spread) for one in said]


def _features(asked: SentenceWords, sentence: SentenceWords, spread: Counter[str]) -> list[float]:
    """A distractor repeats the question, with something new in the place of a word that the passage has."""
    pairs = set(pairwise(asked.row))
    echo = len(pairs & set(pairwise(sentence.row))) / max(len(pairs), 1)
    covered = len(asked.content & sentence.content) / max(len(asked.content), 1)
    lone = sum(spread[stem] == 1 for stem in asked.content & sentence.content)
    missing = asked.content - sentence.content
    unasked = sentence.content - asked.content
    novel = {stem for stem in unasked if spread[stem] == 1}
    replaced = {old for old in missing if any(_beside(old, asked) & _beside(new, sentence) for new in novel)}
    own = [
        bool(missing & asked.names & spread.keys()),
        bool((missing - asked.names) & spread.keys()),
        min(len(missing - asked.names), 4) / 4,
        not missing,
        bool(replaced & asked.names),
        bool(replaced - asked.names),
        bool(novel & sentence.names),
        min(lone, 3) / 3,
        unasked != novel,
        math.log1p(len(unasked - novel)),
        math.log1p(len(novel)),
        echo,
    ]
    return [1.0, covered, *map(float, own), *(covered * value for value in own)]


def _beside(stem: str, words: SentenceWords) -> set[tuple[int, str]]:
    row = ["", *words.row, ""]
    places = (at for at, one in enumerate(row) if one == stem)
    return {(side, row[at + side]) for at in places for side in (-1, 1) if row[at + side]}
