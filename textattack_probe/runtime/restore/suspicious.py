"""The reading of a text by someone who takes every odd word for a disguise."""

from functools import lru_cache

import regex

from .corrections import Correction, rewrite
from .folding import plain_spellings
from .lexicon import Lexicon
from .spellings import one_respelling_away, two_respellings_away
from .words import LONGEST_WORD, WORDS_KEPT, blanked, key_of

_TOKEN = regex.compile(r"[\p{L}\p{M}\p{N}\p{Cf}@$!*€£|+¢'’]++")
_SHORTEST = 3


class SuspiciousReader:
    """The likeliest reading spares what may be a name, a code or an abbreviation, as `71P` and `DMN` may. That would
    leave an attacker short words in capitals, and a detector loses nothing by one more view.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._word = lexicon, lru_cache(WORDS_KEPT)(self._commonest_word)

    def __reduce__(self) -> tuple[object, ...]:
        return SuspiciousReader, (self._lexicon,)

    def read(self, text: str) -> str:
        corrections = []
        for token in _TOKEN.finditer(blanked(text)):
            written = token[0].rstrip("!")
            if _SHORTEST <= len(written) <= LONGEST_WORD and (word := self._word(written)) != key_of(written):
                corrections.append(Correction(token.start(), token.start() + len(written), word))
        return rewrite(text, corrections)

    def _commonest_word(self, written: str) -> str:
        """Return what it is in leetspeak or spelled by ear. Nobody disguises a stop word."""
        lexicon, key = self._lexicon, key_of(written)
        if lexicon.is_real(written) or key in lexicon.seen or not any(map(str.isalpha, written)):
            return key
        if written.isalpha():
            words = one_respelling_away(key, lexicon)
            words += [] if any(map(lexicon.is_real, words)) else two_respellings_away(key, lexicon)
        else:
            words = list(map(key_of, plain_spellings(written, lexicon.language.alphabet)))
        real = (word for word in words if lexicon.is_real(word) and word not in lexicon.language.stop_words)
        return max([key, *sorted(real)], key=lexicon.log_share)
