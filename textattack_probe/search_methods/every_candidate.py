"""The search for a transformation of which nothing is known."""

from collections.abc import Sequence

from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText
from textattack.shared.utils import set_seed

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded
from textattack_probe.utils.seeding import derive_seed

_BATCH = 32


def seed_for(text: AttackedText, seed: int) -> None:
    """Other people's transformations use the global generators."""
    set_seed(derive_seed(seed, [text.text]))


class EveryCandidateSearch(ProbeSearch):
    """Tries every candidate. If it `repeats`, it then goes through the other words, the most harmful first, and adds
    each one's worst change for as long as the constraints allow.
    """

    def __init__(self, *, repeats: bool, seed: int = 0) -> None:
        self.repeats, self.seed = repeats, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        original = initial_result.attacked_text
        candidates = Candidates(self, original)
        results = sorted(self._tried(candidates, original, None), key=severity, reverse=True)
        if not results:
            return self.record_of(initial_result, False)
        best = results[0]
        words = dict.fromkeys(original.first_word_diff_index(result.attacked_text) for result in results)
        for word in list(words)[1:] if self.repeats else ():
            if succeeded(best) or not self.queries_left:
                break
            places = best.attacked_text.attack_attrs["original_index_map"]
            if word is not None and places[word] >= 0:
                # An equal result wins, so that changes add up on a model that gives only labels.
                best = max([*self._tried(candidates, best.attacked_text, [int(places[word])]), best], key=severity)
        return self.record_of(best, True)

    def _tried(
        self, candidates: Candidates, text: AttackedText, indices: Sequence[int] | None
    ) -> list[GoalFunctionResult]:
        seed_for(text, self.seed)
        results: list[GoalFunctionResult] = []
        for batch in chunked(candidates.propose(text, indices), _BATCH):
            results += self.query(candidates.confirm(batch, text))
            if any(map(succeeded, results)) or not self.queries_left:
                break
        return results

    @property
    def is_black_box(self) -> bool:
        """TextAttack gives a black-box search no transformation that takes gradients."""
        return False

    def extra_repr_keys(self) -> list[str]:
        return ["repeats"]
