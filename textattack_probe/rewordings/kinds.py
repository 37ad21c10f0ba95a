"""Every rewording of an example, and which of them made a given text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from textattack_probe.rewordings.base import SYNONYMS, Rewording
from textattack_probe.rewordings.forms import contractions, numbers, spellings
from textattack_probe.rewordings.phrases import phrases
from textattack_probe.rewordings.questions import keywords, requests
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import CONTEXT_NAMES, QUESTION_NAMES
from textattack_probe.text.protection import holds_address
from textattack_probe.text.spans import Columns, Edit

KINDS = (
    "greeting", "sign-off", "frame", "politeness", "request", "keywords",
    "contractions", "spelling", "numbers", SYNONYMS,
)  # fmt: skip
MOST_SWAPS = 2


def rewordings_of(columns: Columns, editable: Sequence[str]) -> list[Rewording]:
    """Return all that these columns allow, but for the swaps."""
    return [one for name in editable for one in _in_column(name, columns[name], name == main_column(columns))]


def main_column(columns: Columns) -> str:
    """Return the one column that may gain or lose words. It is a pair's first, since a longer hypothesis would claim
    more, unless the pair is a question with its passage.
    """
    has_passage = any(name.lower() in CONTEXT_NAMES for name in columns)
    return min(columns, key=lambda name: not (has_passage and name.lower() in QUESTION_NAMES))


def keeps_addresses(old: str, new: str) -> bool:
    """An address has no clear ends, so all between its two spaces stays."""
    return set(filter(holds_address, old.split())) <= set(new.split())


@lru_cache(maxsize=256)
def _in_column(column: str, text: str, is_main: bool) -> tuple[Rewording, ...]:
    makers = [contractions, spellings, numbers, *([phrases, requests, keywords] if is_main else [])]
    found = tuple(one for make in makers for one in make(column, text))
    if not holds_address(text):
        return found

    def is_safe(edit: Edit) -> bool:
        return keeps_addresses(text, edit.apply({column: text})[column])

    return tuple(replace(one, edits=edits) for one in found if (edits := tuple(filter(is_safe, one.edits))))


def swaps_between(original: Columns, perturbed: Columns) -> list[Edit] | None:
    """Return the swaps of one word that, with some rewordings, make `perturbed`. None means that none do."""
    swaps: list[Edit] = []
    for column in (name for name, text in original.items() if text != perturbed[name]):
        ways = _ways(column, original[column], perturbed[column], rewordings_of(original, [column]))
        if (fewest := min(ways, key=len, default=None)) is None:
            return None
        swaps += fewest
    return swaps if len(swaps) <= MOST_SWAPS else None


def _ways(column: str, old: str, new: str, rewordings: Sequence[Rewording]) -> Iterator[tuple[Edit, ...]]:
    """Read both texts from the left, and yield the swaps of each way that reaches both ends."""
    starting: dict[int, list[tuple[Edit, range]]] = defaultdict(list)
    for one in rewordings:
        for edit in one.edits:
            starting[edit.start].append((edit, one.slots))
    words = {word.start(): word for word in WORD.finditer(old)}
    # A state has the place in each text, the first slot that is still free, and the swaps so far.
    waiting: list[tuple[int, int, int, tuple[Edit, ...]]] = [(0, 0, 0, ())]
    while waiting:
        at, new_at, free, swaps = waiting.pop()
        if (at, new_at) == (len(old), len(new)):
            yield swaps
        reworded = [
            (edit.end, new_at + len(edit.replacement), max(free, slots.stop), swaps)
            for edit, slots in starting.get(at, ())
            if new.startswith(edit.replacement, new_at) and (not slots or slots.start >= free)
        ]
        waiting += reworded
        if at < len(old) and old[at] == new[new_at : new_at + 1]:
            waiting.append((at + 1, new_at + 1, free, swaps))
        word, other = words.get(at), WORD.match(new, new_at) if at in words else None
        if word and other and word[0] != other[0] and len(swaps) < MOST_SWAPS:
            waiting.append((word.end(), other.end(), free, (*swaps, Edit(column, at, word.end(), other[0]))))
