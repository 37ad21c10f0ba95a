"""A text's entities: where they lie once it is edited, and whether a tagger's spans cover them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Self

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.tagging.type_names import is_same_type
from textattack_probe.text.changes import WORD
from textattack_probe.text.truth import Truth

# An entity that keeps less of its letters than this was swapped for another.
_LEAST_KEPT = 0.6
_FLOODED, _FEWEST_FLOODED = 0.8, 4  # As a share of the words outside the entities, and their number.


@dataclass(frozen=True, slots=True, order=True)
class Entity:
    """`text[start:end]`, with its type."""

    start: int
    end: int
    label: str

    def read(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end

    def trimmed(self, text: str) -> "Entity":
        """Return it without the white space at its ends."""
        start = self.end - len(self.read(text).lstrip())
        return Entity(start, start + len(self.read(text).strip()), self.label)


class Entities(Truth):
    """A text with its true entities, or with the spans that a tagger gave it.

    `at_stake` has the numbers of the entities that the tagger found in the clean text, once that is known. Only those
    count from then on, so an edit that happens to reveal one entity never makes up for another that it hides.
    """

    text: str
    spans: tuple[Entity, ...]
    at_stake: tuple[int, ...] | None

    def __new__(cls, text: str, spans: Iterable[Entity], at_stake: Iterable[int] | None = None) -> Self:
        ordered = tuple(sorted(set(spans)))
        entities = super().__new__(cls, ", ".join(f"{span.read(text)} ({span.label})" for span in ordered))
        entities.text, entities.spans = text, ordered
        entities.at_stake = None if at_stake is None else tuple(at_stake)
        return entities

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.text, self.spans, self.at_stake)

    @classmethod
    def parse(cls, stored: object) -> Self:
        """Read what `as_dict` gave."""
        if isinstance(stored, cls):
            return stored
        if not (isinstance(stored, Mapping) and {"text", "spans"} <= stored.keys()):
            raise ProbeError(
                f'A tagger\'s ground truth is {{"text": ..., "spans": [...]}}, not {str(stored)[:60]!r}. Give a file '
                "in CoNLL's format, or JSON Lines with spans."
            )
        return cls(stored["text"], (Entity(one["start"], one["end"], one["label"]) for one in stored["spans"]))

    def as_dict(self) -> dict[str, object]:
        return {"text": self.text, "spans": as_dicts(self.spans)}

    @property
    def counted(self) -> Sequence[int]:
        """The numbers of the entities that can count as found."""
        return range(len(self.spans)) if self.at_stake is None else self.at_stake

    def moved(self, text: str) -> tuple[Entity, ...]:
        """Return the entities in an edited copy of the text, in their order."""
        return _follow(self.text, self.spans, text)

    def found_in(self, answer: "Entities", *, any_type: bool = False) -> list[int]:
        """Return the numbers of the entities of which the answer's spans leave nothing to read."""
        moved = self.moved(answer.text)
        if self.at_stake is not None and self.is_flooded_by(answer):
            return []
        return [number for number in self.counted if _is_covered(moved[number], answer, any_type)]

    def other_words_marked(self, answer: "Entities") -> list[bool]:
        """Tell for each word outside the entities whether one of the answer's spans touches it."""
        moved, words = self.moved(answer.text), (word.span() for word in WORD.finditer(answer.text))
        others = (word for word in words if not any(entity.overlaps(*word) for entity in moved))
        return [any(span.overlaps(*word) for span in answer.spans) for word in others]

    def is_flooded_by(self, answer: "Entities") -> bool:
        """Whether an edit made the tagger mark nearly all of the text. Like an abstention, that finds nothing."""
        marked = self.other_words_marked(answer) if answer.text != self.text else []
        return len(marked) >= _FEWEST_FLOODED and sum(marked) > _FLOODED * len(marked)

    def staked(self, clean: "Entities") -> "Entities":
        return Entities(self.text, self.spans, self.found_in(clean))


def as_dicts(spans: Iterable[Entity]) -> list[dict[str, object]]:
    return [{"start": span.start, "end": span.end, "label": span.label} for span in spans]


def _is_covered(entity: Entity, answer: Entities, any_type: bool) -> bool:
    """Several spans may share the work, and the spaces and punctuation between them give nothing away."""
    spans = [span for span in answer.spans if span.overlaps(entity.start, entity.end)]
    spans = [span for span in spans if any_type or is_same_type(span.label, entity.label)]
    places = range(entity.start, entity.end)
    telling = [at for at in places if answer.text[at].isalnum()] or places
    return all(any(span.start <= at < span.end for span in spans) for at in telling)


@lru_cache(maxsize=1024)
def _follow(old: str, spans: tuple[Entity, ...], new: str) -> tuple[Entity, ...]:
    if old == new:
        return spans
    aligned = tuple(_by_alignment(old, spans, new))
    kept = (
        Levenshtein.normalized_similarity(before.read(old).casefold(), after.read(new).casefold())
        for before, after in zip(spans, aligned, strict=True)
    )
    return aligned if min(kept, default=1) >= _LEAST_KEPT else _by_surroundings(old, spans, new) or aligned


def _by_alignment(old: str, spans: Sequence[Entity], new: str) -> Iterator[Entity]:
    """What is added at an entity's edge is no part of it."""
    old, folded = _lowered(old), _lowered(new)
    places = _new_places(old, folded)
    for span in spans:
        kept = sorted(at for at in places[span.start : span.end] if at is not None)
        size = span.end - span.start
        # An alignment may take an entity's letters from words that were added beside it.
        is_stretched = kept and kept[-1] - kept[0] >= size
        if is_stretched and (at := folded.find(span.read(old), kept[0], kept[-1] + size)) >= 0:
            kept = [at, at + size - 1]
        yield Entity(kept[0], kept[-1] + 1, span.label).trimmed(new) if kept else replace(span, start=0, end=0)


def _new_places(old: str, new: str) -> list[int | None]:
    """Return where each character has gone, or None if it was deleted."""
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    before, after = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(before) == 2 and before == after[::-1]:  # As a deletion and an insertion, a swap would lose a letter.
        return [*range(head), head + 1, head, *range(head + 2, len(new))]
    places: list[int | None] = list(range(head))
    for block in Levenshtein.opcodes(before, after):
        if block.tag == "delete":
            places += [None] * (block.src_end - block.src_start)
        elif block.tag != "insert":
            places += range(head + block.dest_start, head + block.dest_end)
    return [*places, *range(len(new) - tail, len(new))]


def _lowered(text: str) -> str:
    """Return the text in small letters, with every character in its place."""
    return text.lower() if text.isascii() else "".join(character.lower()[0] for character in text)


def _by_surroundings(old: str, spans: Sequence[Entity], new: str) -> tuple[Entity, ...] | None:
    """Take for the entities whatever now stands between the same pieces of text, or None if those have changed."""
    before, after = old[: spans[0].start], old[spans[-1].end :]
    if not (new.startswith(before) and new.endswith(after)):
        return None
    moved, start, last = [], len(before), len(new) - len(after)
    for span, following in pairwise(spans):
        gap = old[span.end : following.start]
        # An entity has about as many words as before, which matters where only a space parts it from the next.
        words = new[start:last].split(" ")[: span.read(old).count(" ")] if gap == " " else []
        if not gap or (end := new.find(gap, start + len(" ".join(words)) + 1, last)) < 0:
            return None
        moved.append(Entity(start, end, span.label))
        start = end + len(gap)
    return (*moved, Entity(start, last, spans[-1].label)) if start < last else None
