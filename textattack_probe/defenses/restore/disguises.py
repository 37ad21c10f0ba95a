"""Undoes the disguises that no typo explains. Those that pass for a typo are weighed with the typos."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property

import regex
from lru import LRU
from more_itertools import map_reduce

from textattack_probe.defenses.restore import glyphs
from textattack_probe.defenses.restore.lexicon import Lexicon
from textattack_probe.defenses.restore.spellings import one_edit_away, unstretched
from textattack_probe.defenses.restore.words import ADDRESS, CAMEL_CASE, LONGEST_WORD, looks_like_a_name, spelt
from textattack_probe.defenses.spelling.corrections import Correction
from textattack_probe.defenses.spelling.vocabulary import key_of
from textattack_probe.language.scripts import is_mostly_in, script_of
from textattack_probe.text.invisible import without_invisible

_GLYPH = r"[\p{L}\p{M}\p{N}\p{Default_Ignorable_Code_Point}Ⓐ-ⓩ@$!¡*€£|+¢]"
_TOKEN = regex.compile(rf"{ADDRESS}|(?P<word>{_GLYPH}+(?:['’._-]{_GLYPH}+)*)")
_PART = regex.compile(rf"{_GLYPH}+")
_FRAME = regex.compile(r"([!¡*|+]*)(.*?)([!*|+]*)", regex.DOTALL)
_SEPARATOR = regex.compile(r"[._-]")
_PLAIN = regex.compile(r"[\p{L}\p{M}'’]+")
_INNER_CAPITAL = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}")
_QUANTITY = regex.compile(r"(?i)\p{Sc}?\d+(?:st|nd|rd|th|[ap]m|[a-z])?|\p{Sc}\d.*|\p{L}\d{2,}|\d{3,}\p{L}+")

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
        self._known: LRU[tuple[str, bool, bool], str] = LRU(100_000)

    def corrections(self, text: str) -> list[Correction]:
        tokens = [match for match in _TOKEN.finditer(text) if match["word"]]
        corrections = []
        for place, token in enumerate(tokens):
            if (written := token[0]).isascii() and written.isalpha() and written.islower():
                question = written, False, False
            else:
                near = [other[0] for other in tokens[max(place - 1, 0) : place + 2] if other is not token]
                is_alone = bool(near) and all(is_mostly_in(other, self.language.script) for other in near)
                question = written, looks_like_a_name(text, token.start(), written), is_alone or not near
            if question not in self._known:
                self._known[question] = self._token(*question)
            if (plain := self._known[question]) != written:
                corrections.append(Correction(token.start(), token.end(), plain))
        return corrections

    def _token(self, written: str, is_name: bool, is_alone: bool) -> str:
        """The token without its disguise. `is_alone` says that no word beside it is in another script."""
        visible = without_invisible(written) if any(map(str.isalpha, written)) else written
        if visible.isascii() and visible.isalpha() and visible.islower() and not glyphs.STRETCH.search(visible):
            return visible
        if len(visible) > 3 * LONGEST_WORD or not visible:
            return visible
        if visible != written and not _PLAIN.fullmatch(visible):
            return self._token(visible, is_name, is_alone)
        if whole := self._framed(visible, is_name, is_alone):
            return whole
        if _PART.fullmatch(visible) or "_" in visible or any(map(_QUANTITY.fullmatch, _PART.findall(visible))):
            return visible
        return str(_PART.sub(lambda part: self._framed(part[0], is_name, is_alone) or part[0], visible))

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
        if written in self.lexicon.counts and not glyphs.STRETCH.search(written):
            return True
        is_odd = _INNER_CAPITAL.search(written) or any(map(glyphs.is_styled, written))
        return not is_odd and self.lexicon.is_real(written)

    def _word(self, written: str, is_name: bool, is_alone: bool) -> str | None:
        if _SEPARATOR.search(written):
            return self._unseparated(written, is_name, is_alone)
        scripts = {script_of(letter) for letter in unicodedata.normalize("NFKC", written)} - {None}
        if not scripts or _QUANTITY.fullmatch(written) or not (self.language.script in scripts or is_alone):
            return None
        spellings = glyphs.plain_spellings(written, self.language.code)
        scores = {word: score for one in spellings for word, score in self._readings(one, written, is_name)}
        if scores:
            return max(sorted(scores), key=scores.__getitem__)
        # No language mixes scripts within a word, or styles a whole one, so such a word is folded even if unknown.
        is_mixed = self.language.script in scripts and len(scripts) > 1
        is_styled = len(written) > 2 and sum(map(glyphs.is_styled, written)) > 1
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
        if any(map(glyphs.is_styled, written)):
            return True
        if lexicon.share(own) and not glyphs.STRETCH.search(own) and not self._leads(word, own):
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
        if glyphs.STRETCH.search(key):
            may_be_a_typo = not lexicon.is_real(key) and any(map(lexicon.is_real, one_edit_away(key, lexicon)))
            if not may_be_a_typo:
                return unstretched(key, lexicon)
        return [word for word in words if word == key]

    def _masked(self, key: str) -> list[str]:
        if len(key) < 3 or key[0] == "*":
            return []
        pattern = regex.compile(r"\X".join(map(regex.escape, key.casefold().split("*"))))
        return [word for word in self._by_initial.get(key.casefold()[0], ()) if pattern.fullmatch(word)]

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
        if key.casefold() not in lexicon.targets or (len(word) < 5 and not lexicon.is_ordinary(key)):
            return None
        is_compound = marks == {"-"} and len(pieces) == 2 and all(map(lexicon.is_real, pieces))
        least = _SHORT_WORDS.get(min(len(word), 3 if is_compound else 5) - word.isupper(), -9)
        return word if lexicon.log_share(key) >= least else None

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        return map_reduce(self.lexicon.targets, lambda word: word[0])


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
