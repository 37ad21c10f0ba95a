"""A short search from good starts, in place of AddAny's long one from random words."""

from functools import partial
from itertools import islice

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, queries_left, severity, succeeded
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.utils.validation import check_count
from textattack_probe.victims.reader import Prediction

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
        added_from = len(read_question(columns_of(original))[1])
        scored: dict[str, GoalFunctionResult] = {}
        for step in range(self.effort):
            if len(scored) >= self.effort or not queries_left(self) or any(map(succeeded, scored.values())):
                break
            source = original
            if scored and step >= _STEPS_FROM_SCRATCH and step % _RESTART_EVERY:
                source = max(scored.values(), key=partial(_progress, added_from)).attacked_text
            elif not scored and step >= _STEPS_FROM_SCRATCH:
                # The constraints can refuse every start, as when a question repeats a word, and allow its variations.
                source = next(iter(candidates.attack.transformation(original)), original)
            new = {text.text: text for text in candidates.propose(source) if text.text not in scored}
            allowed = (text for text in new.values() if candidates.confirm([text], source))
            results = self.get_goal_results(list(islice(allowed, min(_QUERIES_A_STEP, self.effort - len(scored)))))[0]
            scored |= {result.attacked_text.text: result for result in results}
        best = max(scored.values(), key=severity, default=initial_result)
        return SearchRecord(best, bool(scored), self.why_stopped(best))

    def extra_repr_keys(self) -> list[str]:
        return ["effort"]


def _progress(added_from: int, result: GoalFunctionResult) -> tuple[float, float]:
    """A confident reader's score hardly depends on the added words, but the weight of an answer among them does."""
    weight = result.raw_output.weight_after(added_from) if isinstance(result.raw_output, Prediction) else 0.0
    return weight, result.score
