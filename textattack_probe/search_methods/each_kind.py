"""A search that tries every kind of change, also after one has worked."""

from dataclasses import replace

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded
from textattack_probe.search_methods.protocols import WrapsByKind


class EachKindSearch(ProbeSearch):
    """Tries all the texts of each kind, and keeps each kind's worst in `by_kind`. If all fail, it combines kinds."""

    transformation_type = WrapsByKind

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        original = initial_result.attacked_text
        candidates, indices = Candidates(self, original), list(self.get_indices_to_order(original)[1])
        source: WrapsByKind = candidates.transformation
        by_kind, best = {}, initial_result
        for kind in source.kinds:
            texts = candidates.prefilter(source.of_kind(original, indices, kind), original)
            results = self.query(texts) if texts else []
            if worst := candidates.best_allowed(results, original):
                best = max(best, worst, key=severity)
                if succeeded(worst) or len(results) == len(texts):  # A kind that the budget cut short has not held.
                    by_kind[kind] = worst
        if not succeeded(best) and (texts := candidates.prefilter(source.combined(original, indices), original)):
            best = max(best, candidates.best_allowed(self.query(texts), original) or best, key=severity)
        return replace(self.record_of(best, candidates.any_found), by_kind=by_kind)
