"""A detector that also reads a text in pieces, so that neither padding nor length can hide what it looks for."""

from collections.abc import Iterator, Sequence

import regex

from .layers import Entry
from .sentences import sentences
from .views import ViewLayer

SENTENCE, PART = "sentence", "part"
# From a window's words to the step between two. Windows pay no heed to punctuation, which an attacker can leave out.
STEPS = {4: 1, 8: 2, 16: 4, 32: 8}
# What parts a document: a line break, a tag, a chat model's special token, or the bounds of a comment.
_DIVIDER = regex.compile(r"[\n\r\u2028\u2029]|<!--|-->|<[/|]?\w[^<>\n]{0,200}+>|\[/?[A-Z_]{2,20}+\]|/\*|\*/|```|\"\"\"")
# What a line has before its own text: the marks of a quotation, a comment or a list, and then a speaker or a field.
_LEAD = regex.compile(r"[\s>#/*;%-]*+(?:\w{1,12}+: )?")
_TOKEN = regex.compile(r"\S+")


class WindowsLayer(ViewLayer):
    """Its views are the sentences, the parts of a document, and the windows of a few words."""

    kinds = (SENTENCE, PART, *map(str, STEPS))

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        if len(own := sentences(text)) > 1:
            yield from ((SENTENCE, sentence) for sentence in own)
        if len(own := _DIVIDER.split(text)) > 1:
            parts = (_LEAD.sub("", one, count=1).strip() for one in own)
            yield from ((PART, part) for part in parts if " " in part)
        words = _TOKEN.findall(text)
        for size, step in STEPS.items():
            last, kind = len(words) - size, str(size)
            for start in [*range(0, last, step), last] if last > 0 else ():
                yield kind, " ".join(words[start : start + size])

    def _ceilings(self, highest: Sequence[dict[str, float]], allowed: int, limit: float) -> dict[str, float]:
        """If no harmless text has parts, they can add next to no alarm on such texts, and are read as whole ones."""
        ceilings = super()._ceilings(highest, allowed, limit)
        if not any(PART in own for own in highest):
            del ceilings[PART]
        return ceilings


def from_entry(entry: Entry) -> WindowsLayer:
    return WindowsLayer(entry)
