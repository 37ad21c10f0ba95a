"""English inflection, and which spellings are real words."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

import lemminflect
from wordfreq import freq_to_zipf, get_frequency_dict, zipf_frequency
from wordfreq.language_info import get_language_info

from textattack_probe.language.files import read_data
from textattack_probe.language.profiles import get_language, plain
from textattack_probe.language.tagger import coarse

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
    word = unicodedata.normalize("NFC", word)
    if "-" in word.strip("-"):
        return all(is_real_word(part, language) for part in word.split("-") if part)
    return (language == "en" and bool(lemmas(word))) or zipf(word, language) >= get_language(language).real_word_zipf


def is_word_or_name(word: str, language: str) -> bool:
    """Whether it is a word or a name, however rare. Outside English, a lower `real_word_zipf` takes those in."""
    return is_real_word(word, language) or (language == "en" and word.lower() in _rare_words())


@cache
def _rare_words() -> frozenset[str]:
    lines = read_data("rare-words.txt").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def zipf(word: str, language: str) -> float:
    """How common a word is: the logarithm of its count in a billion words, and 0 if it is not listed."""
    frequency = get_frequency_dict(language).get(word)
    # wordfreq's own look-up splits and normalises, which is slow, and for Korean needs MeCab.
    is_plain_typo = not frequency and word.isascii() and word.isalpha() and word.islower()
    if get_language_info(language)["tokenizer"] == "regex" and not is_plain_typo:
        return float(zipf_frequency(word, language))
    return float(freq_to_zipf(frequency)) if frequency else 0.0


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
