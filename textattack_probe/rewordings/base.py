"""What a rewording is, and which ones can be made together."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise

from textattack_probe.text.spans import Edit

LISTS = tomllib.loads(files(__package__).joinpath("lists.toml").read_text(encoding="utf-8"))

# The places around a text, in reading order. Each takes one phrase at the most.
GREETING, OPENING, ENDING = range(1), range(1, 2), range(2, 3)
NO_SLOT, OPENING_AND_ENDING, EVERY_SLOT = range(0), range(1, 3), range(3)
SYNONYMS = "synonyms"


@dataclass(frozen=True, slots=True)
class Rewording:
    """One change of one kind, as edits of the original text."""

    kind: str
    edits: tuple[Edit, ...]
    slots: range = NO_SLOT
    tone: str = ""  # A model that reacts to one phrase of a tone tends to react to the others.


def go_together(first: Rewording, second: Rewording) -> bool:
    """Whether two rewordings need neither the same slot nor the same characters."""
    if set(first.slots) & set(second.slots):
        return False
    edits = in_reading_order([first, second])
    return all(one.column != later.column or one.end <= later.start for one, later in pairwise(edits))


def in_reading_order(rewordings: Iterable[Rewording]) -> list[Edit]:
    """Return their edits. Of two at one place, that of the earlier slot comes first."""
    edits = [edit for one in sorted(rewordings, key=lambda one: one.slots.start) for edit in one.edits]
    return sorted(edits, key=lambda edit: (edit.column, edit.start, edit.end))
