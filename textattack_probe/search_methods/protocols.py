"""What our searches use of a transformation, a constraint or a goal, if it has it. Stock parts have none of these."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

from textattack.shared import AttackedText

from textattack_probe.text.spans import Edit, Span


@runtime_checkable
class ListsEdits(Protocol):
    """A transformation that lists a region's edits without making texts of them."""

    def edits(self, columns: Mapping[str, str], region: Span) -> Iterator[Edit]: ...


@runtime_checkable
class ListsEveryEdit(Protocol):
    """A transformation that lists exactly the edits that its attack's constraints allow."""

    def can_list_every_edit(self, columns: Mapping[str, str]) -> bool: ...

    def every_edit_at(self, columns: Mapping[str, str], column: str, at: int) -> Iterator[Edit]: ...


@runtime_checkable
class ListsWordEdits(Protocol):
    """The same for one word."""

    def edits_at(self, text: AttackedText, index: int) -> list[Edit]: ...


@runtime_checkable
class HasKinds(Protocol):
    """A transformation that lists a word's edits kind by kind."""

    kinds: tuple[str, ...]

    def edits_of_kind(self, text: AttackedText, index: int, kind: str) -> Iterator[Edit]: ...


@runtime_checkable
class Pads(Protocol):
    """A transformation that puts some of its sentences around a text."""

    sentences: list[str]
    positions: tuple[str, ...]
    max_words: int

    def padded(
        self, text: AttackedText, indices: Iterable[int], before: Sequence[str], after: Sequence[str]
    ) -> AttackedText | None: ...


@runtime_checkable
class Prepares(Protocol):
    """A transformation that works faster when it is told which words come next."""

    def prepare(self, text: AttackedText, indices: Sequence[int]) -> None: ...


@runtime_checkable
class WritesSequences(Protocol):
    """A transformation that adds a sequence of words, and then swaps one of them at a time."""

    num_words: int

    def start(self, original: AttackedText, generator: random.Random) -> AttackedText: ...

    def swaps(self, text: AttackedText, place: int, generator: random.Random) -> list[AttackedText]: ...


@runtime_checkable
class StatesItsCost(Protocol):
    """An expensive constraint is checked only on a candidate that the search would accept."""

    expensive: bool


@runtime_checkable
class HasCheapPart(Protocol):
    """An expensive constraint with a part that is worth running before any query."""

    def screen(self, candidates: list[AttackedText], reference: AttackedText) -> list[AttackedText]: ...


@runtime_checkable
class LimitsEdits(Protocol):
    """A constraint that can tell when no further edit will pass."""

    def exhausted(self, text: AttackedText, original: AttackedText) -> bool: ...


@runtime_checkable
class Targeted(Protocol):
    """A goal that may seek one class."""

    target_class: int | None


@runtime_checkable
class Graded(Protocol):
    """A goal's result that can be partly right."""

    @property
    def f1(self) -> float: ...


def target_of(goal: object) -> int | None:
    return goal.target_class if isinstance(goal, Targeted) else None
