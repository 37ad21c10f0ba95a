"""Every way in which one typo can have made a doubtful word: in it, or by joining, splitting or moving a gap."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from ..language.scripts import script_of
from .corrections import Correction
from .disguises import Undisguiser
from .spellings import is_a_slip, one_edit_away, one_respelling_away, two_respellings_away, unstretched
from .words import CAMEL_CASE, LETTERS, LONGEST_WORD, WORDS_KEPT, blanked, is_in_code, key_of, looks_like_a_name, spelt

_TOKEN = regex.compile(rf"@\w+|(?P<word>{LETTERS}(?:['’]{LETTERS})*+)(?![\p{{N}}_])|\$?\w+")
_PART = regex.compile(LETTERS)
_GAPS = (" ", "-", "'", "’")  # Another mark inside a word has been taken out already.
_COINAGE = regex.compile(r"^(?:un|non|over|under|anti|re)|(?:ly|ness|less|ish|s|ed|ing|ity)$")

# Logarithms to base 10. All typos are equally likely, since an attacker does not slip as a typist does.
_A_TYPO = -2.0
_A_STRETCH, _TWO_RESPELLINGS = -3.0, -4.0
_BY_EAR = 1.0  # People do leave out vowels and double letters.
# Against reading a word with a capital as another.
_A_NAMES_LETTER, _LONG_NAME, _A_LISTED_NAME, _NO_ORDINARY_WORD = -1.3, 8, -2.0, -6.0
_A_FACT = -1.5  # that it was a negation or a number, which no threat touches
_A_SPLIT, _A_LETTER_FOR_A_SPACE = -0.5, -1.5
_COINED = -3.0  # a word with a free prefix or ending, beside its stem
_A_RARE_WORD = 3.0  # one that a dictionary has
# By how much a correction must lead to be the likeliest reading of a spelling that wordfreq lists, and of another,
# and by how much more if the training texts never have it.
_LISTED_LEAD, _UNLISTED_LEAD, _UNSEEN_LEAD = 2.0, 1.0, 3.0
_MOST_CHANGES, _HOPELESS = 16, 4.0  # of one word, and how far behind its best one, before the context is weighed
_RAREST_PIECE = {1: -3.2, 2: -4.3, 3: -5.7}  # of a split, by its length


class Word(NamedTuple):
    start: int
    end: int
    written: str
    key: str


class Option(NamedTuple):
    """One way to read a doubtful word. `gain` is the logarithm of how much likelier it is than the text as written."""

    correction: Correction
    keys: tuple[str, ...]
    gain: float


# The first and the last word that it replaces, the new words as written, and the logarithm of the edit's chance.
_Change = tuple[int, int, tuple[str, ...], float]


class TypoFinder:
    def __init__(self, undisguiser: Undisguiser) -> None:
        self.lexicon, self._undisguiser = undisguiser.lexicon, undisguiser
        self._alone = lru_cache(WORDS_KEPT // 4)(self._likeliest_changes_alone)
        self._parts = lru_cache(WORDS_KEPT)(self._parts_of)

    def words(self, text: str) -> tuple[list[Word], list[int]]:
        """The text's words, and which of them are doubtful."""
        words: list[Word] = []
        doubtful = []
        for token in _TOKEN.finditer(blanked(text)):
            written, at = token[0], token.start()
            if len(written) > 2 * LONGEST_WORD or not (token["word"] or self._undisguised(written) != written):
                continue
            for start, end, key, is_doubtful in self._parts(written):
                if is_doubtful:
                    doubtful.append(len(words))
                words.append(Word(at + start, at + end, written[start:end], key))
        return words, doubtful

    def lead_needed(self, text: str, word: Word, option: Option, is_repeated: bool) -> float:
        """How much likelier than the word as it is written an option must be, to be more than its equal."""
        if (option.correction.start, option.correction.end) != (word.start, word.end):
            return 0.0
        lexicon, keys = self.lexicon, option.keys
        if is_in_code(text, word.start, word.end) or self._undisguiser.is_numbered(word.written):
            return math.inf
        if len(keys) == 1 and is_a_slip(keys[0], word.key):
            return 0.0
        if is_repeated:  # Few make the same typo twice.
            return math.inf
        # People join two words into a name, and nobody puts a letter between them.
        if len(keys) > 1 and "".join(keys) != word.key and not lexicon.share(word.key):
            return 0.0
        unseen = _UNSEEN_LEAD * lexicon.weight * any(key not in lexicon.seen for key in keys)
        if not lexicon.share(word.key):
            return max(_UNLISTED_LEAD + unseen - self._bonus(word.key), 0.0)
        # Little is gained by turning one name into another.
        return _LISTED_LEAD + unseen if all(map(lexicon.is_ordinary, keys)) else math.inf

    def _undisguised(self, written: str) -> str:
        """What a name with a number stands for, if it is a disguise after all."""
        return self._undisguiser.guess(written, False, True) if self._undisguiser.is_numbered(written) else written

    def _parts_of(self, written: str) -> list[tuple[int, int, str, bool]]:
        """An unknown word is cut at its apostrophes, as `l'acteur` and `filmmaker's` must be."""
        key = key_of(written)
        if self._undisguiser.is_numbered(written):
            return [(0, len(written), key, True)]
        if key.endswith("n't") or (self.lexicon.is_target(key) and ("'" in key or self.lexicon.is_real(written))):
            return [(0, len(written), key, False)]
        parts = _PART.finditer(written)
        return [(part.start(), part.end(), key_of(part[0]), self._is_doubtful(part[0])) for part in parts]

    def _is_doubtful(self, written: str) -> bool:
        is_ours = len(written) <= LONGEST_WORD and script_of(written) == self.lexicon.language.script
        return is_ours and key_of(written) not in self.lexicon.seen and not self.lexicon.is_real(written)

    def options(self, text: str, words: Sequence[Word], place: int) -> list[Option]:
        """The ways to read a doubtful word, the likeliest first. One of them leaves the word as it is."""
        word, lexicon = words[place], self.lexicon
        first, last = max(place - 2, 0), min(place + 2, len(words) - 1)
        row = {at: _key_with_break(text, words, at) for at in range(first, last + 1)}

        def around(start: int, end: int) -> tuple[list[str], list[str]]:
            before = [key for at in range(first, start) for key in row[at]][-1:] if len(row[start]) == 1 else []
            return before, row[end + 1][:1] if end < last else []

        as_written: dict[tuple[int, int], float] = {}
        is_name = looks_like_a_name(text, word.start, word.written)
        options = [Option(Correction(word.start, word.end, word.written), (word.key,), self._bonus(word.key))]
        for start, end, new, chance in self._changes(text, words, place):
            before, after = around(start, end)
            if (start, end) not in as_written:
                old = [words[start].key, *(row[end] if end > start else ())]
                as_written[start, end] = lexicon.log_chance([*before, *old, *after])
            keys = tuple(key_of(one) for one in new[::2] if one)
            gain = lexicon.log_chance([*before, *keys, *after]) - as_written[start, end] + chance
            if any(self._is_a_fact(key) and key not in (words[start].key, words[end].key) for key in keys):
                gain += _A_FACT
            if word.written[0].isupper():
                gain += self._name_penalty(word, new[::2], is_name)
            options.append(Option(Correction(words[start].start, words[end].end, "".join(new)), keys, gain))
        distinct = {option.correction: option for option in sorted(options, key=lambda option: option.gain)}
        return sorted(distinct.values(), key=lambda option: (-option.gain, option.correction.best))

    def _is_a_fact(self, key: str) -> bool:
        return self.lexicon.language.is_negation(key) or key in self.lexicon.language.number_words

    def _name_penalty(self, word: Word, new: Sequence[str], is_name: bool) -> float:
        """A short name often lies one edit from a word. German's nouns are in the training texts with their capital."""
        lexicon, keys = self.lexicon, [key_of(one) for one in new if one]
        penalty = _A_NAMES_LETTER * max(_LONG_NAME - len(word.key), 0) + _A_LISTED_NAME * bool(lexicon.share(word.key))
        if is_name and len(keys) > 1 and not all(one in lexicon.counts for one in new):  # as `Northmore`
            return penalty + _NO_ORDINARY_WORD * all(one.islower() for one in new[1:] if one)
        if not is_name or word.written.isupper() or all(one in lexicon.counts for one in new):
            penalty /= 2
        return penalty + _NO_ORDINARY_WORD * any(not (lexicon.is_ordinary(key) or key in lexicon.seen) for key in keys)

    def _bonus(self, key: str) -> float:
        """For a word that is likelier to be meant than its frequency says: a rare one, or a coinage."""
        if key in self.lexicon.language.rare_words:
            return _A_RARE_WORD
        if self.lexicon.language.code != "en" or len(stem := _COINAGE.sub("", key, count=1)) < 5 or stem == key:
            return 0.0
        return max(self.lexicon.log_share(stem) + _COINED - self.lexicon.log_share(key), 0.0)

    def _changes(self, text: str, words: Sequence[Word], place: int) -> Iterator[_Change]:
        """The changes that undo one typo at a word. In each, the new words alternate with the gaps between them."""
        yield from ((place, place, new, chance) for new, chance in self._alone(words[place].written))
        for left in (place - 1, place):
            if 0 <= left < len(words) - 1 and (gap := text[words[left].end : words[left + 1].start]) in _GAPS:
                changes = self._changes_across(words[left], gap, words[left + 1])
                yield from ((left, left + 1, new, _A_TYPO) for new in changes)

    def _likeliest_changes_alone(self, written: str) -> list[tuple[tuple[str, ...], float]]:
        if (undisguised := self._undisguised(written)) != written:
            return [((undisguised,), _A_TYPO)]
        log_chance = self.lexicon.log_chance
        scores = {one: one[1] + log_chance([*map(key_of, one[0][::2])]) for one in self._changes_alone(written)}
        least = max(scores.values(), default=0) - _HOPELESS
        return [one for one in sorted(scores, key=lambda one: -scores[one])[:_MOST_CHANGES] if scores[one] >= least]

    def _changes_alone(self, written: str) -> Iterator[tuple[tuple[str, ...], float]]:
        key, lexicon = key_of(written), self.lexicon
        is_camel_case = CAMEL_CASE.fullmatch(written)
        near = {word: _A_STRETCH for word in unstretched(key, lexicon) if word != key}
        near |= dict.fromkeys(one_edit_away(key, lexicon), _A_TYPO)
        near |= dict.fromkeys(one_respelling_away(key, lexicon), _A_TYPO + _BY_EAR)
        if not any(map(lexicon.is_real, near)) and not lexicon.share(key):
            near = dict.fromkeys(two_respellings_away(key, lexicon), _TWO_RESPELLINGS) | near
        for word, chance in near.items():
            if not is_camel_case or word in lexicon.counts:
                yield (spelt(word, written),), chance
        for at in range(1, len(written)):
            for left, right in ((written[:at], written[at:]), (written[:at], written[at + 1 :])):
                is_allowed = not is_camel_case or right in lexicon.counts
                if is_allowed and self._is_a_piece(left) and self._is_a_piece(right):
                    chance = _A_TYPO + (_A_SPLIT if left + right == written else _A_LETTER_FOR_A_SPACE)
                    yield (left, lexicon.joined(left, right)[len(left)], right), chance

    def _is_a_piece(self, written: str) -> bool:
        key = key_of(written)
        return self.lexicon.is_target(key) and self.lexicon.log_share(key) >= _RAREST_PIECE.get(len(key), -9)

    def _changes_across(self, left: Word, gap: str, right: Word) -> Iterator[tuple[str, ...]]:
        """The gap was put into a word, took a letter's place, or changed places with a letter."""
        if gap == " ":
            letters = ["", *self.lexicon.language.alphabet, "'"]
            for word in self.lexicon.usual_spellings(left.key + letter + right.key for letter in letters):
                yield (spelt(word, left.written + right.written),)
        joined = left.written + right.written
        for cut in (len(left.written) - 1, len(left.written) + 1):
            pieces = joined[:cut], joined[cut:]
            if all(map(self._is_a_piece, pieces)):
                yield pieces[0], gap, pieces[1]


def _key_with_break(text: str, words: Sequence[Word], place: int) -> list[str]:
    """A word's key, after an empty one if the text's start or some punctuation comes before it."""
    is_after_a_break = not place or text[words[place - 1].end : words[place].start].strip(" ") not in ("", "-")
    return ["", words[place].key] if is_after_a_break else [words[place].key]
