"""The word lists in word_lists.toml."""

import re
import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("word_lists.toml").read_text(encoding="utf-8"))

ANSWERS: dict[str, list[str]] = _LISTS["answers"]
NEAR: dict[str, list[str]] = _LISTS["near"]
GENERAL: dict[str, list[str]] = _LISTS["general"]
PARTS: dict[str, list[str]] = {name: words.split() for name, words in _LISTS["parts"].items()}
INVENTED: dict[str, list[str]] = _LISTS["invented"]
OPPOSITE_VERBS: dict[str, str] = _LISTS["opposite_verbs"]
_SAME_PLACES = [set(names.split()) for names in _LISTS["same_places"]["names"]]
KINDS = frozenset(["kind", "kinds", "type", "types", "sort", "sorts", "form", "forms", "style"])
NUMBER_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
ORDINAL_WORDS = ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def is_new(words: str, text: str) -> bool:
    """Whether the text lacks these whole words, in any letter case."""
    return not re.search(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", text)


def is_same_place(one: str, other: str) -> bool:
    """Whether two lower-case names are commonly used for each other."""
    return any({one, other} <= names for names in _SAME_PLACES)


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
