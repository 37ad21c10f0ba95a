"""Words that can be added to a text without changing its label."""

import tomllib
from functools import cache

from textattack_probe.language.files import read_data


@cache
def neutral_words(language: str) -> tuple[str, ...]:
    """Return a language's everyday nouns and places. Most languages have no list."""
    lists: dict[str, str] = tomllib.loads(read_data("neutral-words.toml"))
    return tuple(dict.fromkeys(lists.get(language, "").split()))
