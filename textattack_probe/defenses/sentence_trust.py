"""How well each sentence of a passage agrees with a question, and belongs with the other sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.text.passages import passage_starts, sentence_starts

_WORD = regex.compile(r"\p{N}+(?:[.,]\p{N}+)*|\p{L}[\p{L}\p{M}]*")
_STEM = 6
# In logits. Fitted to the reference reader's best span in each sentence, on 200 questions that no benchmark uses: clean
# (with eight times the weight), and with plain and camouflaged distractors.
_A_MISSING_NAME, _A_MISSING_WORD, _A_LONE_WORD = -8.5, -0.9, -3.3
_ECHO, _CONNECTED, _OWN_WORDS = -8.0, 6.7, 2.8


@dataclass(frozen=True, slots=True)
class _Words:
    row: list[str]  # all stems, in order
    content: frozenset[str]
    names: frozenset[str]  # and numbers


def sentence_spans(context: str) -> list[tuple[int, int]]:
    return list(pairwise([*sorted({*sentence_starts(context), *passage_starts(context)}), len(context)]))


def trust(question: str, sentences: Sequence[str]) -> list[float]:
    """What to add to the logit of an answer in each sentence. Their order plays no part."""
    asked, said = _words(question), [_words(sentence) for sentence in sentences]
    spread = Counter(stem for one in said for stem in one.content)
    return [_agreement(asked, one, spread) + _belonging(asked, one, spread) for one in said]


def _agreement(asked: _Words, sentence: _Words, spread: Counter[str]) -> float:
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


def _belonging(asked: _Words, sentence: _Words, spread: Counter[str]) -> float:
    """A true sentence says more than was asked, and some of that comes up in other sentences."""
    unasked = sentence.content - asked.content
    shared = sum(spread[stem] > 1 for stem in unasked)
    return _CONNECTED * bool(shared) + _OWN_WORDS * math.log1p(len(unasked) - shared)


def _words(text: str) -> _Words:
    words = _WORD.findall(text)
    stems = [_stem(word) for word in words]
    content = [(word, stem) for word, stem in zip(words, stems, strict=True) if not ENGLISH.is_stop_word(word)]
    names = (stem for word, stem in content if _is_a_name(word, word is words[0]))
    return _Words(stems, frozenset(stem for _, stem in content), frozenset(names))


def _is_a_name(word: str, is_first: bool) -> bool:
    """Or a number."""
    return word[0].isdigit() or (word[0].isupper() and not (is_first and lemmas(word)))


def _stem(word: str) -> str:
    forms = (form for own in lemmas(word).values() for form in own)
    return word if word[0].isdigit() else min(forms, default=plain(word), key=lambda form: (len(form), form))[:_STEM]
