"""What no threat lets an attacker change: negations, numbers and addresses."""

import regex

from textattack_probe.language.profiles import Language, plain
from textattack_probe.text.addresses import ADDRESS_PATTERN
from textattack_probe.text.changes import WORD

_ADDRESS = regex.compile(rf"(?i){ADDRESS_PATTERN}|\w\.\p{{L}}{{2,}}/")
_NUMBER = regex.compile(r"[-+−\p{Sc}]*\p{N}+(?:[.,:/]\p{N}+)*[%\p{Sc}]?")
_CONTRACTED = regex.compile(r".*n't|(?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt")


def holds_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))


def word_parts(text: str) -> list[str]:
    """The words in small letters, with compounds taken apart."""
    return [part for word in WORD.findall(plain(text)) for part in word.split("-")]


def keeps_protected(old: str, new: str, language: Language) -> bool:
    """Whether a few words can give way to others without touching a negation, a number or an address."""
    return not holds_address(old) and not holds_address(new) and _facts(old, language) == _facts(new, language)


def _facts(text: str, language: Language) -> list[str]:
    listed = language.negations | language.number_words
    words = [w for w in word_parts(text) if w in listed or _CONTRACTED.fullmatch(w) or _NUMBER.search(w)]
    return [*words, *_NUMBER.findall(text)]


def between_spaces(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, widened to the nearest white space on both sides."""
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return start, end
