"""Undoes the disguises that no typo explains. Those that pass for a typo are weighed with the typos."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from ..invisible import without_invisible
from ..language.scripts import script_of
from . import folding
from .corrections import Correction
from .lexicon import Lexicon
from .spellings import one_edit_away, unstretched
from .words import CAMEL_CASE, LONGEST_WORD, WORDS_KEPT, blanked, key_of, looks_like_a_name, spelt

_GLYPH = r"[\p{L}\p{M}\p{N}\p{Default_Ignorable_Code_Point}Ⓐ-ⓩ@$!¡*€£|+¢]"
_TOKEN = regex.compile(rf"{_GLYPH}++(?:['’._-]{_GLYPH}++)*+")
_PART = regex.compile(rf"{_GLYPH}+")
_NUMBERED = regex.compile(r"\d\d+\p{L}+|\p{L}+\d{3,}\p{L}*|\p{L}\d|[\d$](?P<stem>\p{L}{3,})|(?P<stem>\p{L}{3,})\d+")
_JOINT = regex.compile(r"(['’._-]|[!¡*|+]{3,})")
_FRAME = regex.compile(r"([!¡*|+]*)(.*?)([!*|+]*)", regex.DOTALL)
_SEPARATOR = regex.compile(r"[._-]")
_PLAIN = regex.compile(r"[\p{L}\p{M}'’]+")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}")
_QUANTITY = regex.compile(r"(?i)\p{Sc}?\d+(?:st|nd|rd|th|[ap]m|[a-z])?|\p{Sc}\d.*|\p{L}\d{2,}|\d{3,}\p{L}+")
_LETTER = regex.compile(r"\p{L}")
_LONGEST_TOKEN = 3 * LONGEST_WORD
# The cap on the work for one text: in characters, and in tokens that are no words.
MOST_CHARACTERS, MOST_STRANGERS = 100_000, 2_000

# Logarithms to base 10. A listed spelling, such as `café` or `5am`, stays unless its plain word is this much commoner.
_LEAD = 2.5
# How common a word must be for one or two letters to give it away, and for a short one to be taken from a code.
_SHORT_WORDS = {0: 0.0, 1: 0.0, 2: -3.2, 3: -5.0}
_COMMONEST = -4.0  # Few would disguise `as` or `but`.
_A_COLLAPSE, _EXACT = -0.8, 1.0


class Undisguiser:
    """Reads a token as a known word if it is a disguise of one. Anything else stays."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon, self.language = lexicon, lexicon.language
        self.guess = lru_cache(WORDS_KEPT)(self._token)

    def reach(self, text: str) -> int:
        """How much of the text is within the cap on the work. The rest is left as it is."""
        if len(text) < 2 * MOST_STRANGERS:
            return len(text)
        strangers = 0
        for token in _PART.finditer(text, 0, MOST_CHARACTERS):
            if _LETTER.search(token[0]) and not self.lexicon.is_real(token[0].rstrip("!")):
                strangers += 1 + len(token[0]) // LONGEST_WORD
            if strangers > MOST_STRANGERS or token.end() == MOST_CHARACTERS < len(text):
                return int(token.start())
        return min(len(text), MOST_CHARACTERS)

    def corrections(self, text: str) -> list[Correction]:
        tokens = list(_TOKEN.finditer(blanked(text)))
        corrections = []
        for place, token in enumerate(tokens):
            written = token[0]
            is_name = not written.islower() and looks_like_a_name(text, token.start(), written)
            is_alone = (written.isascii() and self.language.script == "LATIN") or all(
                script_of(other[0][:LONGEST_WORD]) in (self.language.script, None)
                for other in tokens[max(place - 1, 0) : place + 2]
                if other is not token
            )
            if (plain := self.plain(written, is_name, is_alone)) != written:
                corrections.append(Correction(token.start(), token.end(), plain))
        return corrections

    def plain(self, written: str, is_name: bool, is_alone: bool) -> str:
        """The token without its disguise. `is_alone` says that no word beside it is in another script."""
        visible = written
        if not written.isascii() and any(map(str.isalpha, written)):
            visible = without_invisible(written)
        if len(visible) > _LONGEST_TOKEN:  # A tail of marks or of other words must not hide a disguise.
            pieces = _JOINT.split(visible)
            return "".join(one if len(one) > LONGEST_WORD else self.plain(one, is_name, is_alone) for one in pieces)
        guess = self.guess(visible, is_name, is_alone)
        return visible if guess == visible or self.is_numbered(visible) else guess

    def is_numbered(self, written: str) -> bool:
        """Whether it may as well be a name with a number or a variable, as `49ers`, `power5` and `$top` are."""
        found = len(written) <= LONGEST_WORD and _NUMBERED.fullmatch(written)
        return bool(found and (not found["stem"] or self.lexicon.is_a_word(key_of(found["stem"]))))

    def _token(self, written: str, is_name: bool, is_alone: bool) -> str:
        if written.isascii() and written.isalpha() and written.islower() and not folding.STRETCH.search(written):
            return written
        if whole := self._framed(written, is_name, is_alone):
            return whole
        if _PART.fullmatch(written) or "_" in written or any(map(_QUANTITY.fullmatch, _PART.findall(written))):
            return written
        return str(_PART.sub(lambda part: self._part(part[0], is_name, is_alone), written))

    def _part(self, written: str, is_name: bool, is_alone: bool) -> str:
        return written if self.is_numbered(written) else self._framed(written, is_name, is_alone) or written

    def _framed(self, written: str, is_name: bool, is_alone: bool) -> str | None:
        """A mark at either end may be punctuation, which is tried first, or a letter."""
        before, core, after = map(str, _FRAME.fullmatch(written).groups())
        if not core or (_PLAIN.fullmatch(core) and self._is_as_meant(core) and not after.startswith("**")):
            return written
        if before.startswith("*") and after.endswith("*"):  # Markdown
            return before + (self._word(core, is_name, is_alone) or core) + after
        lead, trail = len(before), len(after)
        frames = [(lead, trail), (max(lead - 1, 0), trail), (lead, max(trail - 1, 0)), (0, 0)]
        if after.startswith("**"):  # A mask can run to the end of the word.
            frames.insert(0, (0, 0))
        for head, tail in dict.fromkeys(frames):
            end = len(written) - tail
            if word := self._word(written[head:end], is_name, is_alone):
                return written[:head] + word + written[end:]
        return None

    def _is_as_meant(self, written: str) -> bool:
        if written in self.lexicon.counts and not folding.STRETCH.search(written):
            return True
        is_odd = _INNER_CAPITAL.search(written) or any(map(folding.is_styled, written))
        return not is_odd and self.lexicon.is_real(written)

    def _word(self, written: str, is_name: bool, is_alone: bool) -> str | None:
        if _SEPARATOR.search(written):
            return self._unseparated(written, is_name, is_alone)
        scripts = {script_of(letter) for letter in unicodedata.normalize("NFKC", written)} - {None}
        if not scripts or _QUANTITY.fullmatch(written) or not (self.language.script in scripts or is_alone):
            return None
        spellings = folding.plain_spellings(written, self.language.alphabet)
        scores = {word: score for one in spellings for word, score in self._readings(one, written, is_name)}
        if scores:
            return max(sorted(scores), key=scores.__getitem__)
        # No language mixes scripts within a word, or styles a whole one, so such a word is folded even if unknown.
        is_mixed = self.language.script in scripts and len(scripts) > 1
        is_styled = len(written) > 2 and sum(map(folding.is_styled, written)) > 1
        is_folded = {script_of(letter) for letter in spellings[0]} - {None} == {self.language.script}
        return spellings[0] if (is_mixed or is_styled) and is_folded and not _is_coded(written) else None

    def _readings(self, spelling: str, written: str, is_name: bool) -> Iterator[tuple[str, float]]:
        """The words that one plain spelling of a token can stand for, as they would be written, with their scores."""
        key = key_of(spelling)
        for word in self._masked(key) if "*" in key else self._same_skeleton(key, spelling != written):
            if self._may_stand_for(written, word, is_name and spelling == written):
                score = min(self.lexicon.log_share(word), _COMMONEST) + self.lexicon.log_share(word) / 100
                score += _A_COLLAPSE * (len(key.casefold()) - len(word.casefold())) + _EXACT * (word == key)
                is_kept = word == key != key_of(written) and not _is_coded(written)
                yield spelling if is_kept else _recased(word, spelling, written), score

    def _may_stand_for(self, written: str, word: str, is_name: bool) -> bool:
        lexicon, own = self.lexicon, key_of(written)
        if word == own:  # Only the letter case is odd.
            is_camel_case = CAMEL_CASE.fullmatch(written) and word not in lexicon.counts
            return bool(_INNER_CAPITAL.search(written) and not is_camel_case and lexicon.is_ordinary(word))
        if any(map(folding.is_styled, written)):
            return True
        if lexicon.share(own) and not folding.STRETCH.search(own) and not self._leads(word, own):
            return False
        if not _is_coded(written):
            return not is_name or lexicon.is_ordinary(word)
        if written.startswith("@") and len(written) > 3 and lexicon.is_real(written[1:]):
            return False
        is_a_code = written.isupper() and any(map(str.isdigit, written))
        if (is_a_code or written.startswith("@")) and not lexicon.is_ordinary(word):
            return False
        least = _SHORT_WORDS.get(len(word) - is_a_code, -9)
        fewest_letters = len(written) // 2 - (1 if "*" in written else 0)
        return lexicon.log_share(word) >= least and sum(map(str.isalpha, written)) >= fewest_letters

    def _leads(self, word: str, written: str) -> bool:
        return self.lexicon.log_share(word) >= self.lexicon.log_share(written) + _LEAD

    def _same_skeleton(self, key: str, is_changed: bool) -> list[str]:
        """What can be one typo, as `cooo` is of `cool`, is left to be weighed with the typos."""
        lexicon = self.lexicon
        words = [key if word == key.casefold() else word for word in lexicon.with_the_skeleton_of(key)]
        if is_changed or not key.isascii():
            return words
        if folding.STRETCH.search(key):
            may_be_a_typo = not lexicon.is_real(key) and any(map(lexicon.is_real, one_edit_away(key, lexicon)))
            if not may_be_a_typo:
                return unstretched(key, lexicon)
        return [word for word in words if word == key]

    def _masked(self, key: str) -> list[str]:
        return [] if len(key) < 3 or key[0] == "*" else self.lexicon.index.by_mask(key)

    def _unseparated(self, written: str, is_name: bool, is_alone: bool) -> str | None:
        """The word that separators hide, as in `f.r.e.e`. `e.g`, `U.S.A`, `x-ray` and `co-op` hide none."""
        lexicon, marks, pieces = self.lexicon, set(_SEPARATOR.findall(written)), _SEPARATOR.split(written)
        if len(marks) > 1 and "-" not in marks:  # A name such as `my_notes.txt`.
            return None
        if len(marks) > 1:  # A disguised compound keeps its own hyphen.
            parts = [self._word(part, is_name, is_alone) or part for part in written.split("-")]
            return "-".join(parts) if parts != written.split("-") else None
        joined = "".join(pieces)
        word = joined if _PLAIN.fullmatch(joined) else self._word(joined, is_name, is_alone)
        if not word or any(len(piece) > 2 and lexicon.is_real(piece) for piece in pieces):
            return None
        key, own = key_of(word), key_of(written)
        if own in lexicon.pairs or not self._leads(key, own):
            return None
        if not lexicon.is_target(key) or (len(word) < 5 and not lexicon.is_ordinary(key)):
            return None
        is_compound = marks == {"-"} and len(pieces) == 2 and all(map(lexicon.is_real, pieces))
        least = _SHORT_WORDS.get(min(len(word), 3 if is_compound else 5) - word.isupper(), -9)
        return word if lexicon.log_share(key) >= least else None


def _is_coded(written: str) -> bool:
    """Whether it has digits or signs."""
    return not _PLAIN.fullmatch(unicodedata.normalize("NFKC", written))


def _recased(word: str, spelling: str, written: str) -> str:
    """The word in small letters, in capitals or with one capital, whichever the disguise is nearest to."""
    word = word.upper().lower() if word.endswith("σ") else word
    letters = [letter for letter, glyph in zip(spelling, written, strict=False) if glyph.isalpha()]
    if len(letters) > 1 and all(map(str.isupper, letters)):
        return word.upper()
    model = spelling.capitalize() if spelling[0].isupper() else spelling.lower()
    return spelt(word, model)
