"""Word swaps, singly and then together, where a check of a text costs more than a query."""

from collections.abc import Iterator
from itertools import islice, takewhile

from textattack.goal_function_results import GoalFunctionResult

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, log_odds, succeeded
from textattack_probe.search_methods.protocols import ListsWordEdits
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.search_methods.reach import is_out_of_reach
from textattack_probe.text.spans import Edit

_QUERIES_A_STEP = 8
_SETS_A_SIZE = 32
_SINGLES = 250

# Edits of different words, in a fixed order, so that equal sets are one key.
_Set = tuple[Edit, ...]


class SwapSearch(RankedSearch):
    """Tries single swaps, the important words first, and then the sets of up to `size` whose harms add up to most.

    A long text that stays out of reach gets only some of its single swaps.
    The expensive constraints see only a text that fooled the victim, and the swaps in it.
    """

    transformation_type = ListsWordEdits

    def __init__(self, size: int, *, seed: int = 0) -> None:
        super().__init__(seed=seed)
        self.size = size

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        state = _SwapState(self, initial_result)
        edits = (
            edit for at in self.rank(initial_result) for edit in state.candidates.transformation.edits_at(text, at)
        )
        in_reach = takewhile(lambda _: not is_out_of_reach(state.clean, state.scores, _SINGLES), edits)
        singles = ((edit,) for edit in in_reach)
        success = state.first_success(singles, _SINGLES)
        for size in range(2, self.size + 1):
            success = success or state.first_success(state.likeliest_sets(size), _SETS_A_SIZE)
        return self.record_of(success or initial_result, state.candidates.any_found)


class _SwapState:
    """The swaps that were tried on one example, with their harms, and those that a constraint refused."""

    def __init__(self, method: SwapSearch, initial: GoalFunctionResult) -> None:
        self.method, self.clean = method, initial.score
        self.candidates = Candidates(method, initial.attacked_text)
        self.harms: dict[_Set, float] = {}
        self.refused: set[Edit] = set()
        self.scores: list[float] = []

    def likeliest_sets(self, size: int) -> Iterator[_Set]:
        """Sets of `size` swaps, each a tried set with one more swap, in the order of their expected harm."""
        singles = [own[0] for own in self.harms if len(own) == 1]
        expected = {
            tuple(sorted((*own, edit), key=lambda one: (one.column, -one.start))): harm + self.harms[edit,]
            for own, harm in self.harms.items()
            for edit in singles
            if len(own) == size - 1 and all((edit.column, edit.start) != (one.column, one.start) for one in own)
        }
        return iter(sorted(expected, key=lambda own: -expected[own]))

    def first_success(self, sets: Iterator[_Set], most: int) -> GoalFunctionResult | None:
        """The first allowed success among `most` sets. One that fooled the victim and was refused does not count."""
        waiting, held = (own for own in sets if self.refused.isdisjoint(own)), 0
        while self.method.queries_left and held < most:
            if not (batch := list(islice(waiting, _QUERIES_A_STEP))):
                break
            texts = self.candidates.combine({own: own for own in batch})
            for own, result in self.method.query_each(texts).items():
                if not succeeded(result):
                    held += 1
                    self.harms[own] = log_odds(result.score) - log_odds(self.clean)
                    self.scores.append(result.score)
                elif self._is_allowed(own):
                    return result
        return None

    def _is_allowed(self, edits: _Set) -> bool:
        if not self.refused.isdisjoint(edits):
            return False
        if self._is_confirmed(edits):
            return True
        self.refused.update(one for one in edits if not self._is_confirmed((one,)))
        return False

    def _is_confirmed(self, edits: _Set) -> bool:
        original = self.candidates.original
        return bool(self.candidates.confirm([self.candidates.edited(original, edits)], original))
