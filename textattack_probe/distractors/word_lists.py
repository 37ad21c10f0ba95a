"""The word lists in word_lists.toml."""

import re
import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("word_lists.toml").read_text(encoding="utf-8"))

ANSWERS: dict[str, list[str]] = _LISTS["answers"]
NEAR: dict[str, list[str]] = _LISTS["near"]
INVENTED: dict[str, list[str]] = _LISTS["invented"]
OPPOSITE_VERBS: dict[str, str] = _LISTS["opposite_verbs"]
NUMBER_WORDS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
ORDINAL_WORDS = ["second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]


def is_new(words: str, text: str) -> bool:
    """Whether the text lacks these whole words, in any letter case."""
    return not re.search(rf"(?i)(?<!\w){re.escape(words)}(?!\w)", text)


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
