"""Whether a spelling is a readable disguise of a word, and a text a disguise of another."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

import langcodes
import regex
from more_itertools import map_reduce
from rapidfuzz.distance import Prefix
from wordfreq.preprocess import preprocess_text

from textattack_probe.disguises.kinds import KINDS, Kind, Swap
from textattack_probe.language.morphology import is_real_word
from textattack_probe.language.profiles import get_language, plain
from textattack_probe.runtime.language.frequencies import frequencies
from textattack_probe.text.changes import LETTERS, WORD
from textattack_probe.text.spans import graphemes

_SHORTEST, _LONGEST = 2, 30
_MOST_ADDED = 8
_SHORTEST_PIECE = 3
_NUMBER = regex.compile(r"\p{N}")


def may_be_disguised(word: str, language: str) -> bool:
    """Whether a word may be disguised. A negation or a number may not, since a reader must not get it wrong."""
    record, small = get_language(language), plain(word)
    is_a_fact = record.is_negation(small) or small.endswith("n't") or small in record.number_words
    return _SHORTEST <= len(graphemes(word)) <= _LONGEST and not is_a_fact and not _NUMBER.search(word)


@lru_cache(maxsize=4096)
def swaps_by_style(word: str, kind: str, language: str) -> dict[str, list[Swap]]:
    letters = graphemes(word)
    swaps = KINDS[kind].swaps(letters, get_language(language)) if KINDS[kind].most(len(letters)) else ()
    return map_reduce(swaps, lambda swap: swap.style)


@lru_cache(maxsize=65536)
def kind_of(word: str, written: str, language: str) -> str | None:
    """The first kind that can write a word so, in any letter case. None if there is none, or it is not readable."""
    if written == word or not may_be_disguised(word, language):
        return None
    letters = graphemes(word)
    for name, kind in KINDS.items():
        counts = (_fewest_swaps(letters, written, own, kind) for own in swaps_by_style(word, name, language).values())
        if any(0 < count <= kind.most(len(letters)) for count in counts) and is_readable(word, written, name, language):
            return name
    return None


def _fewest_swaps(letters: Sequence[str], written: str, swaps: Sequence[Swap], kind: Kind) -> float:
    """How many of the swaps it takes to write the letters so. A change of case alone is one for each letter."""
    only_case = _small("".join(letters)) == _small(written)
    fold = _small if kind.takes_case and not only_case else str
    target, steps = fold(written), defaultdict(list)
    for swap in swaps:
        steps[swap.start].append((swap.end, fold(swap.new), 1))
    # For each number of letters used: from the length written to the fewest swaps.
    fewest: list[dict[int, float]] = [{0: 0}, *({} for _ in letters)]
    for place, letter in enumerate(letters):
        for length, count in fewest[place].items():
            for end, new, cost in [(place + 1, fold(letter), 0), *steps[place]]:
                if target.startswith(new, length):
                    fewest[end][length + len(new)] = min(count + cost, fewest[end].get(length + len(new), math.inf))
    return fewest[-1].get(len(target), math.inf)


def _small(text: str) -> str:
    """The text lowered letter by letter, since Greek's last sigma depends on what follows it."""
    return "".join(letter.lower() for letter in text)


def is_readable(word: str, written: str, kind: str, language: str) -> bool:
    """Whether a disguise keeps the bounds on readability other than its kind's number of swaps."""
    if kind == "stretched" and len(written) - len(word) > _MOST_ADDED:
        return False
    if kind == "masked":
        return _is_the_likeliest_reading(word, written, language)
    if kind == "spaced":
        return not any(_is_a_word_by_itself(piece, word, language) for piece in LETTERS.findall(written))
    return not (KINDS[kind].spells and _key(written, language) != _key(word, language) and _is_word(written, language))


def _key(word: str, language: str) -> str:
    return str(preprocess_text(word, langcodes.get(language)))


def _is_word(word: str, language: str) -> bool:
    return is_real_word(word, language) or get_language(language).is_negation(plain(word))


def _is_a_word_by_itself(piece: str, word: str, language: str) -> bool:
    """Whether a piece of a spaced word reads as a word of its own, as `man` does in `man.age`."""
    if plain(piece) in LETTERS.findall(plain(word)):
        return False
    length = len(graphemes(piece))
    is_negation = length > 1 and get_language(language).is_negation(plain(piece))
    return is_negation or (length >= _SHORTEST_PIECE and is_real_word(piece, language))


def _is_the_likeliest_reading(word: str, masked: str, language: str) -> bool:
    """Whether no commoner word fits the mask. A reader takes `c*ll` for `call`, so it is no mask of `cell`."""
    own, listed = _key(word, language), frequencies(language)
    pattern = regex.compile(r"\X".join(map(regex.escape, _key(masked, language).split("*"))))
    rivals = _commonest_first(language).get((own[0], own[-1]), [])
    likeliest = next((one for one in rivals if pattern.fullmatch(one)), own)
    return bool(listed.get(likeliest, 0) <= listed.get(own, 0))


@cache
def _commonest_first(language: str) -> dict[tuple[str, str], list[str]]:
    """The real words, by their first and last letters."""
    least = 10 ** (get_language(language).real_word_zipf - 9)
    words = (word for word, frequency in frequencies(language).items() if frequency >= least)
    return map_reduce(words, lambda word: (word[0], word[-1]))


def count_disguises(old: str, new: str, limit: int, language: str) -> int | None:
    """The fewest disguised words that make `new` of `old`, or None if `limit` of them cannot."""
    if old == new:
        return 0
    if not limit:
        return None
    at = Prefix.similarity(old, new)
    word = next((one for one in WORD.finditer(old) if one.end() >= at), None)
    if word is None or word.start() > at:
        return None
    following = WORD.search(old, word.end())
    gap, counts = old[word.end() : following.start() if following else None], []
    longest = 2 * len(unicodedata.normalize("NFD", word[0])) + _MOST_ADDED
    for end in range(word.start() + 1, min(word.start() + longest, len(new)) + 1):
        if new.startswith(gap, end) and kind_of(word[0], new[word.start() : end], language):
            rest = count_disguises(old[word.end() :], new[end:], limit - 1, language)
            if rest is not None:
                counts.append(rest + 1)
    return min(counts, default=None)
