"""What our searches use of a transformation, beyond TextAttack's interface."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, runtime_checkable

from textattack.shared import AttackedText

from textattack_probe.disguises.rewrites import Change
from textattack_probe.rewordings.base import Rewording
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
    """A transformation that lists one word's edits, and may work faster when it is told which words come next."""

    def edits_at(self, text: AttackedText, index: int) -> list[Edit]: ...

    def prepare(self, text: AttackedText, indices: Sequence[int]) -> None: ...


@runtime_checkable
class HasKinds(Protocol):
    """A transformation that lists a word's edits kind by kind."""

    kinds: tuple[str, ...]

    def edits_of_kind(self, text: AttackedText, index: int, kind: str) -> Iterator[Edit]: ...


@runtime_checkable
class WrapsByKind(Protocol):
    """A transformation that lists whole texts kind by kind, and those that combine two kinds."""

    kinds: tuple[str, ...]

    def of_kind(self, text: AttackedText, indices: Sequence[int], kind: str) -> list[AttackedText]: ...

    def combined(self, text: AttackedText, indices: Sequence[int]) -> list[AttackedText]: ...


@runtime_checkable
class Rewrites(Protocol):
    """A transformation that makes several changes to a whole text at once."""

    kinds: tuple[str, ...]

    def changes_of(self, kind: str) -> list[Change]: ...

    def rewritten(self, text: AttackedText, indices: Iterable[int], changes: Sequence[Change]) -> AttackedText: ...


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
class WritesSequences(Protocol):
    """A transformation that adds a sequence of words, and then swaps one of them at a time."""

    num_words: int

    def start(self, original: AttackedText, generator: random.Random) -> AttackedText: ...

    def swaps(self, text: AttackedText, place: int, generator: random.Random) -> list[AttackedText]: ...


@runtime_checkable
class Rewords(Protocol):
    """A transformation that lists a text's rewordings, and makes several of them at once."""

    kinds: tuple[str, ...]

    def rewordings(self, text: AttackedText, indices: Iterable[int]) -> list[Rewording]: ...

    def swaps_at(self, text: AttackedText, index: int) -> list[Rewording]: ...

    def reworded(self, text: AttackedText, rewordings: Iterable[Rewording]) -> AttackedText: ...
