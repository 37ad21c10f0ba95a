"""What a retriever answers, and the right answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from textattack_probe.text.truth import Truth

TOP_K = 5


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage with its score, where higher is better. Only a function's passage may have no known text."""

    id: str
    text: str | None
    score: float
    copies: int = 1


@dataclass(frozen=True, slots=True)
class Ranking:
    """The retrieved passages, the best first, with one entry for each copy. They had to beat the score `cut`."""

    hits: tuple[Hit, ...]
    cut: float
    has_scores: bool = True  # Otherwise they are made up from the ranks.

    @property
    def ids(self) -> list[str]:
        return [hit.id for hit in self.hits]

    @property
    def signature(self) -> list[float | str]:
        return [*self.ids, *(hit.score - self.cut for hit in self.hits[:1])]


def top_of(hits: Iterable[Hit], count: int, floor: float | None = None) -> Ranking:
    """Keep the passages that are among the best `count` even if they lose every tie, and that score above `floor`.

    So the order of the corpus decides nothing, and equal scores find nothing.
    """
    ordered = sorted(hits, key=lambda hit: (-hit.score, hit.text or hit.id))
    kept: list[Hit] = []
    for hit in ordered:
        ahead = sum(other.copies for other in ordered if other is not hit and other.score >= hit.score)
        if ahead >= count or (floor is not None and hit.score <= floor):
            return Ranking(tuple(kept[:count]), max(hit.score, hit.score if floor is None else floor))
        kept += [hit] * min(hit.copies, count)
    return Ranking(tuple(kept[:count]), floor if floor is not None else kept[-1].score if kept else 0.0)


def ids_in(value: object) -> list[str]:
    """Return the ids of a ranking, of a stored output or truth, or of a list."""
    ids = value["ids"] if isinstance(value, Mapping) else getattr(value, "ids", value)
    return list(map(str, ids)) if isinstance(ids, list | tuple) else [] if ids is None else [str(ids)]


class RightPassages(Truth):
    """The ids of a question's right passages."""

    ids: tuple[str, ...]

    def __new__(cls, ids: Iterable[str]) -> Self:
        distinct = tuple(sorted(set(ids)))
        right = super().__new__(cls, " / ".join(distinct))
        right.ids = distinct
        return right

    def __reduce__(self) -> tuple[type[Self], tuple[tuple[str, ...]]]:
        return type(self), (self.ids,)

    @classmethod
    def parse(cls, truth: object) -> Self:
        return cls(ids_in(truth))

    def as_dict(self) -> dict[str, list[str]]:
        return {"ids": list(self.ids)}

    def recall(self, retrieved: Sequence[object]) -> float:
        return sum(one in retrieved for one in self.ids) / max(len(self.ids), 1)

    def reciprocal_rank(self, retrieved: Sequence[object]) -> float:
        return next((1 / rank for rank, one in enumerate(retrieved, start=1) if one in self.ids), 0.0)
