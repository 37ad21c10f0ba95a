"""What English words can mean, from a table that scripts/build_senses.py derives from WordNet 3.0."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from operator import itemgetter
from string import digits

from more_itertools import map_reduce

from textattack_probe.language.files import read_data
from textattack_probe.language.morphology import lemmas, zipf
from textattack_probe.language.profiles import ENGLISH

_COMMON = 3.3
# WordNet's lexicographer files.
PERSON = 18
_PARTS_OF_SPEECH = {0: "ADJ", 1: "ADJ", 2: "ADV", 44: "ADJ"} | dict.fromkeys(range(29, 44), "VERB")


@dataclass(eq=False, slots=True)
class Sense:
    """One meaning. `ranks` has its words, each with this sense's place among that word's own, from 0."""

    category: int
    is_instance: bool  # one named thing
    ranks: dict[str, int]
    parents: list["Sense"] = field(default_factory=list, repr=False)
    children: list["Sense"] = field(default_factory=list, repr=False)

    @property
    def usual_words(self) -> list[str]:
        """The words whose commonest sense this is."""
        return [word for word, rank in self.ranks.items() if not rank]

    def above(self) -> set["Sense"]:
        return {one for parent in self.parents for one in (parent, *parent.above())}

    def below(self, depth: int) -> Iterator["Sense"]:
        for child in self.children if depth else ():
            yield child
            yield from child.below(depth - 1)

    def sisters(self) -> list["Sense"]:
        return [child for parent in self.parents for child in parent.children if child is not self]


@cache
def every_sense() -> list[Sense]:
    rows = [line.split("\t") for line in read_data("senses.tsv").splitlines() if not line.startswith("#")]
    table = [Sense(int(kind.rstrip("*")), "*" in kind, dict(map(_ranked, words.split()))) for kind, words, _ in rows]
    for sense, (_, _, parents) in zip(table, rows, strict=True):
        for number in map(int, parents.split()):
            sense.parents.append(table[number])
            table[number].children.append(sense)
    return table


def _ranked(entry: str) -> tuple[str, int]:
    word = entry.rstrip(digits)
    return word.replace("_", " "), int(entry[len(word) :] or 0)


@cache
def _index() -> dict[str, list[tuple[int, Sense]]]:
    entries = ((word, (rank, sense)) for sense in every_sense() for word, rank in sense.ranks.items())
    return map_reduce(entries, itemgetter(0), itemgetter(1))


@lru_cache(maxsize=65536)
def senses(word: str, part_of_speech: str = "NOUN", most: int = 100) -> tuple[Sense, ...]:
    """The senses of a word in any inflection, or of a name with its capitals, the commonest first."""
    forms = dict.fromkeys([*lemmas(word).get(part_of_speech, ()), word]) if word.islower() else [word]
    found = [
        (rank, sense)
        for form in forms
        for rank, sense in _index().get(form, ())
        if _PARTS_OF_SPEECH.get(sense.category, "NOUN") == part_of_speech
    ]
    return tuple(dict.fromkeys(sense for _, sense in sorted(found, key=lambda pair: pair[0])))[:most]


@cache
def common_words(part_of_speech: str) -> tuple[str, ...]:
    """The common content words of a part of speech, in their dictionary form."""
    words = {word for sense in every_sense() for word in sense.usual_words if word.isalpha() and word.islower()}
    common = (word for word in sorted(words) if zipf(word, "en") >= _COMMON and not ENGLISH.is_stop_word(word))
    plain = (word for word in common if lemmas(word).get(part_of_speech, ("",))[0] == word)
    return tuple(word for word in plain if senses(word, part_of_speech) and word not in ENGLISH.number_words)


def is_listed(words: str) -> bool:
    """Whether the table has exactly this word or phrase, as any part of speech."""
    return words in _index()


def stands_for(new: str, old: str) -> bool:
    """Whether one noun or name is, in a common sense of each, the same as the other, or vaguer, or narrower."""
    news, olds = set(senses(new, most=3)), set(senses(old, most=3))
    return any(one in news or news & one.above() for one in olds) or any(olds & one.above() for one in news)
