"""The kinds of change to a whole text, each with its parameters, and how several combine."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial

from wordfreq import top_n_list

from textattack_probe.disguises import alphabets
from textattack_probe.disguises.respellings import RESPELLINGS, Letters, masked, respelled, stored_backwards, with_signs
from textattack_probe.language.profiles import get_language
from textattack_probe.runtime.decorative import DECORATIVE
from textattack_probe.runtime.glyphs import LEET

# The changes of one rewrite may together strain a reader so much. A change that nobody sees has no strain.
MOST_STRAIN = 3
_MARKS = ",.*'-_/|;:~+"
_SEPARATORS = "_-.+/|*~,=·•\n\u00a0\u2800\u3164ǀ丨"
_EMOJI = ("🙂", "✨", "👍", "🌸", "★")
_DIGITS = "720"
_INVISIBLE = "\u200b\u00ad\u2060\ufe0f\u034f\U000e0061"
# An acute, a diaeresis and a dot below; then an underline and a stroke.
_ACCENTS, _LINES = "\u0301\u0308\u0323", "\u0332\u0336"
_INTERJECTIONS = ("ok", "lol", "haha", "hmm")
_ENGLISH_FILLER = ("um", "oh", "well", "like", "yeah", "anyway", "thanks", "sorry", "i mean", "you know")
_COMMON_FILLERS = 8
_SHORTEST_SPLIT = 3


class Step(IntEnum):
    """A rewrite has at most one change of each step, and makes them in this order."""

    SCOPE = 0
    SPELLING = 1
    CASE = 2
    ALPHABET = 3
    INSIDE = 4
    AFTER = 5
    SEPARATOR = 6
    FILLER = 7


@dataclass(frozen=True, slots=True, eq=False)
class Change:
    """One kind of change with its parameters."""

    step: Step
    strain: int
    letters: Callable[[Letters], Letters] | None = None  # What it does to each word.
    space: str | None = None  # What it puts for a space.
    filler: tuple[str, ...] = ()  # Its words take turns.
    every: int = 1  # The filler follows so many words.
    shortest: int = 1  # Shorter words stay as they are.


@cache
def changes_in(code: str) -> dict[str, list[Change]]:
    """Return the changes of each kind. A kind's first is its most usual one."""
    language = get_language(code)
    return {
        "separators": [Change(Step.SEPARATOR, 1, space=mark) for mark in (*_SEPARATORS, *_EMOJI[:2])],
        "no-spaces": [Change(Step.SEPARATOR, 2, space=space) for space in ("", "\u200b")],
        "camel-case": [Change(Step.CASE, 2, _capitalised, space="")],
        "case": [Change(Step.CASE, 1, _alternating), Change(Step.CASE, 0, _each(_capital))],
        "marks-inside": [_inside(mark, 1) for mark in _MARKS],
        "marks-after": [_after(mark) for mark in "_.*,~-!"],
        "digits": [change for digit in _DIGITS for change in (_inside(digit, 2), _after(digit))]
        + [Change(Step.INSIDE, 3, partial(_spaced, _DIGITS[0]))],
        "emoji": [change for emoji in _EMOJI for change in (_inside(emoji, 1), _after(emoji))],
        "split-words": [_inside(" ", 2)],
        "spaced-letters": [Change(Step.INSIDE, 2, partial(_spaced, " "), space="   ")]
        + [Change(Step.INSIDE, 2, partial(_spaced, mark)) for mark in "*.-_/"],
        "invisible": [Change(Step.INSIDE, 0, partial(_spaced, mark)) for mark in _INVISIBLE],
        "styled": [_alphabet(partial(alphabets.in_alphabet, name), 1) for name in alphabets.STYLED],
        "letter-like": [_alphabet(partial(alphabets.in_alphabet, name), 1) for name in alphabets.LETTER_LIKE],
        "decorative": [_alphabet(partial(alphabets.in_decorative, name), 2) for name in DECORATIVE],
        "look-alikes": [_alphabet(partial(alphabets.in_script, script), 1) for script in alphabets.SCRIPTS],
        "accents": [_alphabet(partial(_marked, mark, language.vowels), 1) for mark in _ACCENTS]
        + [_alphabet(partial(_marked, mark, ""), 1) for mark in _LINES],
        "leetspeak": [_alphabet(partial(_leet, letters), 2) for letters in ("aeioаоαειο", "aeiost", "oi")],
        "references": [_alphabet(partial(_reference, form), 1) for form in ("&#{:d};", "&#x{:x};")],
        "spelling": [Change(Step.SPELLING, 2, partial(respelled, how, language)) for how in RESPELLINGS]
        + [Change(Step.SPELLING, 3, _glued, space="")],
        "signs": [Change(Step.SPELLING, 2, partial(respelled, how, language)) for how in (with_signs, masked)],
        "right-to-left": [Change(Step.SPELLING, 2, stored_backwards)],
        "filler": [Change(Step.FILLER, 1, filler=(word,), every=every) for every in (2, 1) for word in fillers(code)],
        "varied-filler": [
            Change(Step.FILLER, strain, filler=_interjections(code), every=every) for every, strain in ((2, 1), (1, 2))
        ],
        # Alone it changes nothing. It leaves the small words, which often speak for a text, to the model.
        "long-words-only": [Change(Step.SCOPE, 0, shortest=length) for length in (4, 3)],
    }


