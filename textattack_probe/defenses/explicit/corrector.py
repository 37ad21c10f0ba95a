"""Finds spelling corrections for a text's words."""

from dataclasses import replace

import regex
from lru import LRU

from textattack_probe.defenses.explicit.edit_distance import EditDistanceMatcher
from textattack_probe.defenses.explicit.folding import fold
from textattack_probe.defenses.explicit.siamese import SiameseMatcher
from textattack_probe.defenses.spelling.corrections import Correction
from textattack_probe.defenses.spelling.vocabulary import Vocabulary, key_of
from textattack_probe.language.profiles import get_language
from textattack_probe.language.scripts import is_mostly_latin
from textattack_probe.text.addresses import ADDRESS_PATTERN
from textattack_probe.text.casing import match_case

_HIDDEN = r"\p{Default_Ignorable_Code_Point}"
_WORD = rf"{_HIDDEN}*+[\p{{L}}\p{{N}}](?:[\p{{L}}\p{{M}}\p{{N}}_{_HIDDEN}]|['’](?=\p{{L}}))*"
_TOKEN = regex.compile(rf"{ADDRESS_PATTERN}|(?P<word>{_WORD})|{_HIDDEN}+")
_CORRECTABLE = regex.compile(r"\p{Latin}[\p{Latin}\p{M}'’]{2,39}")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}")

# All of these are logarithms to base 10.
_LISTED_BUT_RARE = -1.0  # such a word is often a misspelling that made it into the list
_COMMONEST = 5.3  # or `the` and `with` would swallow every short typo near them
_SUSPICION = 1.5  # how much likelier a typo is from an attacker than from a writer
_CLOSE = 2.0  # how far behind the best correction of a non-word another is still plausible
_MOST_RIVALS = 4


class Corrector:
    """A noisy channel: a word's score is its frequency times the chance of the slip. Real words are never rewritten."""

    def __init__(self, vocabulary: Vocabulary, siamese: SiameseMatcher | None, context: bool) -> None:
        self.vocabulary, self.siamese, self.context = vocabulary, siamese, context
        self._edit_distance = EditDistanceMatcher(vocabulary.targets, get_language(vocabulary.language).keyboard)
        self._known: LRU[str, dict[str, float]] = LRU(100_000)

    def __reduce__(self) -> tuple[object, ...]:
        return Corrector, (self.vocabulary, self.siamese, self.context)

    def corrections(self, text: str) -> list[Correction]:
        """The words that are changed or in doubt, in order."""
        latin = is_mostly_latin(text)
        tokens = [match for match in _TOKEN.finditer(text) if match["word"]]
        words = [fold(match[0], self.vocabulary.is_real, among_latin=latin) for match in tokens]
        options = [self._options(word) for word in words]
        keys = (
            key_of(word) if self.vocabulary.is_real(word) else max(own, key=own.__getitem__)
            for word, own in zip(words, options, strict=True)
        )
        likeliest = ["", *keys, ""]
        corrections = []
        for place, (match, word, own) in enumerate(zip(tokens, words, options, strict=True)):
            correction = Correction(match.start(), match.end(), _spelt(likeliest[place + 1], word))
            if self.context and len(own) > 1:
                fits = {key: own[key] + self.vocabulary.fit(likeliest[place], key, likeliest[place + 2]) for key in own}
                correction = self._in_context(correction, word, fits)
            if correction.rivals or correction.best != match[0]:
                corrections.append(correction)
        return corrections

    def _in_context(self, correction: Correction, word: str, scores: dict[str, float]) -> Correction:
        real = self.vocabulary.is_real(word)
        best = key_of(word) if real else max(scores, key=scores.__getitem__)
        floor = scores[best] - (_SUSPICION if real else _CLOSE)
        rivals = sorted((key for key in scores if key != best and scores[key] > floor), key=lambda key: -scores[key])
        plausible = tuple((_spelt(key, word), scores[key] - floor) for key in rivals[:_MOST_RIVALS])
        return replace(correction, best=_spelt(best, word), rivals=plausible)

    def _options(self, word: str) -> dict[str, float]:
        """The scores of the word itself and of those it could stand for."""
        if word not in self._known:
            self._known[word] = self._find_options(word)
        options: dict[str, float] = self._known[word]
        return options

    def _find_options(self, word: str) -> dict[str, float]:
        key, real, zipf = key_of(word), self.vocabulary.is_real(word), self.vocabulary.zipf
        if not _CORRECTABLE.fullmatch(word) or _INNER_CAPITAL.search(word) or (real and not self.context):
            return {key: 0.0}
        own = min(zipf(key), _COMMONEST)
        if not real and self.vocabulary.share(key):
            own += _LISTED_BUT_RARE
        if self.siamese and not real:
            nearest = self.siamese.nearest(key)
            return {nearest or key: own} if not self.context else {**self._slips(key, far=False), nearest or key: 9.0}
        # A capitalised stranger is more often a name, and `loopiness` a coinage, than a word with two slips.
        return {key: own, **self._slips(key, far=not real and word.islower() and not self.vocabulary.is_coined(key))}

    def _slips(self, key: str, *, far: bool) -> dict[str, float]:
        near = self._edit_distance.near(key, far=far)
        return {word: min(self.vocabulary.zipf(word), _COMMONEST) + chance for word, chance in near.items()}


def _spelt(key: str, written: str) -> str:
    """A vocabulary word in the case and with the apostrophe of the word that it replaces."""
    if key == key_of(written):
        return written
    return match_case(key.replace("'", "’") if "’" in written else key, written)
