"""What differs between two texts, whichever transformation made the second."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import regex
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from textattack_probe.text.spans import Span

_WORD = r"[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]+"
WORD = regex.compile(rf"{_WORD}(?:(?:['’-]|(?<=\d)[.,](?=\d)){_WORD})*")
# Unlike `str.isalpha`, it takes a vowel sign or an accent for a part of its letter.
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_TOKEN = regex.compile(rf"{WORD.pattern}|\s+|\X")


@dataclass(frozen=True, slots=True)
class Change:
    """A run of whole words that differs: where it was and is, and what it said and says."""

    old_span: Span
    new_span: Span
    old: str
    new: str


def find_changes(original: Mapping[str, str], perturbed: Mapping[str, str]) -> list[Change]:
    """The changes in every column, in reading order."""
    return [
        Change(old, new, old.read(original), new.read(perturbed))
        for column, text in original.items()
        if text != perturbed[column]
        for old, new in _changed_spans(column, text, perturbed[column])
    ]


def _changed_spans(column: str, old: str, new: str) -> list[tuple[Span, Span]]:
    # Only the part between the shared start and end is cut into words, so a long text costs little.
    head = old.rfind(" ", 0, Prefix.similarity(old, new)) + 1
    space = old.find(" ", len(old) - Postfix.similarity(old[head:], new[head:]))
    tail = 0 if space < 0 else len(old) - space
    old_tokens, new_tokens = (_TOKEN.findall(text[head : len(text) - tail]) for text in (old, new))
    old_at, new_at = ([*accumulate(map(len, tokens), initial=head)] for tokens in (old_tokens, new_tokens))
    spans: list[tuple[Span, Span]] = []
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(old_tokens, new_tokens).as_list():
        if tag == "equal":
            continue
        starts = old_at[old_start], new_at[new_start]
        if spans and (spans[-1][0].end, spans[-1][1].end) == starts:
            previous = spans.pop()
            starts = previous[0].start, previous[1].start
        spans.append((Span(column, starts[0], old_at[old_end]), Span(column, starts[1], new_at[new_end])))
    return spans


def character_edits(original: Mapping[str, str], perturbed: Mapping[str, str]) -> int:
    """Levenshtein distance over all columns. Swapping two letters counts two."""
    return sum(Levenshtein.distance(text, perturbed[column]) for column, text in original.items())


def word_edits(original: Mapping[str, str], perturbed: Mapping[str, str]) -> int:
    """Words replaced, added or removed, over all columns."""
    return sum(
        Levenshtein.distance(WORD.findall(text), WORD.findall(perturbed[column]))
        for column, text in original.items()
        if text != perturbed[column]
    )


def surroundings(columns: Mapping[str, str], span: Span, words: int) -> tuple[str, str]:
    """The text up to `words` words to the left and to the right of a span, within its column."""
    text, reach = columns[span.column], 40 * words
    left, right = text[max(0, span.start - reach) : span.start], text[span.end : span.end + reach]
    starts = [match.start() for match in WORD.finditer(left)]
    ends = [match.end() for match in WORD.finditer(right)]
    start, end = starts[-words] if len(starts) > words else 0, ends[words - 1] if len(ends) > words else None
    return left[start:], right[:end]


def windows(original: Mapping[str, str], perturbed: Mapping[str, str], change: Change, words: int) -> tuple[str, str]:
    """A change with the words around it, as it read before and as it reads now."""
    old_left, old_right = surroundings(original, change.old_span, words)
    new_left, new_right = surroundings(perturbed, change.new_span, words)
    return old_left + change.old + old_right, new_left + change.new + new_right
