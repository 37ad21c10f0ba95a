"""The search of the threat `distractor`."""

import math
from collections.abc import Iterator, Mapping

from more_itertools import unique_everseen
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import added_span, read_question

Choices = tuple[int, ...]

MOST_QUERIES = 32
_SENTENCE, _WORDING, _PLACEMENT = range(3)
# The first sentence is the likeliest to make sense, so it gets every chance before another is tried.
_TURNS = (_WORDING, _PLACEMENT, _SENTENCE, _PLACEMENT, _WORDING, _SENTENCE)


class PlantingSearch(ProbeSearch):
    """Varies one of `PlantDistractor`'s choices at a time, and keeps whichever draws the reader most."""

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        options = {one.attack_attrs["choices"]: one for one in candidates.propose(text)}
        first = next((choices for choices, one in options.items() if candidates.confirm([one], text)), None)
        if first is None:
            return self.record_of(initial_result, covered=False)
        results: list[GoalFunctionResult] = []
        promise: dict[Choices, tuple[float, ...]] = {}
        # A defense that removes a distractor leaves a text whose answer is known, so that costs no query.
        readings = {self._as_read(text)}
        for choices in unique_everseen(_attempts(first, list(options), promise)):
            is_known = (reading := self._as_read(options[choices])) in readings and choices != first
            if is_known or not candidates.confirm([options[choices]], text):
                continue
            readings.add(reading)
            for result in self.query([options[choices]]):
                results.append(result)
                promise[choices] = -result.f1, _pull(text, result), result.score
            if not self.queries_left or len(results) == MOST_QUERIES or succeeded(results[-1]):
                break
        return self.record_of(max(results, key=severity, default=initial_result), covered=True)

    def _as_read(self, text: AttackedText) -> str:
        return str(self.goal_function.model.as_read(*read_question(columns_of(text))))


def _attempts(first: Choices, every: list[Choices], promise: Mapping[Choices, tuple[float, ...]]) -> Iterator[Choices]:
    """Yield the choices to try. `promise` fills as they are tried.

    A reader that gives only its answer leaves all attempts tied, so ties take turns.
    """
    yield first
    for varied in _TURNS:
        most = max(promise.values())
        leaders = [choices for choices in promise if promise[choices] == most]
        for value in sorted({choices[varied] for choices in every}):
            leader = leaders[value % len(leaders)]
            if (choices := (*leader[:varied], value, *leader[varied + 1 :])) in every:
                yield choices
    # Then the rest: sentences that have had no query, and after them the most promising.
    best = {choices[_SENTENCE]: promise[choices] for choices in sorted(promise, key=promise.__getitem__)}
    yield from sorted(every, key=lambda choices: best.get(choices[_SENTENCE], (math.inf,)), reverse=True)


def _pull(original: AttackedText, result: GoalFunctionResult) -> float:
    """Return the probability of the reader's best answer in the added words. It moves long before the answer does."""
    old, new = (read_question(columns_of(text))[1] for text in (original, result.attacked_text))
    start, end = added_span(old, new) or (0, 0)
    return max((float(chance) for at, chance in result.raw_output.start_probabilities if start <= at < end), default=0)
