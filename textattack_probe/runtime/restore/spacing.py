"""Puts together a word that was written with spaces or stray marks between its letters."""

from collections.abc import Iterator, Sequence

import regex

from .corrections import Correction
from .folding import graphemes
from .lexicon import Lexicon
from .words import LONGEST_WORD, blanked, key_of

_LETTERS = r"\p{L}[\p{L}\p{M}]*+"
_TOKEN = regex.compile(rf"[@'’]\w+|(?P<word>{_LETTERS})(?![\p{{N}}_]|['’]\w)|\w+")
_MARK = r"[\p{P}\p{S}]"
_MARKED = regex.compile(rf"(?<![\p{{L}}\p{{M}}\p{{N}}])(?P<piece>{_LETTERS})(?:{_MARK}(?P<piece>{_LETTERS}))++")
_CLOSING = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MOST_PIECES = 20
_CONTRACTED = ("s", "t", "d", "m", "ll", "re", "ve", "am", "all")
# The logarithms of the chances that a word is written in two pieces, and in more.
_IN_TWO, _IN_MORE = -4.0, -3.0


def stray_mark_corrections(text: str, lexicon: Lexicon) -> list[Correction]:
    """Return the longest words that lie in runs of letters with one mark between each two, such as `terr,ible`."""
    corrections = []
    for run in _MARKED.finditer(blanked(text)):
        spans, first = run.spans("piece"), 0
        while first < len(spans) - 1:
            ends = range(min(first + _MOST_PIECES, len(spans)), first + 1, -1)
            end = next((end for end in ends if _are_one_word(text, spans[first:end], lexicon)), first + 1)
            if end > first + 1:
                word = "".join(text[start:stop] for start, stop in spans[first:end])
                corrections.append(Correction(spans[first][0], spans[end - 1][1], word))
            first = end
    return corrections


def _are_one_word(text: str, spans: Sequence[tuple[int, int]], lexicon: Lexicon) -> bool:
    start, end = spans[0][0], spans[-1][1]
    if end - start > 2 * LONGEST_WORD:
        return False
    pieces = [key_of(text[slice(*span)]) for span in spans]
    word, mark = "".join(pieces), text[spans[-1][0] - 1]
    if not (lexicon.is_target(word) or lexicon.is_real(word)) or text[end : end + 1] == _CLOSING.get(mark):  # `file(s)`
        return False
    if len(word) <= len(pieces) < 4:  # `w/o`, `a/b/c`
        return lexicon.language.is_negation(word)
    if mark in "'’" and _is_a_contraction(pieces, key_of(text[start:end]), lexicon):
        return False
    if not all(map(lexicon.is_real, pieces)):
        return lexicon.log_share(word) > sum(map(lexicon.log_share, pieces)) or lexicon.is_real(word)
    # These join the words of a compound or of a name in a program.
    is_compound = mark in "-‐–—._" and (len(word) < 5 or (len(pieces[-1]) > 1 and lexicon.is_ordinary(pieces[-1])))
    return lexicon.is_a_word(word) and not is_compound and key_of(text[start:end]) not in lexicon.pairs


def _is_a_contraction(pieces: Sequence[str], written: str, lexicon: Lexicon) -> bool:
    """wordfreq lists `he'll` whole. It cuts `l'une` in two, and lacks the possessives of rare words."""
    if lexicon.language.code != "en":
        return lexicon.is_target(written) or all(map(lexicon.is_real, pieces))
    is_possessive = pieces[-1] == "s" and (lexicon.is_real(pieces[-2]) or not lexicon.is_real("".join(pieces)))
    return is_possessive or (lexicon.is_target(written) and (len(pieces[0]) == 1 or pieces[-1] in _CONTRACTED))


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
        for start in range(max(end - _MOST_PIECES, 0), end - 1):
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
