"""Rewrites a whole text, and tells whether one text is a rewrite of another."""

import unicodedata
from collections.abc import Iterator, Sequence
from operator import attrgetter

import regex

from textattack_probe.disguises.alphabets import forms_of
from textattack_probe.disguises.rewrites import Change, Step, changes_in, fillers
from textattack_probe.runtime.glyphs import LEET
from textattack_probe.text.protection import NUMBER, Protection
from textattack_probe.text.spans import graphemes

# Letters that touch a digit belong to a code or a unit.
_PIECE = regex.compile(r"(?P<word>(?<![\p{L}\p{M}\p{N}])\p{L}[\p{L}\p{M}]*+(?!\p{N}))|(?<=\S) ++(?=\S)")
_REFERENCE = regex.compile(r"&#(?:(\d{1,6})|x([0-9a-f]{1,5}));")
_NO_LETTER = regex.compile(r"[\P{L}\u3164ǀ丨]")
# So many marks, digits, emoji and spaces may follow a letter.
_MOST_ADDED = 4
_BESIDE_A_SPACE = 2


def rewritten(text: str, changes: Sequence[Change], protection: Protection) -> str:
    """Return the text with the changes made to every word and space that is not protected."""
    changes = sorted(changes, key=attrgetter("step"))
    spans = protection.spans(text)
    protected = {at for start, end in spans for at in range(start, end)}
    # An address would run on into its neighbours. A number has clear ends.
    unbounded = {at for start, end in spans if not NUMBER.fullmatch(text, start, end) for at in (start, end)}
    shortest = max((change.shortest for change in changes), default=1)
    spaces = 0

    def changed(piece: "regex.Match[str]") -> str:
        nonlocal spaces
        start, end = piece.span()
        if not protected.isdisjoint(range(start, end)):
            return str(piece[0])
        if piece["word"]:
            return _word(piece[0], changes, shortest)
        spaces += 1
        before, after = text[max(start - _BESIDE_A_SPACE, 0) : start], text[end : end + _BESIDE_A_SPACE]
        space = _space(spaces, changes) if changes else None
        if space is None or (not space.startswith(" ") and (start in unbounded or end in unbounded)):
            return str(piece[0])
        keeps_numbers = NUMBER.findall(before + space + after) == NUMBER.findall(f"{before} {after}")
        return space if keeps_numbers else str(piece[0])

    return str(_PIECE.sub(changed, text))


def _word(word: str, changes: Sequence[Change], shortest: int) -> str:
    letters = list(graphemes(word))
    for change in changes if len(letters) >= shortest else ():
        if change.letters:
            letters = change.letters(letters)
    return "".join(letters)


def _space(count: int, changes: Sequence[Change]) -> str | None:
    """Filler stands between real spaces, so that a model reads it."""
    due = (one for one in changes if one.filler and count % one.every == 0)
    filler = next((one.filler[(count // one.every - 1) % len(one.filler)] for one in due), None)
    return f" {filler} " if filler else next((one.space for one in changes if one.space is not None), None)


def is_rewrite(old: str, new: str, language: str, protection: Protection) -> bool:
    """Whether `new` has the characters of `old` in their order and in any alphabet, with only a few signs between two
    of them, and at most one filler for a space. All of the words may also be respelled in one way.
    """
    written, words = _as_shown(new), [_as_shown(word) for word in fillers(language)]
    return any(_follows(_as_shown(text), written, words) for text in _spellings(old, language, protection))


def _spellings(text: str, language: str, protection: Protection) -> Iterator[str]:
    yield text
    changes = (change for own in changes_in(language).values() for change in own if change.step == Step.SPELLING)
    yield from (rewritten(text, [change], protection) for change in changes)


def _as_shown(text: str) -> str:
    decoded = _REFERENCE.sub(lambda code: chr(int(code[1]) if code[1] else int(code[2], 16)), text)
    return unicodedata.normalize("NFD", decoded)


def _follows(old: str, new: str, filler: Sequence[str]) -> bool:
    """`places` are all that `new` can have been read up to."""
    places = {0}
    for character in old:
        if character == " ":
            padded = {at + len(word) for at in places for word in filler if new.startswith(word, at)}
            places = _past_signs(new, places | padded)
        else:
            forms, leet = forms_of(character), LEET.get(character.lower(), "")
            read = {at + 1 for at in places if at < len(new) and (new[at] in forms or new[at] in leet)}
            places = _past_signs(new, read)
        if not places:
            return False
    return len(new) in places


def _past_signs(text: str, places: set[int]) -> set[int]:
    reached = last = set(places)
    for _ in range(_MOST_ADDED):
        last = {at + 1 for at in last if _NO_LETTER.match(text, at)}
        reached = reached | last
    return reached
