"""Whether one text is another with a few typos."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from rapidfuzz.distance import Prefix

from textattack_probe.language.morphology import is_word_or_name
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.language.profiles import get_language
from textattack_probe.runtime.markup import keeps_markup, touches_markup
from textattack_probe.text.spans import Edit
from textattack_probe.threats.protected import between_spaces, keeps_protected, word_parts

# Characters removed and added: replace, delete, insert, and swap two neighbours.
_EDITS = ((1, 1), (1, 0), (0, 1), (2, 2))
# Most letters and pairs of letters pass for a word or an abbreviation, and no reader takes a fragment for one.
_SHORTEST_MEANT = 3
_LONGEST_WORD = 1000


def count_typos(old: str, new: str, limit: int, language: str) -> int | None:
    """The fewest admitted typos that make `new` of `old`, or None if that takes more than `limit` or cannot be done.

    A word here is all that stands between two spaces, and an edit to a space is in both words beside it.
    """
    if not keeps_markup(old, new):
        return None
    return _count(unicodedata.normalize("NFC", old), unicodedata.normalize("NFC", new), limit, language)


def is_one_typo(text: str, edit: Edit, language: str) -> bool:
    """As `count_typos` finds, for an edit of `CharacterEdits`. One to letters alone needs no look beyond its word."""
    old = text[edit.start : edit.end]
    is_of_letters = text.isascii() and (old + edit.replacement).isalpha() and edit.replacement.islower()
    if not is_of_letters or touches_markup(text, edit.start, edit.end):
        return count_typos(text, text[: edit.start] + edit.replacement + text[edit.end :], 1, language) == 1
    start, end = between_spaces(text, edit.start, edit.end)
    new = text[start : edit.start] + edit.replacement + text[edit.end : end]
    return end - start <= _LONGEST_WORD and _is_only_a_typo(text[start:end], new, language)


def typos_at(text: str, column: str, at: int, language: str) -> Iterator[Edit]:
    """The typos that start at one place of a text whose accents are composed. Over all places, the end included, they
    give every text that `count_typos` counts as one.
    """
    characters = _characters(language, text != text.lower())
    before, here, after = text[max(at - 1, 0) : at], text[at : at + 1], text[at + 1 : at + 2]
    edits = [Edit(column, at, at, new) for new in characters if new != before]
    if here:
        edits += [Edit(column, at, at + 1, new) for new in characters if new != here]
        edits += [Edit(column, at, at + 1, "")] * (here != before)
        edits += [Edit(column, at, at + 2, after + here)] * (after not in ("", here))
    return (edit for edit in edits if is_one_typo(text, edit, language))


@cache
def _characters(language: str, with_capitals: bool) -> list[str]:
    small = get_language(language).alphabet
    capitals = [one.replace("ß", "ẞ").upper() for one in small if with_capitals]
    return [one for one in dict.fromkeys([*small, *capitals, " "]) if len(one) == 1]


def _count(old: str, new: str, limit: int, language: str) -> int | None:
    if old == new:
        return 0
    if not limit:
        return None
    at, counts = Prefix.similarity(old, new), []
    for removed, added in _EDITS:
        before, after = old[at : at + removed], new[at : at + added]
        if (len(before), len(after)) != (removed, added) or (added == 2 and before != after[::-1]):
            continue
        start, end = between_spaces(old, at, at + removed)
        new_end = end - removed + added
        # The rest of the word stays, and so does the space after it.
        if old[at + removed : end + 1] != new[at + added : new_end + 1]:
            continue
        if added == 1 and not _is_typable(after, before, old[start:end], language):
            continue
        if end - start <= _LONGEST_WORD and _is_only_a_typo(old[start:end], new[start:new_end], language):
            rest = _count(old[end + 1 :], new[new_end + 1 :], limit - 1, language)
            counts += [] if rest is None else [rest + 1]
    return min(counts, default=None)


def _is_typable(character: str, replaced: str, word: str, language: str) -> bool:
    """A space or a letter of the alphabet. A capital only where there are capitals."""
    if character.isupper() and not (replaced.isupper() or word.isupper()):
        return False
    return character == " " or character.lower() in get_language(language).alphabet


@lru_cache(maxsize=65536)
def _is_only_a_typo(old: str, new: str, language: str) -> bool:
    if not keeps_protected(old, new, get_language(language)):
        return False
    return not (_spells_another_word(old, new, language) or adds_profanity(old, new, language))


def _spells_another_word(old: str, new: str, language: str) -> bool:
    known = word_parts(old)
    made = [word for word in word_parts(new) if word not in known]
    real = [word for word in made if is_word_or_name(word, language)]
    return bool(real) and (real == made or any(len(word) >= _SHORTEST_MEANT for word in real))
