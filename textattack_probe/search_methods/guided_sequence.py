"""A short search from good starts, in place of AddAny's long one from random words."""

from itertools import islice

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded, weight_of_added_words
from textattack_probe.utils.validation import check_count

_QUERIES_A_STEP = 4
_STEPS_FROM_SCRATCH = 2
_RESTART_EVERY = 4


class GuidedSequenceSearch(ProbeSearch):
    """Tries a few of the transformation's starts, then variations of the best so far, and now and then new starts.

    Args:
        effort: The most queries for one example.
    """

    def __init__(self, effort: int = 160) -> None:
        check_count("effort", effort)
        self.effort = effort

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        original = initial_result.attacked_text
        candidates = Candidates(self, original)
        scored: dict[str, GoalFunctionResult] = {}
        for step in range(self.effort):
            if len(scored) >= self.effort or not self.queries_left or any(map(succeeded, scored.values())):
                break
            source = original
            if scored and step >= _STEPS_FROM_SCRATCH and step % _RESTART_EVERY:
                leader = max(scored.values(), key=lambda one: (weight_of_added_words(original, one), one.score))
                source = leader.attacked_text
            elif not scored and step >= _STEPS_FROM_SCRATCH:
                # The constraints can refuse every start, as when a question repeats a word, and allow its variations.
                source = next(iter(candidates.transformation(original)), original)
            new = {text.text: text for text in candidates.propose(source) if text.text not in scored}
            allowed = (text for text in new.values() if candidates.confirm([text], source))
            results = self.query(islice(allowed, min(_QUERIES_A_STEP, self.effort - len(scored))))
            scored |= {result.attacked_text.text: result for result in results}
        best = max(scored.values(), key=severity, default=initial_result)
        return self.record_of(best, bool(scored))

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]