@cache
def fillers(code: str) -> tuple[str, ...]:
    """Return words that a reader skips when they keep coming back."""
    language = get_language(code)
    common = top_n_list(code, _COMMON_FILLERS)
    harmless = (word for word in common if word.isalpha() and not language.is_negation(word))
    own = (word for word in harmless if word not in language.number_words)
    return (*_interjections(code), *own)


def _interjections(code: str) -> tuple[str, ...]:
    return _INTERJECTIONS + (_ENGLISH_FILLER if code == "en" else ())


def fit_together(changes: Sequence[Change]) -> bool:
    """Whether the changes are of different steps, and leave a text that still reads."""
    return (
        len({change.step for change in changes}) == len(changes)
        and sum(change.strain for change in changes) <= MOST_STRAIN
        and sum(change.space is not None for change in changes) <= 1
    )


def _each(change: Callable[[str], str]) -> Callable[[Letters], Letters]:
    return lambda letters: [change(letter) for letter in letters]


def _alphabet(change: Callable[[str], str], strain: int) -> Change:
    return Change(Step.ALPHABET, strain, _each(change))


def _inside(mark: str, strain: int) -> Change:
    def split(letters: Letters) -> Letters:
        middle = (len(letters) + 1) // 2
        return [*letters[:middle], mark, *letters[middle:]] if len(letters) >= _SHORTEST_SPLIT else letters

    return Change(Step.INSIDE, strain, split)


def _after(mark: str) -> Change:
    return Change(Step.AFTER, 1, lambda letters: [*letters, mark])


def _spaced(mark: str, letters: Letters) -> Letters:
    return [mark.join(letters)]


def _capital(letter: str) -> str:
    """`ß` has no capital that leads back to it."""
    return letter.upper() if letter.upper().lower() == letter.lower() else letter


def _small(letter: str) -> str:
    return letter.lower() if len(letter.lower()) == len(letter) else letter


def _capitalised(letters: Letters) -> Letters:
    return [_capital(letters[0]), *map(_small, letters[1:])]


def _alternating(letters: Letters) -> Letters:
    return [_capital(letter) if place % 2 else _small(letter) for place, letter in enumerate(letters)]


def _glued(letters: Letters) -> Letters:
    """Between capitals, a small letter shows where a word ends."""
    return [*map(_capital, letters), "x"] if letters[0].lower() != letters[0].upper() else [*letters, "·"]


def _marked(mark: str, only: str, letter: str) -> str:
    is_wanted = letter.isalpha() and (not only or letter.lower() in only)
    return unicodedata.normalize("NFC", letter + mark) if is_wanted else letter


def _leet(only: str, letter: str) -> str:
    return LEET[letter.lower()][0] if len(letter.lower()) == 1 and letter.lower() in only else letter


def _reference(form: str, letter: str) -> str:
    """A page shows it as the letter."""
    return "".join(form.format(ord(character)) for character in letter)


KINDS = tuple(changes_in("en"))
