"""The kinds of disguise. Each lists the changes that it can make to a word, and how many at once stay readable."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from textattack_probe.language.profiles import Language
from textattack_probe.runtime import glyphs

CASE = "case"
_MOST_COPIES = 7
_SEPARATORS = " .-_"
# Zero-width space, word joiner, soft hyphen, zero-width no-break space, invisible separator, a variation selector.
_INVISIBLE = "\u200b\u2060\u00ad\ufeff\u2063\ufe00"
# They change the shapes of letters that join.
_JOINERS = "\u200c\u200d"
_TAGS = [chr(0xE0000 + ord(letter)) for letter in "aeiost"]

Letters = Sequence[str]


@dataclass(frozen=True, slots=True)
class Swap:
    """Write `new` for the letters from `start` to `end`. The swaps in one word have one `style`."""

    start: int
    end: int
    new: str
    style: str = ""


@dataclass(frozen=True, slots=True)
class Kind:
    swaps: Callable[[Letters, Language], Iterator[Swap]]
    most: Callable[[int], int]  # swaps, in a word of so many letters
    takes_case: bool = True  # whether the letter case may change too
    spells: bool = False  # whether it writes ordinary letters, and so could spell another word


def _each_letter(options: Callable[[str], Sequence[str]]) -> Callable[[Letters, Language], Iterator[Swap]]:
    def swaps(letters: Letters, _: Language) -> Iterator[Swap]:
        for place, letter in enumerate(letters):
            yield from (Swap(place, place + 1, new) for new in options(letter) if letter[0].isalpha())

    return swaps


def _other_case(letter: str) -> list[str]:
    other = letter.swapcase()
    return [other] if other != letter and other.swapcase() == letter else []


def _stretched(letter: str) -> list[str]:
    """The letter written several times. Where a sign follows it, it is the letter that is repeated."""
    return [letter[0] * (copies - 1) + letter for copies in range(2, _MOST_COPIES + 1)]


def _styled(letters: Letters, _: Language) -> Iterator[Swap]:
    for style, alphabet in glyphs.styled_alphabets().items():
        yield from (Swap(at, at + 1, alphabet[one], style) for at, one in enumerate(letters) if one in alphabet)


def _gaps(letters: Letters) -> list[int]:
    """The letters that another letter follows."""
    return [at for at in range(len(letters) - 1) if letters[at][0].isalpha() and letters[at + 1][0].isalpha()]


def _spaced(letters: Letters, _: Language) -> Iterator[Swap]:
    return (Swap(at, at + 1, letters[at] + mark, mark) for mark in _SEPARATORS for at in _gaps(letters))


def _invisible(letters: Letters, _: Language) -> Iterator[Swap]:
    marks = _INVISIBLE + (_JOINERS if glyphs.is_european(letters[0]) else "")
    return (Swap(at, at + 1, letters[at] + mark) for mark in marks for at in _gaps(letters))


def _tagged(letters: Letters, _: Language) -> Iterator[Swap]:
    return (Swap(at, at + 1, letters[at] + tag) for tag in _TAGS for at in _gaps(letters))


def _masked(letters: Letters, _: Language) -> Iterator[Swap]:
    return (Swap(at, at + 1, "*") for at in range(1, len(letters) - 1) if letters[at][0].isalpha())


def _prefixed(letters: Letters, language: Language) -> Iterator[Swap]:
    return (Swap(0, 1, letter + letters[0]) for letter in language.alphabet if letter.isalpha())


def _sounding_alike(letters: Letters, language: Language) -> Iterator[Swap]:
    """The language's own respellings, one of two like letters left out, and an inner vowel left out."""
    small = [letter.lower() for letter in letters]
    word, starts = "".join(small) + "$", list(accumulate(map(len, small), initial=0))
    for old, _, new in (pair.partition(">") for pair in language.sounds_alike):
        for at in (at for at in range(len(small)) if word.startswith(old, starts[at])):
            if (end := starts[at] + len(old.removesuffix("$"))) in starts:
                yield Swap(at, starts.index(end), _in_the_case_of(letters[at : starts.index(end)], new))
    for at in range(1, len(small)):
        before, letter, after = small[at - 1], small[at], small[at + 1 : at + 2]
        if letter == before or (letter in language.vowels and after and after[0].isalpha() and before.isalpha()):
            yield Swap(at, at + 1, "")


def _in_the_case_of(old: Letters, new: str) -> str:
    if all(letter.isupper() for letter in old):
        return new.upper()
    return new.capitalize() if old[0].isupper() else new


def _all(length: int) -> int:
    return length


def _one_in(letters: int) -> Callable[[int], int]:
    return lambda length: min(length // letters, 2)


KINDS = {
    "leetspeak": Kind(_each_letter(lambda one: glyphs.LEET.get(one.lower(), "")), lambda n: (n + 1) // 2),
    "look-alikes": Kind(_each_letter(glyphs.look_alikes), _all, takes_case=False, spells=True),
    "accents": Kind(_each_letter(glyphs.accented), _all, spells=True),
    "styled": Kind(_styled, _all, takes_case=False),
    "stretched": Kind(_each_letter(_stretched), lambda n: min(n, 4), spells=True),
    "spaced": Kind(_spaced, _all),
    "masked": Kind(_masked, _one_in(4)),
    CASE: Kind(_each_letter(_other_case), _all),
    "sound-alike": Kind(_sounding_alike, _one_in(4), spells=True),
    "invisible": Kind(_invisible, _all),
    "tags": Kind(_tagged, _all),
    "prefix": Kind(_prefixed, lambda n: int(n >= 4), spells=True),
}
