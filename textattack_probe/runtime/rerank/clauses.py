"""Cuts a passage into clauses, and lists the runs of them that could be one statement."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from ..language.spelling import Spelling, zipf
from ..sentences import PASSAGE_END, sentence_starts

_ENGLISH = Spelling.read("en")
_STOP_WORDS = _ENGLISH.stop_words - {"most", "more", "few"}
_WORD = regex.compile(r"\p{N}++(?:[.,]\p{N}++)*+|\p{L}[\p{L}\p{M}]*+")
# Any mark between two words ends a clause, except one that holds a word, a name or an amount together.
_MARK = regex.compile(r"[^\s'’\"“”&$£€%/.\-]|\s-|-\s|--|\n")
_CONJUNCTION = regex.compile(
    "and|but|while|whilst|whereas|although|though|yet|or|so|as|because|since|when|which|who|where|however|meanwhile"
    "|plus|then|also"
)
_CLOSING = regex.compile(r"""[%)\]"”'’]*+""")
_ENDING = regex.compile(r"(?<=...)(?:ie[sd]|ing|ed|es|(?<!s)s|e|y)$")
_STEM, _LONGEST_WORD = 5, 30
_COMMONEST_ZIPF = 7.0
# The longest statement, in clauses and in words. They bound the work for each clause.
_MOST_CLAUSES, _MOST_WORDS = 6, 80


@dataclass(frozen=True, slots=True)
class Word:
    start: int
    end: int
    stem: str
    is_content: bool
    is_name: bool  # or a number
    rarity: float  # in powers of ten


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence's offsets and words, and the indices of the words that start its clauses, followed by their count."""

    start: int
    end: int
    words: list[Word]
    cuts: list[int]

    def runs(self, stems: set[str]) -> Iterator[tuple[slice, list[Word]]]:
        """Yield each run of the clauses that have one of the stems, and its words without the asides between them."""
        clauses = [
            (first, stop)
            for first, stop in pairwise(self.cuts)
            if any(word.is_content and word.stem in stems for word in self.words[first:stop])
        ]
        for number, (first, _) in enumerate(clauses):
            words: list[Word] = []
            for start, stop in clauses[number : number + _MOST_CLAUSES]:
                if stop - first <= _MOST_WORDS:
                    yield slice(first, stop), (words := words + self.words[start:stop])

    def around_echoes(self, stems: set[str], neutral: set[str]) -> Iterator[int]:
        """Yield the offsets that part it from each stretch which has all the stems and no other word of content."""
        passed_over = neutral - stems
        content = [at for at, word in enumerate(self.words) if word.is_content and word.stem not in passed_over]
        latest: dict[str, int] = {}
        for at in content:
            if (stem := self.words[at].stem) not in stems:
                latest.clear()
                continue
            latest[stem] = at
            if len(latest) == len(stems) > 1:
                if (first := min(latest.values())) > content[0]:
                    yield self.words[first].start
                if at < content[-1]:
                    yield self.words[at + 1].start
                latest.clear()

    def extent(self, run: slice, text: str) -> tuple[int, int]:
        """Return what to take out of the text with a run, so that no mark or space which joined it on is left."""
        if run.stop < len(self.words):
            return self.words[run.start].start if run.start else self.start, self.words[run.stop].start
        if run.start:
            return _after(self.words[run.start - 1], text), _after(self.words[-1], text)
        if text.endswith(PASSAGE_END, 0, self.end) and self.start and not text.endswith(PASSAGE_END, 0, self.start):
            return len(text[: self.start].rstrip()), self.end - len(PASSAGE_END)
        is_last = self.end == len(text) and not text.endswith(PASSAGE_END)
        return len(text[: self.start].rstrip()) if is_last else self.start, self.end


def _after(word: Word, text: str) -> int:
    closing = _CLOSING.match(text, word.end)
    return closing.end() if closing else word.end


def read_sentences(text: str, breaks: Iterable[int] = ()) -> list[Sentence]:
    passages = (found.end() for found in regex.finditer(PASSAGE_END, text))
    starts = sorted({*sentence_starts(text), *passages, *breaks, len(text)})
    return [read_sentence(text, start, end) for start, end in pairwise(starts)]


def read_sentence(text: str, start: int, end: int) -> Sentence:
    found = list(_WORD.finditer(text, start, end))
    words = [Word(one.start(), one.end(), *_read(one[0][:_LONGEST_WORD], one is found[0])) for one in found]
    cuts = [0]
    for number, (before, word) in enumerate(pairwise(found), 1):
        gap = text[before.end() : word.start()]
        is_a_stop = "." in gap and gap[-1].isspace() and len(before[0]) > 2
        if is_a_stop or _MARK.search(gap) or _CONJUNCTION.fullmatch(word[0]) or number - cuts[-1] == _MOST_WORDS // 2:
            cuts.append(number)
    return Sentence(start, end, words, [*cuts, len(words)] if words else [])


@lru_cache(maxsize=65536)
def _read(word: str, is_first: bool) -> tuple[str, bool, bool, float]:
    """Return the fields of a `Word` that follow its offsets."""
    lower = word.lower()
    if lower in _STOP_WORDS:
        return lower, False, False, 0.0
    rarity = max(_COMMONEST_ZIPF - zipf(lower, "en"), 1.0)
    if word[0].isdigit():
        return word, True, True, rarity
    is_name = word[0].isupper() and not (is_first and lower in _ENGLISH.dictionary)
    return _ENDING.sub("", lower)[:_STEM], True, is_name, rarity
