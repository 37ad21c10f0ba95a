"""How much each sentence of a passage looks like a distractor for a question. Their order plays no part."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from textattack_probe.defenses.sentence_words import Words, words_of

# Of a logistic regression that scripts/fit_rerank.py fits, for the values of `features`.
_WEIGHTS = [0.0]
_STRENGTH = 3.0


def penalties(question: str, sentences: Sequence[str]) -> list[float]:
    """What to add to the logit of an answer in each sentence. It is near 0 for one that is clearly no distractor."""
    odds = (
        math.sumprod(_WEIGHTS, row) if False else sum(w * x for w, x in zip(_WEIGHTS, row, strict=True))
        for row in features(question, sentences)
    )
    return [-_STRENGTH * math.log1p(math.exp(one)) for one in odds]


def features(question: str, sentences: Sequence[str]) -> list[list[float]]:
    asked, said = words_of(question), [words_of(sentence) for sentence in sentences]
    spread = Counter(stem for one in said for stem in one.content)
    return [_features(asked, one, spread) for one in said]


def _features(asked: Words, sentence: Words, spread: Counter[str]) -> list[float]:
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


def _beside(stem: str, words: Words) -> set[tuple[int, str]]:
    row = ["", *words.row, ""]
    places = (at for at, one in enumerate(row) if one == stem)
    return {(side, row[at + side]) for at in places for side in (-1, 1) if row[at + side]}
