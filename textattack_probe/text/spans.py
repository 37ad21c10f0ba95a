"""Places in a text, and edits to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import regex

Columns = Mapping[str, str]

_GRAPHEME = regex.compile(r"\X")
_TRAILING_MARKS = regex.compile(r"[\p{M}\u200c\u200d]*")
_INSIDE_A_WORD = regex.compile(r"[\p{M}\u00ad\u200c\u200d]+['’-]?|’")


@dataclass(frozen=True, slots=True)
class Span:
    """`text[start:end]` in one column."""

    column: str
    start: int
    end: int

    def read(self, columns: Mapping[str, str]) -> str:
        return columns[self.column][self.start : self.end]

    def replace(self, replacement: str) -> "Edit":
        return Edit(self.column, self.start, self.end, replacement)


@dataclass(frozen=True, slots=True)
class Edit:
    """Replace `text[start:end]` in one column."""

    column: str
    start: int
    end: int
    replacement: str

    def apply(self, columns: Mapping[str, str]) -> dict[str, str]:
        text = columns[self.column]
        return {**columns, self.column: text[: self.start] + self.replacement + text[self.end :]}


def graphemes(text: str) -> list[str]:
    """The characters that a reader sees: a letter with its accents is one."""
    return list(text) if text.isascii() else list(_GRAPHEME.findall(text))


def locate(columns: Mapping[str, str], words: Sequence[str]) -> list[Span]:
    """Where each of TextAttack's words lies. They are substrings of the columns, in order."""
    remaining = iter(columns.items())
    column, text, position = "", "", 0
    spans = []
    for word in words:
        while (start := text.find(word, position)) < 0:
            (column, text), position = next(remaining), 0
        position = start + len(word)
        spans.append(Span(column, start, position))
    return spans


def join_fragments(columns: Mapping[str, str], fragments: Sequence[Span]) -> dict[int, Span]:
    """Whole words, each under the index of its first fragment.

    TextAttack cuts `don’t`, `U.S.`, `1,000` and any word with a combining mark into pieces.
    """
    words: dict[int, Span] = {}
    first = 0
    for index, span in enumerate(fragments):
        text = columns[span.column]
        if not (index and _continues(text, fragments[index - 1], span)):
            first = index
        words[first] = Span(span.column, fragments[first].start, _TRAILING_MARKS.match(text, span.end).end())
    return words


def _continues(text: str, left: Span, right: Span) -> bool:
    gap = text[left.end : right.start]
    if left.column != right.column or gap == " ":
        return False
    if gap in (".", ",") and text[left.end - 1].isdigit() and text[right.start].isdigit():
        return True
    if gap == ".":
        return left.end - left.start == right.end - right.start == 1
    return bool(_INSIDE_A_WORD.fullmatch(gap))
