"""English words that can mean the same, by the table of senses."""

from functools import lru_cache

from textattack_probe.language.morphology import lemmas
from textattack_probe.language.senses import senses

# How many of a word's senses count as common ones.
_SENSES, _SENSES_IN_A_CLUSTER = 4, 3


@lru_cache(maxsize=16384)
def synonyms(word: str, part_of_speech: str) -> tuple[str, ...]:
    """The dictionary forms that share a common sense with a lower-case word. For an adjective, also those at the head
    of its cluster or beside it: `huge` for `enormous`.
    """
    found = []
    for place, sense in enumerate(senses(word, part_of_speech, _SENSES)):
        found += [other for other, rank in sense.ranks.items() if rank < _SENSES]
        if part_of_speech == "ADJ" and place < _SENSES_IN_A_CLUSTER:
            cluster = (*sense.parents, *sense.children, *sense.sisters())
            found += [other for one in cluster for other in one.usual_words]
    own = lemmas(word).get(part_of_speech, ())
    return tuple(other for other in dict.fromkeys(found) if other.isalpha() and other.islower() and other not in own)


def mostly_mean_the_same(one: str, other: str) -> bool:
    """Whether two lower-case nouns have their commonest sense in common, and are mostly nouns: `film` and `movie`."""
    first = senses(one, most=1)
    is_only_a_noun = any(set(lemmas(word)) == {"NOUN"} for word in (one, other))
    return bool(first) and first == senses(other, most=1) and is_only_a_noun
