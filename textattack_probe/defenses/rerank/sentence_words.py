"""A passage's sentences, their words as stems, and what each shares with a question."""

from collections import Counter
from collections.abc import Iterator, Sequence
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


@dataclass(frozen=True, slots=True)
class Overlap:
    """How one sentence's stems compare with those of the question and of the rest of the passage."""

    question: SentenceWords
    sentence: SentenceWords
    missing: frozenset[str]  # in the question, and not in this sentence
    elsewhere: frozenset[str]  # the missing ones that another sentence has
    unasked: frozenset[str]  # in this sentence, and not in the question
    novel: frozenset[str]  # the unasked ones that no other sentence has
    lone: int  # how many of the question's stems only this sentence has
    echoed: int  # how many of the question's pairs of neighbouring stems it repeats
    pairs: int  # how many such pairs there are, and at least 1


def overlaps(question: str, sentences: Sequence[str]) -> Iterator[Overlap]:
    asked, said = _words_of(question), [_words_of(sentence) for sentence in sentences]
    spread = Counter(stem for one in said for stem in one.content)
    unique = {stem for stem, count in spread.items() if count == 1}
    pairs = set(pairwise(asked.row))
    for one in said:
        missing, unasked = asked.content - one.content, one.content - asked.content
        elsewhere, novel = missing.intersection(spread), unasked & unique
        lone = len(asked.content & one.content & unique)
        echoed = len(pairs.intersection(pairwise(one.row)))
        yield Overlap(asked, one, missing, elsewhere, unasked, novel, lone, echoed, max(len(pairs), 1))


def sentence_spans(context: str) -> list[tuple[int, int]]:
    return list(pairwise([*sorted({*sentence_starts(context), *passage_starts(context)}), len(context)]))


def _words_of(text: str) -> SentenceWords:
    words = _WORD.findall(text)
    stems = [_stem(word) for word in words]
    content = [(word, stem) for word, stem in zip(words, stems, strict=True) if not ENGLISH.is_stop_word(word)]
    names = (stem for word, stem in content if _is_a_name_or_number(word, word is words[0]))
    return SentenceWords(stems, frozenset(stem for _, stem in content), frozenset(names))


def _is_a_name_or_number(word: str, is_first: bool) -> bool:
    return word[0].isdigit() or (word[0].isupper() and not (is_first and lemmas(word)))


def _stem(word: str) -> str:
    forms = (form for own in lemmas(word).values() for form in own)
    return word if word[0].isdigit() else min(forms, default=plain(word), key=lambda form: (len(form), form))[:_STEM]
