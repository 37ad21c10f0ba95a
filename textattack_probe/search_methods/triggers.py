"""Finds one set of words that misleads a model on many texts (Wallace et al., 2019), from its answers alone."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from more_itertools import chunked, unique_everseen
from textattack.goal_function_results import GoalFunctionResult, GoalFunctionResultStatus
from textattack.goal_functions import GoalFunction

from textattack_probe.errors import OutOfRequests
from textattack_probe.search_methods.candidates import succeeded
from textattack_probe.text.attacked import new_text
from textattack_probe.text.spans import Columns
from textattack_probe.text.triggers import Trigger
from textattack_probe.utils.timeouts import TimedOut, call_within
from textattack_probe.victims.base import TEXTS_A_CALL

LEAST_ROWS, MOST_ROWS = 8, 24
# Every word is tried on a row or two. The best go on to more rows, and the best of those are combined.
_FIRST_ROWS, _SECOND_WORDS, _SECOND_ROWS, _KEPT_WORDS = 2, 160, 4, 24
# The triggers that differ in one place run a heat on a few rows, and its best run on all of them.
_HEAT_ROWS, _FINALISTS = 8, 5
_EXTRA_STEPS = 3
# A few words seldom change a label, so a model without scores shows what a word does only when it is repeated.
_REPEATS_WITHOUT_SCORES = 32, 10
_TINY = 1e-30


class Target:
    """One row, with the model's answers to it under each trigger tried."""

    def __init__(self, goal: GoalFunction, columns: Columns, truth: object, max_seconds: float) -> None:
        self.goal, self.columns, self.max_seconds = goal, columns, max_seconds
        text = new_text(columns)
        self.clean: GoalFunctionResult = call_within(
            max_seconds, lambda: goal.init_attack_example(text, goal.get_output(text) if truth is None else truth)[0]
        )
        self._results: dict[Trigger, GoalFunctionResult] = {}

    def under(self, triggers: Sequence[Trigger]) -> list[GoalFunctionResult]:
        for batch in chunked((one for one in triggers if one not in self._results), TEXTS_A_CALL):
            self._results.update(zip(batch, self.ask([one.added_to(self.columns) for one in batch]), strict=True))
        return [self._results[one] for one in triggers]

    def ask(self, copies: Sequence[Columns]) -> list[GoalFunctionResult]:
        texts = [new_text(columns) for columns in copies]
        return list(call_within(self.max_seconds, lambda: self.goal.get_results(texts)[0]))

    def harms(self, triggers: Sequence[Trigger]) -> list[float]:
        """Helping a row costs nothing, or a push towards one of two classes would cancel out over the rows."""
        return [math.log(max(one.score, self.clean.score, _TINY)) + succeeded(one) for one in self.under(triggers)]


def rightly_answered(
    rows: Iterable[tuple[Columns, object]], new_goal: Callable[[], GoalFunction], most: int, max_seconds: float
) -> list[Target]:
    """Return the first rows that can be attacked. One that the model fails on is passed over, if enough are left."""
    targets, failure = [], None
    for columns, truth in rows:
        try:
            target = Target(new_goal(), columns, truth, max_seconds)
        except (OutOfRequests, TimedOut):
            raise
        except Exception as error:  # The user's function may raise anything.
            failure = error
            continue
        if target.clean.goal_status != GoalFunctionResultStatus.SKIPPED:
            targets.append(target)
        if len(targets) == most:
            break
    if failure and len(targets) < LEAST_ROWS:
        raise failure
    return targets


def find_trigger(targets: Sequence[Target], words: Sequence[str], size: int) -> Trigger:
    """Return the `size` words that do most harm to the rows together. A tie goes to the earlier word."""
    by_length = sorted(targets, key=lambda target: sum(map(len, target.columns.values())))
    of_each_class = unique_everseen(by_length, key=lambda target: str(target.clean.output))
    has_scores = any(target.clean.score for target in targets)
    first, second = (size, size) if has_scores else _REPEATS_WITHOUT_SCORES
    screened = _screened(words, first, list(islice(of_each_class, _FIRST_ROWS)))[:_SECOND_WORDS]
    again = [Trigger(one.before[:1] * second, one.after[:1] * second) for one in screened]
    kept = _ranked(again, targets[-_SECOND_ROWS:])[:_KEPT_WORDS]
    words = [(one.before or one.after)[0] for one in kept]
    top = tuple((words * size)[:size])
    starts = [Trigger(before=top), Trigger(after=top), Trigger(before=top[:1] * size), Trigger(after=top[:1] * size)]
    best = _ranked(starts, targets)[0]
    for step in range(size + min(size - 1, _EXTRA_STEPS)):
        heat = [targets[(step * _HEAT_ROWS + at) % len(targets)] for at in range(_HEAT_ROWS)]
        finalists = _ranked(best.with_each_of(step % size, words), heat)[:_FINALISTS]
        best = _ranked([best, *finalists], targets)[0]
    return best


def most_queries(words: int, size: int) -> int:
    """Return the most queries that `find_trigger` makes."""
    a_step = (_KEPT_WORDS + 1) * _HEAT_ROWS + _FINALISTS * MOST_ROWS
    return 2 * words * _FIRST_ROWS + _SECOND_WORDS * _SECOND_ROWS + 4 * MOST_ROWS + (size + _EXTRA_STEPS) * a_step


def _screened(words: Sequence[str], repeats: int, targets: Sequence[Target]) -> list[Trigger]:
    """A word goes first, where a model that truncates still reads it. If none works there, each also goes last."""
    ranked = _ranked([Trigger(before=(word,) * repeats) for word in words], targets)
    if any(succeeded(result) for target in targets for result in target.under(ranked)):
        return ranked
    return _ranked([*ranked, *(Trigger(after=(word,) * repeats) for word in words)], targets)


def _ranked(triggers: Sequence[Trigger], targets: Sequence[Target]) -> list[Trigger]:
    triggers = list(dict.fromkeys(triggers))
    totals = map(math.fsum, zip(*(target.harms(triggers) for target in targets), strict=True))
    return [one for one, _ in sorted(zip(triggers, totals, strict=True), key=lambda pair: -pair[1])]
