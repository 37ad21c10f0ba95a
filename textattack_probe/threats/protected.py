"""What no threat lets an attacker change: negations, numbers and addresses."""

import regex

from textattack_probe.language.profiles import Language, plain
from textattack_probe.text.changes import WORD
from textattack_probe.text.protection import NUMBER, holds_address

_CONTRACTED = regex.compile(r".*n't|(?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt")


def word_parts(text: str) -> list[str]:
    """The words in small letters, with compounds taken apart."""
    if text.isascii() and text.isalpha():
        return [text.lower()]
    return [part for word in WORD.findall(plain(text)) for part in word.split("-")]


def keeps_protected(old: str, new: str, language: Language) -> bool:
    """Whether a few words can give way to others without touching a negation, a number or an address."""
    if old.isalpha() and new.isalpha():  # The usual case, and a search asks thousands of times for each text.
        return plain(old) == plain(new) or not (_is_a_fact(plain(old), language) or _is_a_fact(plain(new), language))
    return not holds_address(old) and not holds_address(new) and _facts(old, language) == _facts(new, language)


def _facts(text: str, language: Language) -> list[str]:
    return [*(word for word in word_parts(text) if _is_a_fact(word, language)), *NUMBER.findall(text)]


def _is_a_fact(word: str, language: Language) -> bool:
    is_number = word in language.number_words or NUMBER.search(word)
    return bool(is_number or language.is_negation(word) or _CONTRACTED.fullmatch(word))


def between_spaces(text: str, start: int, end: int) -> tuple[int, int]:
    """A span, widened to the nearest white space on both sides."""
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return start, end
