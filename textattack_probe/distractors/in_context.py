"""Near words that also fit the sentence in which a word stands, so that more distractors make sense."""

import math
import re

from textattack_probe.distractors.neighbours import Near, Neighbours, is_mainly, share_a_stem, singular
from textattack_probe.distractors.writer import DistractorWriter
from textattack_probe.language.morphology import lemmas, zipf
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.language.senses import senses, stands_for
from textattack_probe.models.masked_lm import MaskedLanguageModel, MaskedPlace
from textattack_probe.models.word_vectors import WordVectors

_PROPOSED, _AROUND = 60, 120  # words, and characters
# A masked model prefers a common word anywhere. So much of that preference is taken back.
_AGAINST_COMMONNESS = 0.5
# These bring a fit in nats onto the scale of a cosine, on which a good one is worth as much as an opposite.
_OFFSET, _A_NAT = 0.9, 0.05
_KEPT = 12
_BY_EMBEDDING = 0.5  # the weight of a word's nearness out of context


class NeighboursInContext(Neighbours):
    """Asks a masked language model what could stand beside a word, as in `the brain and ___`, and in its place."""

    def __init__(self, vectors: WordVectors, model: MaskedLanguageModel, sentence: str) -> None:
        super().__init__(vectors)
        self.model, self.sentence = model, sentence

    def nouns(self, noun: str, kind: str = "") -> Near:
        return self._fitting(noun, "NOUN", super().nouns(noun, kind))

    def adjectives(self, adjective: str) -> Near:
        return self._fitting(adjective, "ADJ", super().adjectives(adjective))

    def _fitting(self, word: str, part_of_speech: str, near: Near) -> Near:
        if not (found := re.search(rf"(?i)\b{re.escape(word)}\b", self.sentence)):
            return near
        left, right = self.sentence[: found.start()][-_AROUND:], self.sentence[found.end() :][:_AROUND]
        beside, instead = MaskedPlace(f"{left}{word} and ", right), MaskedPlace(left, right)
        proposed = [one for one in self.model.fill([beside], _PROPOSED)[0] if _is_another(one, word, part_of_speech)]
        chances = zip(*(self.model.log_chances(gap, proposed) for gap in (beside, instead)), strict=True)
        scores: dict[str, float] = {}
        for one, (first, second) in zip(proposed, chances, strict=True):
            plain = singular(one) if part_of_speech == "NOUN" else one
            fit = ((first or 0) + (second or 0)) / 2 - _AGAINST_COMMONNESS * math.log(10) * zipf(one, "en")
            scores.setdefault(plain, _OFFSET + _A_NAT * fit + _BY_EMBEDDING * near.get(plain, 0.0))
        ranked = sorted(scores, key=lambda one: -scores[one])[:_KEPT]
        return {one: scores[one] for one in ranked} or near


def _is_another(new: str, old: str, part_of_speech: str) -> bool:
    """Whether it is a common word of that part of speech, and no other way to say the old one."""
    is_common = part_of_speech in lemmas(new) and senses(new, part_of_speech) and not ENGLISH.is_stop_word(new)
    if not is_common or new in ENGLISH.number_words or share_a_stem(new, old):
        return False
    shares_a_sense = set(senses(new, part_of_speech, 3)) & set(senses(old, part_of_speech, 3))
    return is_mainly(new, part_of_speech) and not (shares_a_sense or stands_for(new, old))


class ContextualWriter(DistractorWriter):
    """Writes as AddSent does, but takes its near words from `NeighboursInContext`. The best fits come first."""

    _fakes_within = 5.0

    def _neighbours(self, sentence: str) -> Neighbours:
        model = MaskedLanguageModel(ENGLISH.helper(ENGLISH.masked_lm, "masked language model"), ENGLISH.code)
        return NeighboursInContext(self._helpers.vectors, model, sentence)
