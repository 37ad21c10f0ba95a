"""Puts together a word that was written with spaces between its letters."""

from collections.abc import Iterator, Sequence

import regex

from .corrections import Correction
from .folding import graphemes
from .lexicon import Lexicon
from .words import LETTERS, LONGEST_WORD, MOST_PIECES, blanked, key_of

_TOKEN = regex.compile(rf"[@'’]\w+|(?P<word>{LETTERS})(?![\p{{N}}_]|['’]\w)|\w+")
# The logarithms of the chances that a word is written in two pieces, and in more.
_IN_TWO, _IN_MORE = -4.0, -3.0


def spacing_corrections(text: str, lexicon: Lexicon) -> list[Correction]:
    runs = (run for run in _runs_of_fragments(text, lexicon) if len(run) > 1)
    return [correction for run in runs for correction in _likeliest_words(run, lexicon)]


def _runs_of_fragments(text: str, lexicon: Lexicon) -> Iterator[list["regex.Match[str]"]]:
    """A fragment is short or no word. Those of one run have one space between them."""
    run: list[regex.Match[str]] = []
    for token in _TOKEN.finditer(blanked(text)):
        word = token["word"]
        is_fragment = word and len(word) <= LONGEST_WORD and (len(graphemes(word)) < 3 or not lexicon.is_real(word))
        if run and not (is_fragment and text[run[-1].end() : token.start()] == " "):
            yield run
            run = []
        if is_fragment:
            run.append(token)
    yield run


def _likeliest_words(run: Sequence["regex.Match[str]"], lexicon: Lexicon) -> list[Correction]:
    keys = [key_of(token[0]) for token in run]
    # For each number of fragments: the best score, and where the last word then starts.
    best = [(0.0, 0)]
    for end in range(1, len(run) + 1):
        options = [(best[-1][0] + lexicon.log_share(keys[end - 1]), end - 1)]
        for start in range(max(end - MOST_PIECES, 0), end - 1):
            if (chance := _chance_of_joining(keys[start:end], lexicon)) is not None:
                options.append((best[start][0] + chance, start))
        best.append(max(options))
    corrections, end = [], len(run)
    while end:
        pieces = run[best[end][1] : end]
        if len(pieces) > 1:
            corrections.append(Correction(pieces[0].start(), pieces[-1].end(), "".join(one[0] for one in pieces)))
        end = best[end][1]
    return corrections[::-1]


def _chance_of_joining(pieces: Sequence[str], lexicon: Lexicon) -> float | None:
    word = "".join(pieces)
    if not lexicon.is_target(word) or not lexicon.is_a_word(word):
        return None
    if len(pieces) > 2:
        return lexicon.log_share(word) + _IN_MORE
    # With a piece that is no word, two are one typo, and are weighed with the other typos.
    is_ours = all(map(lexicon.is_real, pieces)) and " ".join(pieces) not in lexicon.pairs
    return lexicon.log_share(word) + _IN_TWO if is_ours else None
