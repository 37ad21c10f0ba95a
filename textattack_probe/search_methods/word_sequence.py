"""AddAny's local search (Jia and Liang, 2017)."""

from more_itertools import chunked
from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import ProbeSearch, SearchRecord
from textattack_probe.search_methods.candidates import Candidates, severity, succeeded, weight_of_added_words
from textattack_probe.search_methods.protocols import WritesSequences
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.utils.seeding import seeded
from textattack_probe.utils.validation import check_count, check_share

_QUERIES_A_STEP = 8


class WordSequenceSearch(ProbeSearch):
    """Improves a sequence of added words one place at a time, and stops at the first success.

    An epoch visits the places in random order and keeps the word with the best score at each.

    Args:
        epochs: How many epochs to run.
        restart_after: After this many, fresh sequences are searched beside the first.
        restarts: How many fresh sequences.
        foothold: Until the best answer within the added words is this likely, raise that and not the score. The
            expected F1 of a confident reader hardly depends on them, and gives the search nothing to climb. At 0 the
            search is the paper's.
        seed: Decides, with the example, the order and the words.
    """

    transformation_type = WritesSequences

    def __init__(
        self, *, epochs: int = 6, restart_after: int = 3, restarts: int = 4, foothold: float = 0.01, seed: int = 0
    ) -> None:
        check_count("epochs", epochs)
        check_count("restart_after", restart_after)
        check_count("restarts", restarts, 0)
        check_share("foothold", foothold)
        check_count("seed", seed, 0)
        self.foothold = foothold
        self.epochs, self.restart_after, self.restarts, self.seed = epochs, restart_after, restarts, seed

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        state = _SequenceState(self, initial_result)
        sequences = state.fresh(1)
        for epoch in range(self.epochs):
            if epoch == self.restart_after:
                sequences += state.fresh(self.restarts)
            sequences = [state.epoch(sequence) for sequence in sequences]
        return self.record_of(state.worst_seen or initial_result, state.candidates.any_found)

    def extra_repr_keys(self) -> list[str]:
        return ["epochs", "restart_after", "restarts", "foothold"]


class _SequenceState:
    """The state of one question's search."""

    def __init__(self, method: WordSequenceSearch, initial_result: GoalFunctionResult) -> None:
        self.method = method
        self.original = initial_result.attacked_text
        self.candidates = Candidates(method, self.original)
        self.words = self.candidates.transformation
        self.generator = seeded(method.seed, *read_question(columns_of(self.original)))
        self.worst_seen: GoalFunctionResult | None = None

    @property
    def over(self) -> bool:
        return not self.method.queries_left or bool(self.worst_seen and succeeded(self.worst_seen))

    def fresh(self, count: int) -> list[GoalFunctionResult]:
        return self._evaluate([self.words.start(self.original, self.generator) for _ in range(count)])

    def epoch(self, current: GoalFunctionResult) -> GoalFunctionResult:
        for place in self.generator.sample(range(self.words.num_words), self.words.num_words):
            if self.over:
                break
            results = self._evaluate(self.words.swaps(current.attacked_text, place, self.generator))
            # On a tie the new word wins, so that the search still moves when a reader gives no distribution.
            current = max([*results, current], key=self._merit)
        return current

    def _merit(self, result: GoalFunctionResult) -> tuple[float, float]:
        return min(weight_of_added_words(self.original, result), self.method.foothold), result.score

    def _evaluate(self, texts: list[AttackedText]) -> list[GoalFunctionResult]:
        texts = self.candidates.confirm(self.candidates.prefilter(texts, self.original), self.original)
        results: list[GoalFunctionResult] = []
        for batch in chunked(texts, _QUERIES_A_STEP):
            if self.over:
                break
            results += self.method.query(batch)
            self.worst_seen = max(filter(None, [self.worst_seen, *results]), key=severity)
        return results
