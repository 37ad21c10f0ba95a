"""A language's letters and word lists, and which spellings are real words in it."""

import tomllib
import unicodedata
from dataclasses import dataclass, fields
from functools import cache, cached_property
from importlib.resources import files
from typing import Self

from wordfreq import freq_to_zipf, top_n_list, zipf_frequency
from wordfreq.language_info import get_language_info

from .frequencies import frequencies
from .scripts import script_of

_FILES = files(__package__)
CODES = tuple(sorted(file.name.removesuffix(".toml") for file in _FILES.iterdir() if file.name.endswith(".toml")))
_COMMONEST = 80


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """What the defenses need of a language's record."""

    code: str
    alphabet: str
    negations: frozenset[str]
    number_words: frozenset[str]
    listed_stop_words: frozenset[str] = frozenset()
    negation_starts: tuple[str, ...] = ()
    vowels: str = ""
    sounds_alike: tuple[str, ...] = ()
    # wordfreq lists common misspellings too; few of them reach this frequency.
    real_word_zipf: float = 2.5

    @classmethod
    def read(cls, code: str) -> Self:
        """Return the fields of this class from the language's file, where a list of words is one text."""
        if code not in CODES:
            raise ValueError(f"There is no language {code!r}.")
        record = tomllib.loads(_FILES.joinpath(f"{code}.toml").read_text(encoding="utf-8"))
        record |= {"code": code, "listed_stop_words": record.get("stop_words", "")}
        own = {field.name: record[field.name] for field in fields(cls) if field.name in record}
        for field in fields(cls):
            if field.name in own and (kind := getattr(field.type, "__origin__", None)) in (frozenset, tuple):
                own[field.name] = kind(value.split() if isinstance(value := own[field.name], str) else value)
        return cls(**own)

    @cached_property
    def stop_words(self) -> frozenset[str]:
        return self.listed_stop_words or frozenset(top_n_list(self.code, _COMMONEST))

    @cached_property
    def script(self) -> str:
        return str(script_of(self.alphabet))

    @cached_property
    def dictionary(self) -> frozenset[str]:
        """The forms of the ordinary words, without names. Only English has such a list."""
        return _word_list("dictionary.txt") if self.code == "en" else frozenset()

    @cached_property
    def rare_words(self) -> frozenset[str]:
        """Words and names below `real_word_zipf`. Outside English that is lower, and takes them in."""
        return _word_list("rare-words.txt") if self.code == "en" else frozenset()

    def is_stop_word(self, word: str) -> bool:
        return plain(word) in self.stop_words

    def is_negation(self, word: str) -> bool:
        """Whether a lower-case word is a negation, or carries one at its start, as `n'est` and `nevím` do."""
        head, apostrophe, _ = word.partition("'")
        return word in self.negations or head + apostrophe in self.negations or word.startswith(self.negation_starts)

    def is_real_word(self, word: str) -> bool:
        """Whether a reader would take this spelling for a word and not for a typo."""
        word = unicodedata.normalize("NFC", word)
        if "-" in word.strip("-"):
            return all(self.is_real_word(part) for part in word.split("-") if part)
        return word.lower() in self.dictionary or zipf(word, self.code) >= self.real_word_zipf


def plain(word: str) -> str:
    """The spelling that the word lists use."""
    return word.lower().replace("’", "'")


def zipf(word: str, language: str) -> float:
    """How common a word is: the logarithm of its count in a billion words, and 0 if it is not listed."""
    frequency = frequencies(language).get(word)
    # wordfreq's own look-up splits and normalises, which is slow, and for Korean needs MeCab.
    is_plain = word.isascii() and word.isalpha() and word.islower()
    if not is_plain and get_language_info(language)["tokenizer"] == "regex":
        return float(zipf_frequency(word, language))
    return round(float(freq_to_zipf(frequency)), 2) if frequency else 0.0


@cache
def _word_list(name: str) -> frozenset[str]:
    lines = _FILES.joinpath(name).read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
