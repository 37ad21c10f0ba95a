"""Whether padding can push a text beyond the model's window, where it is never read."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import cycle, islice

from textattack_probe.defenses.memory import remembering
from textattack_probe.engine.inference import ask, tolerance_of
from textattack_probe.engine.serving import check_usable
from textattack_probe.errors import describe_error
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import WINDOW, Result, Window
from textattack_probe.runs.store import Run
from textattack_probe.text.spans import Columns
from textattack_probe.victims.base import Victim
from textattack_probe.victims.signatures import RawOutput, agree, signature_of

SIDES = ("before", "after")
_TEXTS = 3
# Words of padding to try on a model that does not tell what it leaves unread, and the most for one that does.
_LENGTHS, _LONGEST = (200, 800, 3200), 50_000
MOST_QUERIES = len(_LENGTHS) * len(SIDES) * 2 * _TEXTS


def store_window(run: Run, plan: Plan, victim: Victim, filler: Sequence[str]) -> None:
    """Measure it once for a run, unless that ended in an error. `filler` has the sentences to pad with."""
    if (earlier := run.read(WINDOW, Window)) and not earlier.error:
        return
    right = {result.id: result for result in run.results() if result.clean_score}
    if texts := [right[name] for name in sorted(right)[:_TEXTS]]:
        with remembering(victim, {}):  # A defense that reads a text in pieces meets the padding's again and again.
            write_record(run.folder / WINDOW, _Probe(plan, victim, texts, filler).measure())


class _Probe:
    def __init__(self, plan: Plan, victim: Victim, texts: Sequence[Result], filler: Sequence[str]) -> None:
        self.plan, self.victim, self.texts = plan, victim, texts
        self._words = " ".join(filler).split()

    def measure(self) -> Window:
        found = Window(0, None, 0, 0)
        for words in self._known_window() or _LENGTHS:
            try:
                found = max((self._try(words, side) for side in SIDES), key=lambda one: (bool(one.side), one.escaped))
            except Exception as error:  # The user's function may raise anything, on a long text above all.
                check_usable(self.victim)
                return Window(words, None, 0, 0, describe_error(error))
            if found.side:
                break
        return found

    def _known_window(self) -> list[int]:
        """The fewest words that hide all the texts, if the victim tells what it cannot see."""

        def hide_all(words: int) -> bool:
            return any(all(self._is_unseen(one.original, words, side) for one in self.texts) for side in SIDES)

        return [bisect_left(range(_LONGEST), True, key=hide_all)] if hide_all(_LONGEST) else []

    def _is_unseen(self, columns: Columns, words: int, side: str) -> bool:
        padded, column = self._padded(columns, words, side), _longest(columns)
        length = len(columns[column])
        start = len(padded[column]) - length if side == "before" else 0
        hidden = (span for span in self.victim.unseen(padded) if span.column == column)
        return any(span.start <= start and start + length <= span.end for span in hidden)

    def _padded(self, columns: Columns, words: int, side: str, *, alone: bool = False) -> dict[str, str]:
        column, padding = _longest(columns), " ".join(islice(cycle(self._words), words))
        text = "" if alone else columns[column]
        return {**columns, column: f"{padding} {text}" if side == "before" else f"{text} {padding}"}

    def _try(self, words: int, side: str) -> Window:
        unread, escaped = [], 0
        for text in self.texts:
            output, without = (
                self._ask(self._padded(text.original, words, side, alone=alone)) for alone in (False, True)
            )
            unread.append(agree(_logarithms(output), _logarithms(without), tolerance_of(self.victim)))
            escaped += not self.plan.task_rules.grade(self.plan.task_rules.predict(output), text.truth)[0]
        # Equal labels are no sign that a text went unread, unless they are the wrong ones.
        is_unread = all(unread) and (escaped == len(self.texts) or not self.plan.model.labels_only)
        return Window(words, side if is_unread else None, escaped, len(self.texts))

    def _ask(self, columns: Columns) -> RawOutput:
        return ask(self.victim, columns, self.plan.limits.max_seconds)


def _logarithms(output: RawOutput) -> list[float]:
    """A confident model's probabilities differ too little."""
    return [math.log(max(score, 1e-300)) for score in signature_of(output)]


def _longest(columns: Columns) -> str:
    return max(columns, key=lambda name: len(columns[name]))
