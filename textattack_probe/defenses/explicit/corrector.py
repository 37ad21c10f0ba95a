"""Finds spelling corrections for a text's words."""

import math
from dataclasses import replace
from functools import lru_cache

import regex

from textattack_probe.defenses.explicit.edit_distance import EditDistanceMatcher
from textattack_probe.defenses.explicit.siamese import SiameseMatcher
from textattack_probe.defenses.explicit.vocabulary import is_known, targets_of
from textattack_probe.language.profiles import get_language
from textattack_probe.runtime.language.scripts import is_mostly_latin
from textattack_probe.runtime.restore.corrections import Correction
from textattack_probe.runtime.restore.disguises import Undisguiser
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.runtime.restore.spellings import is_a_slip
from textattack_probe.runtime.restore.words import LONGEST_WORD, WORDS_KEPT, blanked, is_in_code, key_of, spelt

_HIDDEN = r"\p{Default_Ignorable_Code_Point}"
_WORD = rf"{_HIDDEN}*+[\p{{L}}\p{{N}}](?:[\p{{L}}\p{{M}}\p{{N}}_{_HIDDEN}]|['’](?=\p{{L}}))*"
_TOKEN = regex.compile(rf"@[\w.-]+|(?P<word>{_WORD})|{_HIDDEN}+")
_CORRECTABLE = regex.compile(r"\p{Latin}[\p{Latin}\p{M}'’]{2,39}")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}")
_AFFIXES = regex.compile(r"^(?:un|non|over|anti)|(?:ly|ness|less|ish|s|keit|heit)$")

# All of these are logarithms to base 10.
_LISTED_BUT_RARE = -1.0  # such a word is often a misspelling that made it into the list
_A_NAME = -1.5  # but with a letter more than a word, as `revolut` has, it is mostly a name
_COMMONEST = -3.7  # or `the` and `with` would swallow every short typo near them
_SUSPICION = 1.5  # how much likelier a typo is from an attacker than from a writer
_CLOSE = 2.0  # how far behind the best correction of a non-word another is still plausible
_MOST_CONTEXT, _PAIR_SMOOTHING = 2.0, 300
_MOST_RIVALS = 4


class Corrector:
    """A noisy channel: a word's score is its frequency times the chance of the slip. Real words are never rewritten."""

    def __init__(self, lexicon: Lexicon, siamese: SiameseMatcher | None, context: bool) -> None:
        self.lexicon, self.siamese, self.context = lexicon, siamese, context
        self._undisguiser = Undisguiser(lexicon)
        self._edit_distance = EditDistanceMatcher(targets_of(lexicon), get_language(lexicon.language.code).keyboard)
        self._options = lru_cache(WORDS_KEPT)(self._find_options)

    def __reduce__(self) -> tuple[object, ...]:
        return Corrector, (self.lexicon, self.siamese, self.context)

    def corrections(self, text: str) -> list[Correction]:
        """The words that are changed or in doubt, in order. What lies beyond the cap on the work stays."""
        text = blanked(text[: self._undisguiser.reach(text)])
        latin = is_mostly_latin(text)
        tokens = [match for match in _TOKEN.finditer(text) if match["word"] and len(match[0]) <= 5 * LONGEST_WORD]
        words = [self._folded(match[0], latin) for match in tokens]
        options = [
            {key_of(word): 0.0} if is_in_code(text, *match.span()) else self._options(word)
            for match, word in zip(tokens, words, strict=True)
        ]
        keys = (
            key_of(word) if is_known(word, self.lexicon) else max(own, key=own.__getitem__)
            for word, own in zip(words, options, strict=True)
        )
        likeliest = ["", *keys, ""]
        corrections = []
        for place, (match, word, own) in enumerate(zip(tokens, words, options, strict=True)):
            correction = Correction(match.start(), match.end(), spelt(likeliest[place + 1], word))
            if self.context and len(own) > 1:
                fits = {key: own[key] + self._fit(likeliest[place], key, likeliest[place + 2]) for key in own}
                correction = self._in_context(correction, word, fits)
            if correction.rivals or correction.best != match[0]:
                corrections.append(correction)
        return corrections

    def _folded(self, word: str, is_among_latin: bool) -> str:
        """The word without look-alike or invisible characters, and without digits for letters."""
        return word if word.isascii() and word.isalpha() else self._undisguiser.plain(word, False, is_among_latin)

    def _fit(self, before: str, key: str, after: str) -> float:
        """The logarithm of how much likelier a word is between these two than anywhere."""
        seen = (self.lexicon.pairs.get(pair, 0) for pair in (f"{before} {key}", f"{key} {after}"))
        expected = _PAIR_SMOOTHING * 10 ** self.lexicon.log_share(key)
        return sum(min(_MOST_CONTEXT, math.log10(1 + n / expected)) for n in seen if n)

    def _is_coined(self, key: str) -> bool:
        """Whether it is a real word with a prefix or an ending that writers add freely."""
        stem = _AFFIXES.sub("", key)
        stems = (stem, stem.removesuffix("i") + "y") if stem != key and len(stem) > 3 else ()
        return any(is_known(one, self.lexicon) for one in stems)

    def _in_context(self, correction: Correction, word: str, scores: dict[str, float]) -> Correction:
        real = is_known(word, self.lexicon)
        best = key_of(word) if real else max(scores, key=scores.__getitem__)
        floor = scores[best] - (_SUSPICION if real else _CLOSE)
        rivals = sorted((key for key in scores if key != best and scores[key] > floor), key=lambda key: -scores[key])
        plausible = tuple((spelt(key, word), scores[key] - floor) for key in rivals[:_MOST_RIVALS])
        return replace(correction, best=spelt(best, word), rivals=plausible)

    def _find_options(self, word: str) -> dict[str, float]:
        """The scores of the word itself and of those it could stand for."""
        key, real = key_of(word), is_known(word, self.lexicon)
        if not _CORRECTABLE.fullmatch(word) or _INNER_CAPITAL.search(word) or (real and not self.context):
            return {key: 0.0}
        own = min(self.lexicon.log_share(key), _COMMONEST)
        if key in self.lexicon.language.rare_words and not real:
            return {key: 0.0}
        if not real and self.lexicon.share(key):
            own += _LISTED_BUT_RARE
        if self.siamese and not real:
            nearest = self.siamese.nearest(key)
            return {nearest or key: own} if not self.context else {**self._slips(key, far=False), nearest or key: 0.0}
        # A capitalised stranger is more often a name, and `loopiness` a coinage, than a word with two slips.
        return {key: own, **self._slips(key, far=not real and word.islower() and not self._is_coined(key))}

    def _slips(self, key: str, *, far: bool) -> dict[str, float]:
        near = self._edit_distance.near(key, far=far)
        if self.lexicon.share(key) and not is_known(key, self.lexicon):
            near |= {word: near[word] + _A_NAME for word in near if len(word) < len(key) and not is_a_slip(word, key)}
        return {word: min(self.lexicon.log_share(word), _COMMONEST) + chance for word, chance in near.items()}
