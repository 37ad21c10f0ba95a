"""Single edits from all over a text, for a search that may be stopped at any point."""

import heapq
from collections.abc import Iterator

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.candidates import Candidates, shortened
from textattack_probe.search_methods.exhaustive import ExhaustiveSearch
from textattack_probe.search_methods.protocols import ListsEdits
from textattack_probe.text.attacked import regions
from textattack_probe.text.spans import Edit, Span


class InterleavedSearch(ExhaustiveSearch):
    """Takes turns among the words. The word of rank n gets one edit for every n of the first word's."""

    transformation_type = ListsEdits

    def _tries_listed_edits(self, candidates: Candidates) -> bool:
        return False  # It takes its own turns, also with a transformation that can list every edit.

    def _every_candidate(self, initial_result: GoalFunctionResult, candidates: Candidates) -> Iterator[AttackedText]:
        text = initial_result.attacked_text
        places = regions(text)
        ranked = [places[index] for index in self._words_in_order(initial_result, candidates)]
        # Listing a word's edits is costly, so each word waits in the queue with none listed until its first turn.
        queue = [(rank, rank) for rank in range(1, len(ranked) + 1)]
        waiting: dict[int, Iterator[Edit]] = {}
        while queue:
            turn, rank = heapq.heappop(queue)
            if rank not in waiting:
                waiting[rank] = iter(hardest_edits_first(candidates, ranked[rank - 1], self.seed))
            if edit := next(waiting[rank], None):
                heapq.heappush(queue, (turn + rank, rank))
                yield from candidates.apply([edit], text)


def hardest_edits_first(candidates: Candidates, region: Span, seed: int) -> list[Edit]:
    """Deletions, swaps and spaces come first: they are few, and a corrector most often misreads them."""
    edits = candidates.shuffled_edits(shortened(region), seed)
    return sorted(edits, key=lambda edit: len(edit.replacement) == 1 and edit.replacement.isalpha())
