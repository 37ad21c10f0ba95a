"""BERT Probe's search (Khan et al., 2022): rank the words once, then change them greedily from the top."""

from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, succeeded
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.text.attacked import undo, whole_words
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP = 8
_MOST_AHEAD = 8


class AttentionRankedSearch(RankedSearch):
    """Keeps each word's best replacement, and stops at the first success. Out of budget, it returns its best attempt.

    Args:
        ranking: `attention-gradient`, `attention`, `rollout`, `integrated-gradients`, `leave-one-out` or `random`.
            By default `attention-gradient`, or `leave-one-out` for a victim that is a black box.
        per_sweep: Try this many of each word's candidates in one sweep down the ranking, and come back for the next
            ones only if the sweep fails. A better one then takes the earlier one's place. By default one sweep tries
            them all.
        seed: For the random ranking.
    """

    def __init__(self, ranking: str | None = None, *, per_sweep: int | None = None, seed: int = 0) -> None:
        super().__init__(ranking, seed=seed)
        check_count("per_sweep", per_sweep, optional=True)
        self.per_sweep = per_sweep

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        candidates = Candidates(self, initial_result.attacked_text)
        best = initial_result
        can_start = self.queries_left and not candidates.exhausted(best.attacked_text)
        waiting = self.rank(initial_result) if can_start else []
        tried = 0
        while waiting:
            unfinished, unchanged = [], 0
            for rank, index in enumerate(waiting):
                if succeeded(best) or not self.queries_left:
                    break
                text = best.attacked_text
                if tried:
                    text = undo(text, candidates.original, whole_words(candidates.original)[index])
                place = int(text.attack_attrs["original_index_map"][index])
                if place < 0 or candidates.exhausted(text):
                    continue
                # An edit outdates what was prepared, so we look further ahead only while no edit is being kept.
                candidates.prepare(text, waiting[rank : rank + min(2**unchanged, _MOST_AHEAD)])
                part = slice(tried, self.per_sweep and tried + self.per_sweep)
                options, more = candidates.propose_part(text, place, part)
                better = self._improve(best, options, candidates, text)
                unchanged = unchanged + 1 if better is best else 0
                best = better
                if more:
                    unfinished.append(index)
            waiting = unfinished
            tried += self.per_sweep or 0
        return self.record_of(best, covered=candidates.any_found or not self.queries_left)

    def _improve(
        self, current: GoalFunctionResult, options: list[AttackedText], candidates: Candidates, text: AttackedText
    ) -> GoalFunctionResult:
        better = []
        for batch in chunked(options, _QUERIES_A_STEP):
            results, search_over = self.get_goal_results(batch)
            if success := candidates.best_allowed(filter(succeeded, results), text):
                return success
            # A victim that returns only labels scores 0 until it flips, so there any edit counts as progress.
            better += [r for r in results if not succeeded(r) and (r.score > current.score or current.score == 0)]
            if search_over:
                break
        return candidates.best_allowed(better, text) or current
