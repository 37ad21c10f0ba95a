"""English inflection, and which spellings are real words."""

import unicodedata
from functools import lru_cache

import lemminflect
from wordfreq import zipf_frequency

from textattack_probe.language.tagger import coarse

_PENN = {
    "NN1": "NN", "NN2": "NNS", "AJ0": "JJ", "AJC": "JJR", "AJS": "JJS",
    "VVB": "VB", "VVI": "VB", "VVZ": "VBZ", "VVD": "VBD", "VVN": "VBN", "VVG": "VBG",
}  # fmt: skip
# wordfreq lists common misspellings too; few of them reach this frequency.
_REAL_WORD_ZIPF = {"en": 3.0, "de": 2.0}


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


@lru_cache(maxsize=65536)
def is_real_word(word: str, language: str) -> bool:
    """Whether a reader would take this spelling for a word and not for a typo."""
    word = unicodedata.normalize("NFC", word)
    if "-" in word.strip("-"):
        return all(is_real_word(part, language) for part in word.split("-") if part)
    return (language == "en" and bool(lemmas(word))) or zipf_frequency(word, language) >= _REAL_WORD_ZIPF[language]
