"""Which rows `defend auto` learns from and which it judges on, and how many its minutes pay for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import fmean

from textattack_probe.datasets.rows import Example, Rows
from textattack_probe.defenses.training.retraining import without
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.engine.unchecked import unchecked
from textattack_probe.errors import ProbeError
from textattack_probe.runs.store import Run
from textattack_probe.tasks.names import DETECTION, OTHER

_HELD_APART, _FEWEST_HELD = 0.4, 5
# The fewest and the most rows of each use, and the share of the time that it gets.
_ATTACKED, _CLEAN, _HARMLESS = (10, 60, 0.15), (50, 500, 0.02), (200, 5000, 0.2)
_TRAINING_SHARE = 0.3
# A pass with its gradient costs about three without.
_PASSES_A_STEP = 3


class Pace:
    """How many rows fit into the time, going by what the run took. The same run always gives the same numbers."""

    def __init__(self, run: Run, minutes: float) -> None:
        seconds: dict[str, list[float]] = defaultdict(list)
        passes = 0
        for result in run.results():
            if result.status != "skipped":
                seconds[result.threat].append(result.seconds)
                passes += result.passes
        self._seconds = 60 * minutes
        self._a_row = {name: fmean(own) for name, own in seconds.items()}
        self._a_pass = sum(chain.from_iterable(seconds.values())) / max(passes, 1)

    def attacked(self, threats: Collection[str]) -> int:
        return self._rows(sum(self._a_row[name] for name in threats), *_ATTACKED)

    def clean(self) -> int:
        return self._rows(self._a_pass, *_CLEAN)

    def harmless(self, words: float) -> int:
        """A text's windows cost about as much as one pass for each of its words."""
        return self._rows(self._a_pass * words, *_HARMLESS)

    def trained(self, threats: Collection[str], epochs: float, most: int) -> int:
        steps = epochs * (1 + len(threats))
        seconds = sum(self._a_row[name] for name in threats) + steps * _PASSES_A_STEP * self._a_pass
        return self._rows(seconds, 0, most, _TRAINING_SHARE)

    def _rows(self, seconds_a_row: float, fewest: int, most: int, share: float) -> int:
        return min(most, max(fewest, int(share * self._seconds / max(seconds_a_row, 1e-9))))


@dataclass(frozen=True, slots=True)
class Split:
    """No part has a text of the run, and a text's repeats are all in one part."""

    spare: list[Example]  # All of TRAIN that the run did not test.
    learned: list[Example]  # Those of them that are not held apart.
    judged: list[Example]  # Held apart, in random order. For a detector, only rows of its class.
    harmless: list[Example]  # A detector's other rows that are held apart.
    # Harmless rows that the model may have seen. Where those held apart are few, no layer may flag one of these either.
    familiar: list[Example]


def split_rows(train: Rows, unseen: Rows | None, run: Run, pace: Pace, most_harmless: int, seed: int) -> Split:
    """Hold a part of `train` apart. Of each kind of row that `unseen` has, its rows serve instead."""
    spare, given = unchecked(train.examples, run), unchecked(unseen.examples, run) if unseen else []

    def is_harmless(row: Example) -> bool:
        return train.task == DETECTION and row.truth == OTHER

    def held(*, harmless: bool) -> list[Example]:
        own, share = _distinct(row for row in given if is_harmless(row) == harmless), 1.0
        if not own:
            own, share = _distinct(row for row in spare if is_harmless(row) == harmless), _HELD_APART
        if share * len(own) < _FEWEST_HELD:
            rows = "harmless rows" if harmless else "rows to detect" if train.task == DETECTION else "rows"
            title = (unseen if unseen and own and share == 1 else train).title
            raise ProbeError(
                f"auto judges on rows that the check did not test, and the {rows} of that kind in {title} are too few "
                f"({len(own)}). Give the model's training data, or other labelled rows."
            )
        words = fmean(len(" ".join(row.texts).split()) for row in own)
        most = min(most_harmless, pace.harmless(words)) if harmless else pace.clean()
        return draw_sample(own, min(most, int(share * len(own))), seed)

    judged, harmless = held(harmless=False), held(harmless=True) if train.task == DETECTION else []
    learned = without(spare, [*judged, *harmless])
    others = _distinct(filter(is_harmless, learned))
    missing = min(len(others), _HARMLESS[0] - len(harmless), most_harmless - len(harmless))
    return Split(spare, learned, judged, harmless, draw_sample(others, missing, seed) if missing > 0 else [])


def _distinct(rows: Iterable[Example]) -> Sequence[Example]:
    return list({row.texts: row for row in rows}.values())
