"""The counts of the training rows' words that a defense may store, and so ship."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from textattack_probe.language.profiles import plain
from textattack_probe.runtime.language.frequencies import frequencies
from textattack_probe.text.protection import holds_address

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}++)*+")
# A digit, the joints of a path or a key, or a dot inside a name whose ending `holds_address` does not know.
_CODED = regex.compile(r"[\p{N}_=\\@]|/[^/]*/|\w\w\.\w\w")
_LONGEST_TOKEN = 60
_FEWEST_ROWS = 2


class WordCounts(NamedTuple):
    counts: dict[str, int]  # Of the words, as they are written.
    pairs: dict[str, int]  # Of neighbouring words in lower case, with the space or the hyphen between them.


def count_words(rows: Iterable[str | Sequence[str]], language: str) -> WordCounts:
    """Count the words and pairs of the rows, each a text or a row's texts, and leave out what may be private.

    That is a number, an address or a code, with all that stands between the same two spaces, and a word or pair that
    only one row has. Texts that differ in nothing but such things, punctuation or letter case are one text.
    """
    listed, seen = frequencies(language), set()
    counts: Counter[str] = Counter()
    pairs: Counter[str] = Counter()
    rows_with: Counter[str] = Counter()
    for row in rows:
        own: set[str] = set()
        for text in [row] if isinstance(row, str) else row:
            words, neighbours = [], []
            for passage in _between_codes(text):
                found = [word for word in _WORD.finditer(passage) if not _is_a_code(word[0], listed)]
                words += [word[0] for word in found]
                gaps = ((left, passage[left.end() : right.start()], right) for left, right in pairwise(found))
                neighbours += [plain(left[0] + gap + right[0]) for left, gap, right in gaps if gap in (" ", "-")]
            if (wording := plain(" ".join(words))) not in seen:
                seen.add(wording)
                own.update(map(plain, words), neighbours)
            counts.update(words)
            pairs.update(neighbours)
        rows_with.update(own)
    # Sorted, since the order in which they were met would spell out the rows.
    shared = (
        {one: n for one, n in sorted(own.items()) if rows_with[plain(one)] >= _FEWEST_ROWS} for own in (counts, pairs)
    )
    return WordCounts(*shared)


def _between_codes(text: str) -> Iterator[str]:
    for is_private, tokens in groupby(text.split(), _is_private):
        if not is_private:
            yield unicodedata.normalize("NFC", " ".join(tokens))


def _is_private(token: str) -> bool:
    return len(token) > _LONGEST_TOKEN or (not token.isalpha() and bool(_CODED.search(token) or holds_address(token)))


def _is_a_code(word: str, listed: dict[str, float]) -> bool:
    """Whether it is one of letters alone, such as `XKQZP`. Scripts without letter case have none."""
    return word[1:] != word[1:].lower() and plain(word).casefold() not in listed
