"""Common words of the same kind as another: near it in WordNet's tree and in a language model's embeddings."""

from collections.abc import Iterable
from functools import lru_cache

from textattack_probe.language.morphology import conjugate, lemmas, zipf
from textattack_probe.language.senses import Sense, common_words, senses, stands_for
from textattack_probe.language.tagger import HantaTagger, coarse
from textattack_probe.models.word_vectors import WordVectors

_SENSES, _NEAREST = 3, 150
# Added to the cosine.
_A_SISTER, _A_COUSIN, _OF_THE_KIND, _A_RARER_SENSE = 0.12, 0.06, 0.2, -0.03
# A plural that is rarer than this many powers of ten below its singular belongs to a mass noun.
_COUNTED_WITHIN = 0.95
# WordNet's files of animals, artifacts, the body, food, groups, natural objects, people, plants and substances.
_CONCRETE = (5, 6, 8, 13, 14, 17, 18, 20, 27)
_THINGS = (5, 6, 15, 18)  # of animals, artifacts, places and people, whose plurals may be rarer still

# Each word with its nearness, the nearest first.
Near = dict[str, float]


def is_counted(noun: str) -> bool:
    plural = conjugate(noun, "NN2")
    is_a_thing = any(sense.category in _THINGS for sense in senses(noun, most=1))
    return plural != noun and zipf(plural, "en") > zipf(noun, "en") - _COUNTED_WITHIN * (1.7 if is_a_thing else 1)


def is_concrete(noun: str) -> bool:
    return any(sense.category in _CONCRETE for sense in senses(noun, most=1))


def singular(noun: str) -> str:
    return lemmas(noun).get("NOUN", (noun,))[0]


class Neighbours:
    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors

    def nouns(self, noun: str, kind: str = "") -> Near:
        """Near nouns, in the singular. `kind` is a noun that names what is wanted, as `weapon` does of `sword`."""
        wanted = set(senses(kind, most=_SENSES))
        own = [sense for sense in senses(noun) if not sense.is_instance]
        own = [sense for sense in own if wanted & sense.above()][:1] or own[:_SENSES]
        related = (word for sense in own[:1] for one in (sense, *_ancestors(sense)) for word in one.ranks)
        known = next(filter(self.vectors.knows, [noun, singular(noun), *related] if own else []), None)
        near = {}
        # The kind's own vector draws the search to the right sense of `country` in `country music`.
        for word, cosine in self._nearest(f"{known} {known} {kind}".strip(), "NOUN") if known else ():
            usual = senses(word, most=1)[0]
            bonuses = [_kinship(usual, sense) + rank * _A_RARER_SENSE for rank, sense in _alike(own, usual)]
            is_of_the_kind = any(wanted & sense.above() for sense in senses(word, most=2))
            is_the_same = stands_for(word, noun) or share_a_stem(word, noun) or usual in wanted
            if (bonuses or is_of_the_kind) and not is_the_same:
                near[word] = cosine + max(bonuses, default=0.0) + _OF_THE_KIND * is_of_the_kind
        return dict(sorted(near.items(), key=lambda pair: -pair[1]))

    def adjectives(self, adjective: str) -> Near:
        """Near adjectives that do not share this one's cluster of senses."""
        own = _clusters(adjective)
        related = (
            word for sense in senses(adjective, "ADJ", 1) for one in (sense, *sense.parents) for word in one.ranks
        )
        adjective = next(filter(self.vectors.knows, [adjective, *related]), "traditional")
        return {word: cosine for word, cosine in self._nearest(adjective, "ADJ") if not own & _clusters(word)}

    def _nearest(self, words: str, part_of_speech: str) -> list[tuple[str, float]]:
        nearest = self.vectors.nearest(words, common_words(part_of_speech), _NEAREST)
        others = ((word, cosine) for word, cosine in nearest if not share_a_stem(word, words.split()[0]))
        return [(word, cosine) for word, cosine in others if is_mainly(word, part_of_speech)]


@lru_cache(maxsize=65536)
def is_mainly(word: str, part_of_speech: str) -> bool:
    return coarse(HantaTagger().tag([word])[0]) == part_of_speech


def _alike(own: Iterable[Sense], other: Sense) -> list[tuple[int, Sense]]:
    return [(rank, sense) for rank, sense in enumerate(own) if sense.category == other.category]


def _kinship(one: Sense, other: Sense) -> float:
    if set(one.parents) & set(other.parents):
        return _A_SISTER
    return _A_COUSIN if set(_ancestors(one)) & set(_ancestors(other)) else 0.0


def _ancestors(sense: Sense) -> list[Sense]:
    return [one for parent in sense.parents for one in (parent, *parent.parents)]


def _clusters(adjective: str) -> set[Sense]:
    return {one for sense in senses(adjective, "ADJ", _SENSES) for one in (sense, *sense.parents)}


def share_a_stem(one: str, other: str) -> bool:
    return one[:5] == other[:5] or one in other or other in one or singular(one) == singular(other)
