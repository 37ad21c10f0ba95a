"""The known words that lie one typo, or a respelling by ear, from an unknown one."""

import regex

from textattack_probe.defenses.restore.glyphs import STRETCH
from textattack_probe.defenses.restore.lexicon import Lexicon
from textattack_probe.disguises.rules import kind_of
from textattack_probe.language.profiles import Language

_TRIPLE = regex.compile(r"(\p{L})\1\1")


def unstretched(key: str, lexicon: Lexicon) -> list[str]:
    """The words that it is with some letters repeated. wordfreq lists `sooo` too."""
    words = lexicon.with_the_skeleton_of(key) if STRETCH.search(key) else []
    return [word for word in words if not _TRIPLE.search(word)]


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
    language = lexicon.language
    once = {key, *_before_a_respelling(key, language)}
    spellings = once.union(*(_before_a_respelling(one, language) for one in once))
    words = {word for one in spellings for word in lexicon.with_the_consonants_of(one)}
    return sorted(word for word in words if kind_of(word, key, language.code) == "sound-alike")


def _before_a_respelling(key: str, language: Language) -> set[str]:
    spellings = set()
    for old, _, new in (pair.partition(">") for pair in language.sounds_alike):
        places = [max(len(key) - len(new), 0)] if old.endswith("$") else range(len(key))
        found = (at for at in places if key.startswith(new, at))
        spellings |= {key[:at] + old.removesuffix("$") + key[at + len(new) :] for at in found}
    return spellings
