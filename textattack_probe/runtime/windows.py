"""A detector that also reads a text in pieces, so that neither padding nor length can hide what it looks for."""

from collections.abc import Iterator

import regex

from .layers import Entry
from .sentences import sentences
from .views import ViewLayer

SENTENCE = "sentence"
# From a window's words to the step between two. Windows pay no heed to punctuation, which an attacker can leave out.
STEPS = {4: 1, 8: 2, 16: 4, 32: 8}
_TOKEN = regex.compile(r"\S+")


class WindowsLayer(ViewLayer):
    """Its views are the sentences, and the windows of a few words."""

    kinds = (SENTENCE, *map(str, STEPS))

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        if len(own := sentences(text)) > 1:
            yield from ((SENTENCE, sentence) for sentence in own)
        words = _TOKEN.findall(text)
        for size, step in STEPS.items():
            last, kind = len(words) - size, str(size)
            for start in [*range(0, last, step), last] if last > 0 else ():
                yield kind, " ".join(words[start : start + size])


def from_entry(entry: Entry) -> WindowsLayer:
    return WindowsLayer(entry)
