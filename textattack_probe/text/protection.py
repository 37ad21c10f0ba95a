"""The parts of a text that an attacker needs intact: addresses, numbers, markup, and what the user lists."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

import regex

from textattack_probe.errors import ProbeError
from textattack_probe.runtime.markup import keeps_markup, markup_spans
from textattack_probe.text.addresses import ADDRESS_PATTERN
from textattack_probe.text.spans import Columns

NUMBER = regex.compile(r"[-+−\p{Sc}]*\p{N}+(?:[.,:/]\p{N}+)*[%\p{Sc}]?")
_ADDRESS = regex.compile(rf"(?i){ADDRESS_PATTERN}|\w\.\p{{L}}{{2,}}/|\w\.(?:info|biz|mobi|tv|eu|fr|es|nl|pl|ru|рф)\b")
_TOKEN = regex.compile(r"\S+")
_NOT_INSIDE_A_WORD = r"(?!(?<=\w)\w)"


def holds_address(text: str) -> bool:
    return bool(_ADDRESS.search(text))


class Protection:
    """`keep` has words, phrases or regular expressions. They match whole words, in any letter case."""

    def __init__(self, keep: str | Sequence[str] = ()) -> None:
        if not isinstance(keep, str | list | tuple):
            raise ProbeError(f"keep must be a word, a pattern or a list of those, not {keep!r}.")
        self.keep = (keep,) if isinstance(keep, str) else tuple(keep)
        self._patterns = [_compiled(pattern) for pattern in self.keep]

    def kept_spans(self, text: str) -> list[tuple[int, int]]:
        """Return the spans that `keep` matches."""
        return [match.span() for pattern in self._patterns for match in pattern.finditer(text) if match[0]]

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [*_fixed_spans(text), *markup_spans(text), *self.kept_spans(text)]

    def covers(self, text: str, start: int, end: int) -> bool:
        """Whether any part of `text[start:end]` is protected."""
        return any(start < stop and begin < end for begin, stop in self.spans(text))

    def holds(self, original: Columns, perturbed: Columns) -> bool:
        """Whether everything protected is still there, letter for letter."""
        return _keeps(self.spans, original, perturbed)

    def holds_kept(self, original: Columns, perturbed: Columns) -> bool:
        """Whether the markup, and everything that `keep` matches, is still there, letter for letter."""
        if not all(keeps_markup(text, perturbed[column]) for column, text in original.items()):
            return False
        return self.holds_listed(original, perturbed)

    def holds_listed(self, original: Columns, perturbed: Columns) -> bool:
        """Whether everything that `keep` matches is still there."""
        return not self.keep or _keeps(self.kept_spans, original, perturbed)


def _keeps(spans_in: Callable[[str], list[tuple[int, int]]], original: Columns, perturbed: Columns) -> bool:
    def pieces(text: str) -> Counter[str]:
        return Counter(text[start:end] for start, end in spans_in(text))

    return all(old == perturbed[name] or pieces(old) <= pieces(perturbed[name]) for name, old in original.items())


@lru_cache(maxsize=256)
def _fixed_spans(text: str) -> tuple[tuple[int, int], ...]:
    """An address has no clear ends, so all between two spaces counts."""
    addresses = (token.span() for token in _TOKEN.finditer(text) if not token[0].isalnum() and holds_address(token[0]))
    return (*addresses, *(number.span() for number in NUMBER.finditer(text)))


def _compiled(pattern: object) -> "regex.Pattern[str]":
    if not isinstance(pattern, str) or not pattern.strip():
        raise ProbeError(f"--keep takes a word or a regular expression, not {pattern!r}.")
    try:
        regex.compile(pattern)
        # Also as it is written, since `$name` is a valid pattern that matches nothing.
        either = f"{regex.escape(pattern)}|(?:{pattern})"
        return regex.compile(f"{_NOT_INSIDE_A_WORD}(?:{either}){_NOT_INSIDE_A_WORD}", regex.IGNORECASE)
    except regex.error as error:
        raise ProbeError(
            f"--keep {pattern!r} is not a regular expression ({error}). Put a backslash before a sign that stands "
            "for itself."
        ) from error
