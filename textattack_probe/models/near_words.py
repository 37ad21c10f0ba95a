"""An English word's synonyms, from the table of senses and from the nearest embeddings."""

from functools import lru_cache

from textattack_probe.language.morphology import lemmas
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.language.senses import common_words
from textattack_probe.language.swaps import synonyms_in_place
from textattack_probe.language.synonyms import synonyms
from textattack_probe.models.word_vectors import WordVectors

_NEAREST, _MIN_COSINE = 8, 0.38


def near_words(left: str, old: str, right: str) -> tuple[str, ...]:
    """What may stand in an English word's place, by its meaning alone."""
    return synonyms_in_place(left, old, right, _listed_or_near)


@lru_cache(maxsize=16384)
def _listed_or_near(word: str, part_of_speech: str) -> list[str]:
    """The table lacks many pairs, such as `occasionally` and `sometimes`."""
    vectors = WordVectors(ENGLISH.helper(ENGLISH.masked_lm, "masked language model"), masked=True)
    lemma = lemmas(word)[part_of_speech][0]
    nearest = vectors.nearest(lemma, common_words(part_of_speech), _NEAREST) if vectors.knows(lemma) else []
    near = (other for other, cosine in nearest if cosine >= _MIN_COSINE and other != lemma)
    return [*synonyms(word, part_of_speech), *near]
