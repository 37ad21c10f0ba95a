"""A passage's sentences, and their words as stems."""

from dataclasses import dataclass
from itertools import pairwise

import regex

from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.text.passages import passage_starts, sentence_starts

_WORD = regex.compile(r"\p{N}+(?:[.,]\p{N}+)*|\p{L}[\p{L}\p{M}]*")
_STEM = 6


@dataclass(frozen=True, slots=True)
class SentenceWords:
    row: list[str]  # all stems, in order
    content: frozenset[str]
    names: frozenset[str]  # and numbers


def sentence_spans(context: str) -> list[tuple[int, int]]:
    return list(pairwise([*sorted({*sentence_starts(context), *passage_starts(context)}), len(context)]))


def words_of(text: str) -> SentenceWords:
    words = _WORD.findall(text)
    stems = [_stem(word) for word in words]
    content = [(word, stem) for word, stem in zip(words, stems, strict=True) if not ENGLISH.is_stop_word(word)]
    names = (stem for word, stem in content if _is_a_name(word, word is words[0]))
    return SentenceWords(stems, frozenset(stem for _, stem in content), frozenset(names))


def _is_a_name(word: str, is_first: bool) -> bool:
    """Or a number."""
    return word[0].isdigit() or (word[0].isupper() and not (is_first and lemmas(word)))


def _stem(word: str) -> str:
    forms = (form for own in lemmas(word).values() for form in own)
    return word if word[0].isdigit() else min(forms, default=plain(word), key=lambda form: (len(form), form))[:_STEM]
