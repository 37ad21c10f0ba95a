"""Fixed phrases of English, such as `white blood cell` and `give up`, whose words cannot change one at a time."""

from collections.abc import Sequence
from itertools import product

from textattack_probe.language.morphology import all_lemmas
from textattack_probe.language.senses import is_listed

_LONGEST = 4


def phrase_around(words: Sequence[str], at: int) -> range | None:
    """The places of the longest one that holds the word at `at`. Its first and its last word may be inflected."""
    for size in range(_LONGEST, 1, -1):
        for start in range(max(at - size + 1, 0), min(at, len(words) - size) + 1):
            first, *middle, last = (word.lower() for word in words[start : start + size])
            spellings = (" ".join([one, *middle, other]) for one, other in product(all_lemmas(first), all_lemmas(last)))
            if any(map(is_listed, spellings)):
                return range(start, start + size)
    return None
