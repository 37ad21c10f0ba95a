"""Draws a word's disguises."""

import random
from collections.abc import Iterator, Sequence

from more_itertools import map_reduce

from textattack_probe.disguises.kinds import CASE, KINDS, Swap
from textattack_probe.disguises.rules import is_readable, may_be_disguised, swaps_by_style
from textattack_probe.text.spans import graphemes
from textattack_probe.utils.seeding import seeded

# It gives up after this many draws in a row that were not new, and as many more for each that was.
_PATIENCE, _PATIENCE_A_FIND = 30, 2


def disguises(word: str, kind: str, language: str, seed: int, *, recased: bool = False) -> Iterator[str]:
    """A word's distinct disguises, until new ones get rare. The first changes as much as the kind allows.

    With `recased`, the later ones may change the letter case too.
    """
    swaps = swaps_by_style(word, kind, language) if may_be_disguised(word, language) else {}
    styles = [list(map_reduce(own, lambda swap: swap.start).values()) for own in swaps.values()]
    letters, generator = graphemes(word), seeded(seed, word, kind)
    seen, misses = {word}, 0
    most = KINDS[kind].most(len(letters))
    while styles and misses < _PATIENCE + _PATIENCE_A_FIND * len(seen):
        is_first = len(seen) == 1
        count = max(1, most - misses // 4) if is_first else generator.choice([1, generator.randint(1, most), most])
        written = _written(letters, generator.choice(styles), count, generator)
        if recased and not is_first and kind != CASE and KINDS[kind].takes_case:
            written = _recased(written, generator)
        misses += 1
        if written not in seen and is_readable(word, written, kind, language):
            seen.add(written)
            misses = 0
            yield written


def _written(letters: Sequence[str], groups: Sequence[list[Swap]], count: int, generator: random.Random) -> str:
    """The word with up to `count` swaps that do not overlap. Of a letter's swaps, the shorter are likelier."""
    pieces, taken = list(letters), set[int]()
    for own in generator.sample(groups, min(count, len(groups))):
        (swap,) = generator.choices(own, [1 / len(one.new or " ") ** 2 for one in own])
        if taken.isdisjoint(places := range(swap.start, swap.end)):
            taken.update(places)
            pieces[swap.start : swap.end] = [swap.new, *[""] * (len(places) - 1)]
    return "".join(pieces)


def _recased(written: str, generator: random.Random) -> str:
    """The word as it is for half of the draws, and otherwise in capitals, with one capital, or in random case."""
    share = generator.choice([None, None, None, 1.0, 0.0, 0.5])
    if share is None:
        return written
    raised = [generator.random() < share or (not share and not place) for place in range(len(written))]
    changed = (letter.upper() if up else letter.lower() for letter, up in zip(written, raised, strict=True))
    # `ß` has no capital that leads back to it.
    return "".join(new if new.lower() == old.lower() else old for old, new in zip(written, changed, strict=True))
