"""Several edits at once, for a model on which no single edit shows the way."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations, cycle, islice

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded
from textattack_probe.search_methods.interleaved import hardest_edits_first
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import regions, whole_words
from textattack_probe.text.spans import Edit

_QUERIES_A_STEP = 16


class CombinationSearch(RankedSearch):
    """Edits `size` words at once, going through the sets of important words. A greedy search misses these when the
    model gives only labels, or when each word makes up for the others.

    Args:
        size: The words to edit in each candidate.
        attempts: The most candidates.
        seed: Decides, with the example, which edit each word gets.
    """

    transformation_type = ListsEdits

    def __init__(self, size: int, attempts: int, *, seed: int = 0) -> None:
        super().__init__("leave-one-out", seed=seed)
        self.size, self.attempts = size, attempts

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates, best = Candidates(self, text), initial_result
        waiting = islice(self._combined(initial_result, candidates), self.attempts)
        while self.queries_left and not succeeded(best) and (batch := list(islice(waiting, _QUERIES_A_STEP))):
            results = self.query(candidates.prefilter(batch, text))
            better = (result for result in results if severity(result) > severity(best))
            best = candidates.best_allowed(better, text) or best
        return self.record_of(best, candidates.any_found)

    def _combined(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        text = initial_result.attacked_text
        words, places = whole_words(text), regions(text)

        @cache
        def edits_of(index: int) -> list[Edit]:
            edits = hardest_edits_first(candidates, places[index], self.seed)
            return [edit for edit in edits if words[index].start <= edit.start < edit.end <= words[index].end]

        ranked: list[int] = []
        for index in self.rank(initial_result):
            if math.comb(len(ranked) + 1, self.size) > self.attempts:
                break
            if edits_of(index):
                ranked.append(index)
        turns = {index: cycle(edits_of(index)) for index in ranked}
        rank_sets = sorted(combinations(range(len(ranked)), min(self.size, len(ranked))), key=sum) if ranked else []
        for ranks in cycle(rank_sets):
            yield candidates.edited(text, [next(turns[ranked[rank]]) for rank in ranks])
