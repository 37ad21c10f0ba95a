"""Part-of-speech tags."""

import inspect
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Protocol

import regex
from HanTa.HanoverTagger import HanoverTagger

from textattack_probe.language.profiles import get_language
from textattack_probe.text.changes import WORD

_TOKEN = regex.compile(rf"n't\b|['’]s\b|{WORD.pattern}|\S")
_CLITIC = regex.compile(r"(?<=\w)(?=n't$|['’]s$)")
# HanTa's time grows quickly with a word's length, and the ending decides the tag.
_LONGEST_WORD = 30
# The starts of the English (CLAWS5) and German (STTS) tags. The first that fits counts.
_COARSE = {
    "NOUN": ("NN",),
    "PROPN": ("NP", "NE"),
    "VERB": ("V",),
    "ADJ": ("AJ", "ADJ"),
    "ADV": ("AV", "ADV"),
    "NUM": ("CRD", "ORD", "CARD"),
}


class Tagger(Protocol):
    def tag(self, words: Sequence[str]) -> list[str]:
        """One tag for each word of a sentence."""


class HantaTagger:
    """HanTa's tagger, whose models come in its wheel. English tags are CLAWS5, German ones STTS."""

    def __init__(self, language: str = "en") -> None:
        record = get_language(language)
        self.model = record.helper(record.tagger_model, "part-of-speech tagger")

    def tag(self, words: Sequence[str]) -> list[str]:
        short = tuple(word if len(word) <= _LONGEST_WORD else word[0] + word[-_LONGEST_WORD:] for word in words)
        return list(_tag(self.model, short)) if short else []


@cache
def _load(model: str) -> HanoverTagger:
    # Given a bare name, HanTa would unpickle a file of that name in the working folder.
    return HanoverTagger(str(Path(inspect.getfile(HanoverTagger)).with_name(model)))


@lru_cache(maxsize=4096)
def _tag(model: str, words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_load(model).tag_sent([word.replace("’", "'") for word in words], taglevel=0))


def tokenize(text: str) -> list[str]:
    """Words and punctuation as the tagger expects them, with `'s` and `n't` split off."""
    return [piece for token in _TOKEN.findall(text) for piece in _CLITIC.split(token)]


def tags_in_context(tagger: Tagger, left: str, middle: str, right: str) -> list[str]:
    """The tags of the words in `middle`."""
    before, words = tokenize(left), tokenize(middle)
    return tagger.tag([*before, *words, *tokenize(right)])[len(before) : len(before) + len(words)]


def coarse(tag: str) -> str:
    """NOUN, PROPN, VERB, ADJ, ADV or NUM for an open class; any other tag as it is."""
    return next((name for name, starts in _COARSE.items() if tag.startswith(starts)), tag)
