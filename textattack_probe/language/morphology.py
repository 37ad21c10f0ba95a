"""English inflection, and which spellings are real words."""

import re
from collections.abc import Sequence
from functools import lru_cache

import lemminflect

from textattack_probe.language.profiles import get_language, plain
from textattack_probe.language.tagger import coarse
from textattack_probe.runtime.language.spelling import zipf as zipf

_PENN = {
    "NN1": "NN", "NN2": "NNS", "AJ0": "JJ", "AJC": "JJR", "AJS": "JJS",
    "VVB": "VB", "VVI": "VB", "VVZ": "VBZ", "VVD": "VBD", "VVN": "VBN", "VVG": "VBG",
}  # fmt: skip
_COMMON_ZIPF, _SHARED_WITH_ENGLISH = 3.5, 0.3
_STARTS_WITH_A_VOWEL_SOUND = re.compile(
    r"(?i)(?!uni[^mn]|unan|us[eu]|ut[ei]|eu|one|once)[aeiou]|hono|hones|hour|heir|8"
)


@lru_cache(maxsize=65536)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """An English word's dictionary forms, by part of speech. Empty for an unknown word."""
    return dict(lemminflect.getAllLemmas(word.lower()))


def all_lemmas(word: str) -> set[str]:
    return {word.lower(), *(lemma for forms in lemmas(word).values() for lemma in forms)}


def inflect(word: str, tag: str) -> str:
    """The form of an English word for a CLAWS5 tag, or the word itself if it has no such form."""
    forms = lemmas(word).get(coarse(tag))
    if not forms or tag not in _PENN:
        return word
    inflected: tuple[str, ...] = lemminflect.getInflection(forms[0], _PENN[tag], inflect_oov=False)
    return word if not inflected or word.lower() in inflected else inflected[0]


def conjugate(verb: str, tag: str) -> str:
    """The form of a verb's infinitive for a CLAWS5 tag. Unlike `inflect`, it does not take `found` for `find`."""
    forms: tuple[str, ...] = lemminflect.getInflection(verb, _PENN.get(tag, "VB"))
    return forms[0] if forms else verb


def article_for(word: str) -> str:
    """`a` or `an`, by the usual sound of the first letters."""
    return "an" if _STARTS_WITH_A_VOWEL_SOUND.match(word) else "a"


@lru_cache(maxsize=65536)
def is_real_word(word: str, language: str) -> bool:
    """Whether a reader would take this spelling for a word and not for a typo."""
    return get_language(language).is_real_word(word)


def is_word_or_name(word: str, language: str) -> bool:
    """Whether it is a word or a name, however rare. Outside English, a lower `real_word_zipf` takes those in."""
    return is_real_word(word, language) or word.lower() in get_language(language).rare_words


def fits_in_place_of(old: str, new: str, language: str) -> bool:
    """Stands in for a tagger, in a language that lists its endings: the new word has one of the same class.

    It must also be a common word there and not an English one, since a multilingual model proposes translations.
    """
    if not (endings := get_language(language).endings):
        return True
    old, new = (plain(word).rpartition("'")[2] for word in (old, new))
    is_native = zipf(new, language) >= max(_COMMON_ZIPF, zipf(new, "en") - _SHARED_WITH_ENGLISH)
    return is_native and _ending_class(old, endings) == _ending_class(new, endings)


def _ending_class(word: str, endings: Sequence[str]) -> str:
    """The group of endings that has the word's longest ending."""
    fitting = ((len(one), group) for group in endings for one in group.split(",") if word.endswith(one))
    return max(fitting, default=(0, ""))[1]
