"""A defense may learn from the rows of a check's file that the check left out. Later checks leave those out in turn."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.folders import is_defended
from textattack_probe.errors import ProbeError
from textattack_probe.runs.formats import read_record, write_record
from textattack_probe.runs.store import Run
from textattack_probe.tasks import TASKS
from textattack_probe.utils.digests import digest
from textattack_probe.utils.streams import Stream
from textattack_probe.victims.base import Victim

_LEARNED = "learned.json"
_DIGITS = 10
# The rows that `defend auto` needs at the least, and those with which it can judge and calibrate well.
_FEWEST, _ENOUGH, _ENOUGH_HARMLESS = 13, 100, 500
_FEWEST_CHECKED = 10


@dataclass(frozen=True, slots=True)
class _Learned:
    rows: list[str]


def _key(texts: Iterable[str]) -> str:
    """Rows that share their longest text, as the questions about one passage do, give each other away."""
    return digest(max(texts, key=len).casefold().split())[:_DIGITS]


def unchecked(rows: Iterable[Example], run: Run) -> list[Example]:
    """Return the rows that have nothing in common with those of a run."""
    parts = [part for part in (run, run.others()) if part]
    checked = {_key(result.original.values()) for part in parts for result in part.stored_results()}
    return [row for row in rows if _key(row.texts) not in checked]


def sizes_with_room(dataset: Rows, sample: Sequence[Example], others: Sequence[Example]) -> tuple[int, int] | None:
    """Return how many of a check's rows and harmless rows leave enough for a defense, if any number does."""
    task = TASKS[dataset.task]
    if not dataset.labelled or (task.has_others and not others):
        return None

    def rows(*, harmless: bool) -> Iterable[Example]:
        return (row for row in dataset.examples if task.is_other(row.truth) == harmless)

    size = _size_with_room(rows(harmless=False), sample, _ENOUGH)
    other_size = _size_with_room(rows(harmless=True), others, _ENOUGH_HARMLESS) if others else 0
    return (size, other_size) if size and (other_size or not others) else None


def _size_with_room(rows: Iterable[Example], sample: Sequence[Example], enough: int) -> int:
    """A smaller sample with the same seed is the start of this one. The answer is 0 if none will do."""
    checked = Counter(_key(row.texts) for row in sample)
    outside: set[tuple[str, ...]] = set()
    beside: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for row in rows:
        (beside[key] if (key := _key(row.texts)) in checked else outside).add(row.texts)
        if len(outside) >= enough:
            return len(sample)
    left, size = len(outside), len(sample)
    wanted = min(enough, (left + sum(map(len, beside.values()))) // 2)
    if left >= max(_FEWEST, wanted // 2):  # Twice as many are not worth another check.
        return size
    while size > _FEWEST_CHECKED and left < max(_FEWEST, wanted):
        size -= 1
        checked[key := _key(sample[size].texts)] -= 1
        left += 0 if checked[key] else len(beside[key])
    return size if left >= _FEWEST else 0


def record_learned(folder: Path, victim: Victim, rows: Sequence[Example], run: Run | None) -> None:
    """Note in a defended folder the rows that it was built from, if they come from the file that `run` checked."""
    learned = _learned_by(victim)
    if run and len(own := unchecked(rows, run)) < len(rows):
        learned |= {_key(row.texts) for row in own}
    if learned:
        write_record(folder / _LEARNED, _Learned(sorted(learned)), indent=None)


def _learned_by(victim: Victim) -> set[str]:
    path = Path(victim.origin).expanduser() / _LEARNED if victim.origin and is_defended(victim.origin) else None
    return set(read_record(path, _Learned).rows) if path and path.exists() else set()


def without_learned(dataset: Rows, victim: Victim) -> Rows:
    """Return the rows that the model's defense has not learned from. They are `dataset` itself if that is all."""
    if not (learned := _learned_by(victim)):
        return dataset
    rest = Stream(lambda: (row for row in dataset.examples if _key(row.texts) not in learned))
    if not (size := sum(1 for _ in rest)):
        raise ProbeError(f"The defense learned from every row of {dataset.title}. Check it on other rows.")
    name = f"{dataset.title}, without the rows that the defense learned from,"
    return dataset if size == dataset.size else replace(dataset, examples=rest, size=size, name=name)
