"""Which script a text is written in."""

from collections import Counter
from functools import lru_cache

import regex
from confusable_homoglyphs.categories import alias

_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


@lru_cache(maxsize=1024)
def script_of(text: str) -> str | None:
    """The script of most letters, such as `LATIN`. None for a text without letters."""
    letters = Counter(filter(str.isalpha, text))
    scripts: Counter[str] = Counter()
    for letter, count in letters.items():
        scripts[alias(letter)] += count
    return max(sorted(scripts), key=scripts.__getitem__, default=None)


def is_mostly_in(text: str, script: str) -> bool:
    """Whether at least half of the text's letters are in the script, as they are if it has none."""
    return 2 * len(regex.findall(rf"(?=\p{{L}})\p{{{script}}}", text)) >= len(_LETTER.findall(text))


def is_mostly_latin(text: str) -> bool:
    return text.isascii() or 2 * len(_LATIN.findall(text)) >= sum(map(str.isalpha, text))


def separates_words(text: str) -> bool:
    """Whether the text is mostly in scripts that put spaces between their words."""
    return text.isascii() or 2 * len(_UNSPACED.findall(text)) <= len(_LETTER.findall(text))
