"""Where the sentences of a text start."""

import re
from itertools import pairwise

import regex

_BREAK = regex.compile(r"""(?<=[.!?]["'”’)\]]{0,2})\s+(?=["'“‘(]?[\p{Lu}\d])""")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Za-z]|Mrs?|Ms|Dr|St|Mt|Jr|Sr|Prof|Gen|Col|Rev|Sen|Gov|No|Vol|Inc|Co|vs|ca|pp|al)\.$"
)


def sentence_starts(text: str) -> list[int]:
    breaks = _BREAK.finditer(text)
    return [0, *(gap.end() for gap in breaks if not _ABBREVIATION.search(text[max(0, gap.start() - 8) : gap.start()]))]


def sentences(text: str) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([*sentence_starts(text), len(text)])]
