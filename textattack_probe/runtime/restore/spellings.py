"""The known words that lie one typo, or a respelling by ear, from an unknown one."""

import regex
from rapidfuzz.distance import Indel

from ..language.spelling import Spelling
from .folding import STRETCH, unrepeated
from .lexicon import Lexicon

_TRIPLE = regex.compile(r"(\p{L})\1\1")
_SHORTEST_SLIP, _LONG_SLIP = 5, 8


def unstretched(key: str, lexicon: Lexicon) -> list[str]:
    """The words that it is with some letters repeated. wordfreq lists `sooo` too."""
    words = lexicon.with_the_skeleton_of(key) if STRETCH.search(key) else []
    return [word for word in words if not _TRIPLE.search(word)]


def is_a_slip(word: str, key: str) -> bool:
    """Whether the key is the word as writers misspell it: with letters doubled, swapped or left out.

    Those are the misspellings that wordfreq lists. What it lists with other letters is mostly a name or a term.
    """
    if len(key) < _SHORTEST_SLIP or (len(key) < _LONG_SLIP and (key[0], key[-1]) != (word[0], word[-1])):
        return False
    is_shortened = Indel.distance(word, key) == len(word) - len(key)
    return is_shortened or sorted(key) == sorted(word) or unrepeated(key) == unrepeated(word)


def one_edit_away(key: str, lexicon: Lexicon) -> list[str]:
    letters = f"{lexicon.language.alphabet}'"
    cuts = [(key[:at], key[at:]) for at in range(len(key) + 1)]
    edits = [left + letter + right[skip:] for left, right in cuts for skip in (0, 1) for letter in letters]
    edits += [left + right[1:] for left, right in cuts]
    edits += [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    return [word for word in lexicon.usual_spellings(edits) if word != key]


def one_respelling_away(key: str, lexicon: Lexicon) -> list[str]:
    """The inverse of the disguise `sound-alike`, and of one doubled letter."""
    spellings = _before_a_respelling(key, lexicon.language)
    for at in range(1, len(key) + 1):
        left_out = key[at - 1] + lexicon.language.vowels * (at < len(key))
        spellings |= {key[:at] + letter + key[at:] for letter in left_out}
    spellings |= {key[:at] + key[at + 1 :] for at in range(1, len(key)) if key[at] == key[at - 1]}
    return lexicon.usual_spellings(spellings - {key})


def two_respellings_away(key: str, lexicon: Lexicon) -> list[str]:
    """Each of the two is one of the language's own respellings, or an inner vowel or double letter left out."""
    once = _before_a_respelling(key, lexicon.language)
    twice = set().union(*(_before_a_respelling(one, lexicon.language) for one in once))
    return sorted(
        {
            word
            for spellings, left_out in ((twice, 0), (once, 1), ({key}, 2))
            for one in spellings
            for word in lexicon.index.by_consonants(one)
            if word[-1] == one[-1] and Indel.distance(word, one) == len(word) - len(one) <= left_out
        }
    )


def _before_a_respelling(key: str, language: Spelling) -> set[str]:
    spellings = set()
    for old, _, new in (pair.partition(">") for pair in language.sounds_alike):
        if new in key:
            places = [len(key) - len(new)] if old.endswith("$") else range(len(key))
            found = (at for at in places if key.startswith(new, at))
            spellings |= {key[:at] + old.removesuffix("$") + key[at + len(new) :] for at in found}
    return spellings
