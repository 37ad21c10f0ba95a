"""Cuts a stream of letters into its likeliest words. Costs are negative logarithms to base 10 of probabilities."""

import heapq
import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from wordfreq import available_languages

from ..language.frequencies import words_by_centibel

# What one place of a stream may be read as, each at a cost. The first is how it is written, and "" leaves it out.
Choices = tuple[tuple[str, float], ...]
# A place that is likely to lie between two words.
GAP: Choices = (("", 0.7),)

_RAREST = 650  # In wordfreq's centibels: once in three million words.
# The training texts count for as much as the language at large once they have this many words, and never for more.
_FULL_WEIGHT = 20_000
_LONGEST_WORD = 40
# The cost of starting an unlisted word or a number, and of each of its characters.
_UNLISTED, _NUMBER = (6.0, 1.3), (2.5, 0.6)
# The choices in one word may cost so much, and so much more for each of its letters.
_MOST_MENDING, _MENDING_A_LETTER = 1.8, 0.4
_MOST_OPEN_WORDS = 24

# From the letters of an unfinished word, to the cost so far and the word's first place.
_Begun = dict[str, tuple[float, int]]
# The cost of the best reading that ends at a place, and its last word's first place and letters, if that is listed.
_End = tuple[float, int, str | None]


class Word(NamedTuple):
    text: str
    start: int
    end: int
    cost: float
    is_listed: bool


def listed_words(language: str) -> list[list[str]]:
    """Return wordfreq's words, in a list for each centibel of frequency."""
    if language not in available_languages():
        raise ValueError(f"wordfreq has no word frequencies for the language {language!r}.")
    return words_by_centibel(language)[:_RAREST]


class Segmenter:
    """The words of a language and of the training texts, each under the letters that `fold` leaves of it."""

    def __init__(self, language: str, counts: Mapping[str, int], fold: Callable[[str], str]) -> None:
        shares: dict[str, float] = defaultdict(float)
        self._spellings: dict[str, str] = {}
        total = max(sum(counts.values()), _FULL_WEIGHT)
        # Of the words with the same letters, the model knows the training texts' spelling best.
        own = [(count / total, [word]) for word, count in sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))]
        for share, words in [*own, *((10 ** (-at / 100), words) for at, words in enumerate(listed_words(language)))]:
            for word in words:
                key = fold(word)
                if key and len(key) <= _LONGEST_WORD and (key.isalpha() or not any(map(str.isdigit, key))):
                    shares[key] += share
                    self._spellings.setdefault(key, word)
        self._costs = {"": 0.0} | {key: -math.log10(share / 2) for key, share in shares.items()}
        for key in shares:
            while (key := key[:-1]) not in self._costs:
                self._costs[key] = math.inf  # Only the start of a word.

    def cut(self, letters: str) -> list[Word]:
        return self.read([((letter, 0.0),) for letter in letters])

    def read(self, stream: Sequence[Choices], pair_choices: Callable[[str], Choices] | None = None) -> list[Word]:
        """Return the cheapest reading, by Viterbi's algorithm. `pair_choices` are those of two places at once."""
        cost_of = self._costs.get
        ends: list[_End] = [(0.0, 0, None)]
        begun: _Begun = {}
        # The unfinished words before the last letter, that letter, and what the places since have cost.
        earlier: _Begun = {}
        last, between = "", 0.0
        best, run_cost, run_start, run_kind = 0.0, math.inf, 0, _UNLISTED
        for place, choices in enumerate(stream):
            written = choices[0][0]
            between += choices[0][1]
            if choices is GAP:
                begun, run_cost = {key: (cost + GAP[0][1], start) for key, (cost, start) in begun.items()}, math.inf
                ends.append((best, place, ""))
                continue
            begun[""] = best, place
            kind = _NUMBER if written.isdigit() else _UNLISTED
            if kind is not run_kind or best + kind[0] < run_cost:
                run_cost, run_start, run_kind = best + kind[0], place, kind
            run_cost += kind[1]
            best, best_start, best_key = run_cost, run_start, None
            steps = [(begun, choices)]
            if pair_choices and written:
                steps.append((earlier, tuple((new, cost + between) for new, cost in pair_choices(last + written))))
                earlier, last, between = begun, written, 0.0
            longer: _Begun = {}
            for words, additions in steps:
                for letters, extra in additions:
                    for key, (cost, start) in words.items():
                        if (own := cost_of(key := key + letters)) is not None:
                            cost += extra
                            if extra and cost - ends[start][0] > _MOST_MENDING + _MENDING_A_LETTER * len(key):
                                continue
                            if key not in longer or cost < longer[key][0]:
                                longer[key] = cost, start
                            if cost + own < best:
                                best, best_start, best_key = cost + own, start, key
            ends.append((best, best_start, best_key))
            begun = longer if len(longer) <= _MOST_OPEN_WORDS else _most_promising(longer, ends)
        return self._words(stream, ends)

    def _words(self, stream: Sequence[Choices], ends: Sequence[_End]) -> list[Word]:
        words, end = [], len(stream)
        while end:
            cost, start, key = ends[end]
            if key is None:
                text = unicodedata.normalize("NFC", "".join(choices[0][0] for choices in stream[start:end]))
            else:
                text = self._spellings.get(key, "")
            if text:
                # wordfreq writes a Greek word's last sigma like the others.
                text = text[:-1] + "ς" if text[-1] == "σ" else text
                words.append(Word(text, start, end, cost - ends[start][0], key is not None))
            end = start
        return words[::-1]


def _most_promising(begun: _Begun, ends: Sequence[_End]) -> _Begun:
    """Keep the words that have come furthest for the least cost of their own."""

    def rank(key: str) -> float:
        cost, start = begun[key]
        return cost - ends[start][0] - _MENDING_A_LETTER * len(key)

    return {key: begun[key] for key in heapq.nsmallest(_MOST_OPEN_WORDS, begun, key=rank)}


def cost_of(words: Iterable[Word]) -> float:
    return sum(word.cost for word in words)
