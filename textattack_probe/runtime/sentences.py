"""Where the sentences of a text start, and the passages of a list."""

import re
from collections.abc import Iterable
from itertools import pairwise

import regex

# An example's columns are texts, so a list of retrieved passages is one text in which each ends with this.
PASSAGE_END = "\N{PARAGRAPH SEPARATOR}\n"
_BREAK = regex.compile(r"""(?<=[.!?]["'”’)\]]{0,2})\s+(?=["'“‘(]?[\p{Lu}\d])""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|St|Mt|Jr|Sr|Prof|Gen|Col|Rev|Sen|Gov|No|Vol|Inc|Co|vs|ca|pp|al)\.$"
)


def sentence_starts(text: str) -> list[int]:
    breaks = _BREAK.finditer(text)
    return [0, *(gap.end() for gap in breaks if not _ABBREVIATION.search(text[max(0, gap.start() - 8) : gap.start()]))]


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([*sentence_starts(text), len(text)])]


def as_one_text(passages: Iterable[str]) -> str:
    return "".join(passage.replace(PASSAGE_END, "\n\n") + PASSAGE_END for passage in passages)


def is_list(context: str) -> bool:
    return context.endswith(PASSAGE_END)


def passages_in(context: str) -> list[str]:
    return context.split(PASSAGE_END)[:-1] if is_list(context) else [context]


def as_given(context: str) -> str | list[str]:
    """The context as the user gave it: a list of passages, or one text."""
    return passages_in(context) if is_list(context) else context
