"""Finds the tags, entities and bracketed markers that a program put into a text."""

from functools import lru_cache
from html.entities import html5

import regex

_MARKUP = regex.compile(
    r"""
      </?[A-Za-z][\w:.-]*+ (?:\s[^<>=]*+=[^<>]*+|\s*+/?) >   # Without an `=`, `a <b and c> d` is prose.
    | <\|\w++\|>
    | &(?:(?P<entity>[A-Za-z][A-Za-z0-9]*+)|\#\d++|\#[xX][0-9A-Fa-f]++);
    | \[/?[A-Z][A-Z0-9_-]++\]
    | \[[A-Z]\](?!\w)                                        # `[T]he` is a quotation's first word.
    | \[/?[A-Za-z]++[_\d]\w*+\]
    | \{\{\s*+[\w.]++\s*+\}\}
    """,
    regex.VERBOSE,
)


@lru_cache(maxsize=256)
def markup_spans(text: str) -> tuple[tuple[int, int], ...]:
    """Return the spans of such things as `<br />`, `&amp;`, `[SEP]` and `{{name}}`. What tags enclose is text."""
    matches = _MARKUP.finditer(text)
    return tuple(match.span() for match in matches if not match["entity"] or f"{match['entity']};" in html5)


def keeps_markup(old: str, new: str) -> bool:
    """Whether `new` still has all the markup of `old`, letter for letter and in its order."""
    if not (spans := markup_spans(old)):
        return True
    remaining = (new[start:end] for start, end in markup_spans(new))
    return all(old[start:end] in remaining for start, end in spans)


def touches_markup(text: str, start: int, end: int) -> bool:
    """Whether a span lies in markup or right beside it."""
    return any(start <= stop and begin <= end for begin, stop in markup_spans(text))
