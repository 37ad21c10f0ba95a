"""English opposites, from a table that scripts/build_antonyms.py derives from WordNet 3.0."""

from collections import defaultdict
from functools import cache

from textattack_probe.language.files import read_data
from textattack_probe.language.morphology import all_lemmas
from textattack_probe.language.profiles import Language


@cache
def _rows(kind: str) -> list[list[str]]:
    rows = (line.split("\t") for line in read_data("antonyms.tsv").splitlines())
    return [row[1:] for row in rows if row[0] == kind]


@cache
def _direct(part_of_speech: str) -> dict[str, tuple[str, str]]:
    return {word: (common, every) for word, common, every in _rows(part_of_speech)}


@cache
def _poles() -> dict[str, set[int]]:
    """The adjective clusters that each word is in. Clusters `n` and `-n` are opposed."""
    poles = defaultdict(set)
    for number, (one_side, other_side) in enumerate(_rows("POLES"), start=1):
        for pole, words in ((number, one_side), (-number, other_side)):
            for word in words.split():
                poles[word].add(pole)
    return dict(poles)


def antonyms(lemma: str, part_of_speech: str, *, rare_senses: bool = False) -> list[str]:
    """The direct antonyms of a NOUN, VERB, ADJ or ADV, those of its commonest sense first."""
    return _direct(part_of_speech).get(lemma, ("", ""))[rare_senses].split()


def are_opposed(first: str, second: str, language: Language) -> bool:
    """Whether two lower-case words are antonyms, direct or not, or differ by a negating affix."""
    for word, other in ((first, second), (second, first)):
        if any(word == prefix + other for prefix in language.negating_prefixes):
            return True
        if word.endswith("less") and other == word.removesuffix("less") + "ful":
            return True
    if language.code != "en":
        return False
    others = all_lemmas(second)
    other_poles = {-pole for other in others for pole in _poles().get(other, ())}
    return any(
        other_poles & _poles().get(lemma, set())
        or any(others.intersection(antonyms(lemma, kind, rare_senses=True)) for kind in ("NOUN", "VERB", "ADJ", "ADV"))
        for lemma in all_lemmas(first)
    )
