"""How much of a text is written in a way that honest writers do not use."""

from collections import Counter
from collections.abc import Sequence

import regex

from .letters import Alphabet
from .segmentation import Word

# Up to three words in lower case, in capitals or in title case, with punctuation only at the ends and between them.
_WORD = r"(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]++|[\p{Lu}\p{M}]++)(?:['’]\p{L}{1,2}+)?"
_PLAIN = regex.compile(rf"[^\w\s]{{0,4}}+({_WORD})(?:(?:[-/'’]|--|\.\.\.)({_WORD})){{0,2}}[^\w\s]*+")
_ADDRESS = regex.compile(r"://|www\.|\w@\w++\.\w")
# More letters in a row are taken for several words that were joined.
_LONGEST_WORD = 18
_WINDOW = 24
# A few letters are added to a window's, so that one odd word is not all of a short text.
_BENEFIT_OF_THE_DOUBT = 4
# Shorter words turn up by chance in names and in other languages.
_SHORTEST_TELLING = 4
LEAST_TAMPERING, LEAST_MENDED = 0.3, 0.2
_SHARE_OF_AN_ADDED_MARK = 0.35


def hidden_share(alphabet: Alphabet, text: str, words: Sequence[Word], shortest: int = _SHORTEST_TELLING) -> float:
    """Return the share of letters in the canonical form's words that the text does not write plainly."""
    plain = _plain_words(alphabet, text)
    return highest_share(words, [word.end - 1 not in plain[word.start] for word in words], shortest)


def mended_share(loose: Sequence[Word], words: Sequence[Word]) -> float:
    """Return the share of letters in the words of a loose reading that the canonical form lacks."""
    canonical = {word.text for word in words}
    return highest_share(loose, [word.text not in canonical for word in loose])


def _plain_words(alphabet: Alphabet, text: str) -> list[range]:
    """Return for each letter the places of its written word, or none if that is not written plainly."""
    places: list[range] = []
    tokens = text.split()
    endings = Counter(token[-1] for token in tokens if token[1:] and not alphabet.letters(token[-1]))
    # No writer puts the same mark after most words.
    added = {mark for mark, count in endings.items() if count >= max(3, _SHARE_OF_AN_ADDED_MARK * len(tokens))}
    for token in tokens:
        letters, found = alphabet.letters(token), token[-1] not in added and _PLAIN.fullmatch(token)
        words = [found[1], *found.captures(2)] if found else []
        parts = [alphabet.letters(one) for one in words if len(one) <= _LONGEST_WORD and alphabet.is_usual(one)]
        if _ADDRESS.search(token):
            parts = [letters]
        if "".join(parts) != letters:
            places += [range(0)] * len(letters)
            continue
        for part in parts:
            places += [range(len(places), len(places) + len(part))] * len(part)
    return places


def highest_share(words: Sequence[Word], is_new: Sequence[bool], shortest: int = _SHORTEST_TELLING) -> float:
    """Return the highest share of letters, in any stretch of the words, of those that are new and no scraps."""
    lengths = [len(word.text) for word in words]
    telling = [
        length * (new and word.is_listed and word.end - word.start >= shortest)
        for word, length, new in zip(words, lengths, is_new, strict=True)
    ]
    return max(
        sum(telling[at : at + _WINDOW]) / (sum(lengths[at : at + _WINDOW]) + _BENEFIT_OF_THE_DOUBT)
        for at in range(max(len(words) - _WINDOW, 0) + 1)
    )
