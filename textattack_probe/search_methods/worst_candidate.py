"""The searches of AddSent and AddOneSent (Jia and Liang, 2017)."""

from itertools import islice

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity
from textattack_probe.text.attacked import columns_of
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count, check_flag


class WorstCandidateSearch(ProbeSearch):
    """Applies the transformation once, queries a few of its candidates, and keeps the worst for the model.

    Args:
        max_queries: How many candidates to query.
        at_random: Draw them at random, not from the top of the transformation's list. With `max_queries=1` the
            choice is made without the model, and the one query only scores it.
        seed: Decides, with the example, which are drawn.
    """

    def __init__(self, max_queries: int = 5, *, at_random: bool = False, seed: int = 0) -> None:
        check_count("max_queries", max_queries)
        check_flag("at_random", at_random)
        check_count("seed", seed, 0)
        self.max_queries, self.at_random, self.seed = max_queries, at_random, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        candidates = Candidates(self, text)
        waiting = candidates.propose(text)
        if self.at_random:
            waiting.sort(key=lambda candidate: seeded(self.seed, sorted(columns_of(candidate).values())).random())
        chosen = list(islice((one for one in waiting if candidates.confirm([one], text)), self.max_queries))
        best = max(self.query(chosen), key=severity, default=initial_result)
        return self.record_of(best, bool(chosen))

    def extra_repr_keys(self) -> list[str]:
        return ["max_queries", "at_random"]
