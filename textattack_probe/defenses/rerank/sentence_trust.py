"""How well each sentence of a passage agrees with a question, and belongs with the other sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from textattack_probe.defenses.rerank.sentence_words import SentenceWords, words_of

# In logits. Fitted to the reference reader's best span in each sentence, on 200 questions that no benchmark uses: clean
# (with eight times the weight), and with plain and camouflaged distractors.
_A_MISSING_NAME, _A_MISSING_WORD, _A_LONE_WORD = -8.5, -0.9, -3.3
_ECHO, _CONNECTED, _OWN_WORDS = -8.0, 6.7, 2.8


def trust(question: str, sentences: Sequence[str]) -> list[float]:
    """What to add to the logit of an answer in each sentence. Their order plays no part."""
    asked, said = words_of(question), [words_of(sentence) for sentence in sentences]
    spread = Counter(stem for one in said for stem in one.content)
    return [_agreement(asked, one, spread) + _belonging(asked, one, spread) for one in said]


def _agreement(asked: SentenceWords, sentence: SentenceWords, spread: Counter[str]) -> float:
    """A distractor lacks some word of the question that the passage has, and repeats the others in their order."""
    missing = (asked.content & spread.keys()) - sentence.content
    lone = sum(spread[stem] == 1 for stem in sentence.content & asked.content)
    pairs = set(pairwise(asked.row))
    return (
        _A_MISSING_NAME * min(len(missing & asked.names), 2)
        + _A_MISSING_WORD * min(len(missing - asked.names), 3)
        + _A_LONE_WORD * min(lone, 3)
        + _ECHO * len(pairs & set(pairwise(sentence.row))) / max(len(pairs), 1)
    )


def _belonging(asked: SentenceWords, sentence: SentenceWords, spread: Counter[str]) -> float:
    """A true sentence says more than was asked, and some of that comes up in other sentences."""
    unasked = sentence.content - asked.content
    shared = sum(spread[stem] > 1 for stem in unasked)
    return _CONNECTED * bool(shared) + _OWN_WORDS * math.log1p(len(unasked) - shared)
