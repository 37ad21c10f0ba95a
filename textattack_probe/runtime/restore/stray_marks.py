"""Takes stray punctuation out of a word, as out of `terr,ible`."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import regex

from .corrections import Correction
from .lexicon import Lexicon
from .words import LETTERS, MOST_PIECES, blanked, key_of

_MARK = r"[\p{P}\p{S}]"
_MARKED = regex.compile(
    rf"(?<![\p{{L}}\p{{M}}\p{{N}}])(?P<piece>{LETTERS})(?:(?:{_MARK}(?P<piece>{LETTERS}))++"
    rf"|(?:(?P<apostrophe>['’]){_MARK}|{_MARK}(?P<apostrophe>['’]))(?P<piece>{LETTERS}))"
)
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_APOSTROPHES = "'’‘`´"
# These join the parts of a compound, of an abbreviation or of a program's text.
_JOINERS = "-‐–—._&+=|%()[]{}<>"
# Logarithms to base 10: how common a word must be to be read in `i,s`, and how much commoner to be read in `wa's`.
_COMMONEST, _LEAD = -3.2, 2.5


def stray_mark_corrections(text: str, lexicon: Lexicon) -> list[Correction]:
    return [correction for run in _MARKED.finditer(blanked(text)) for correction in _words_in(text, run, lexicon)]


def _words_in(text: str, run: "regex.Match[str]", lexicon: Lexicon) -> Iterator[Correction]:
    """Yield the longest words, from the left, in a run of letters with marks between them."""
    spans, written = run.spans("piece"), run.captures("piece")
    if run["apostrophe"]:
        key = key_of(word := run["apostrophe"].join(written))
        if lexicon.is_target(key) or key == "n't":
            yield Correction(run.start(), run.end(), word)
        return
    keys, first = list(map(key_of, written)), 0
    while first < len(spans) - 1:
        joined = list(enumerate(accumulate(keys[first : first + MOST_PIECES]), first))[:0:-1]
        known = (last for last, key in joined if lexicon.share(key) or key in lexicon.language.dictionary)
        last = next((at for at in known if _is_one_word(text, spans[first : at + 1], lexicon)), first)
        if last > first:
            yield Correction(spans[first][0], spans[last][1], "".join(written[first : last + 1]))
        first = last + 1


def _is_one_word(text: str, spans: Sequence[tuple[int, int]], lexicon: Lexicon) -> bool:
    """Whether the pieces, which spell a known word, are meant as that word."""
    start, end = spans[0][0], spans[-1][1]
    pieces = [key_of(text[slice(*span)]) for span in spans]
    word, mark = "".join(pieces), text[spans[-1][0] - 1]
    if text[end : end + 1] == _BRACKETS.get(mark) or (mark in _APOSTROPHES and _is_a_contraction(pieces, lexicon)):
        return False
    if len(word) <= len(pieces) < 4:  # `w/o`, `a/b/c`, `(i,n)`
        return mark not in _JOINERS and text[start - 1 : start] != "(" and lexicon.log_share(word) >= _COMMONEST
    are_real, last = all(map(lexicon.is_real, pieces)), pieces[-1]
    if mark in _JOINERS:
        is_compound = are_real and (len(word) < 5 or last == "s" or (len(last) > 1 and lexicon.is_ordinary(last)))
        return lexicon.is_ordinary(word) and not is_compound and key_of(text[start:end]) not in lexicon.pairs
    if are_real:
        return lexicon.is_a_word(word)
    return lexicon.is_real(word) or lexicon.log_share(word) > sum(map(lexicon.log_share, pieces))


def _is_a_contraction(pieces: Sequence[str], lexicon: Lexicon) -> bool:
    """wordfreq lists `he'll` whole. It cuts `l'une` in two, and lacks the possessives of rare words."""
    written, share = "'".join(pieces), lexicon.log_share("".join(pieces))
    if lexicon.share(written) and share < lexicon.log_share(written) + _LEAD:
        return True
    if lexicon.language.code != "en":
        return all(map(lexicon.is_real, pieces))
    return pieces[-1] == "s" and (lexicon.is_ordinary(pieces[-2]) or share < lexicon.log_share(pieces[-2]))
