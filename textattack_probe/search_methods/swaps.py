"""Word swaps, singly and then together, where a check of a text costs more than a query."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from textattack.goal_function_results import GoalFunctionResult
from textattack.shared import AttackedText

from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.search_methods.candidates import Candidates, log_odds, queries_left, succeeded
from textattack_probe.search_methods.protocols import ListsWordEdits
from textattack_probe.search_methods.ranked import RankedSearch
from textattack_probe.search_methods.reach import is_out_of_reach
from textattack_probe.text.attacked import apply_edit
from textattack_probe.text.spans import Edit

_QUERIES_A_STEP = 8
_SETS_A_SIZE = 32
_SINGLES = 250

# Edits of different words, the rightmost first, so that each leaves the others' offsets true.
_Set = tuple[Edit, ...]


class SwapSearch(RankedSearch):
    """Tries single swaps, the important words first, and then the sets of up to `size` whose harms add up to most.

    A long text that stays out of reach gets only some of its single swaps.
    The expensive constraints see only a text that fooled the victim, and the swaps in it.
    """

    def __init__(self, size: int, *, seed: int = 0) -> None:
        super().__init__(seed=seed)
        self.size = size

    def check_transformation_compatibility(self, transformation: Any) -> bool:
        return isinstance(transformation, ListsWordEdits)

    def search(self, initial_result: GoalFunctionResult) -> SearchRecord:
        text = initial_result.attacked_text
        state = _Search(self, Candidates(self, text), initial_result.score, {}, set(), [])
        edits = (edit for at in self.rank(initial_result) for edit in state.transformation.edits_at(text, at))
        singles = takewhile(lambda _: not state.is_out_of_reach, ((edit,) for edit in edits))
        success = state.first_success(singles, _SINGLES)
        for size in range(2, self.size + 1):
            success = success or state.first_success(state.likeliest_sets(size), _SETS_A_SIZE)
        return self.record_of(success or initial_result, state.candidates.any_found)


@dataclass
class _Search:
    method: SwapSearch
    candidates: Candidates
    clean: float
    harms: dict[_Set, float]
    refused: set[Edit]
    scores: list[float]

    @property
    def is_out_of_reach(self) -> bool:
        return is_out_of_reach(self.clean, self.scores, _SINGLES)

    @property
    def transformation(self) -> Any:
        return self.candidates.attack.transformation

    def likeliest_sets(self, size: int) -> Iterator[_Set]:
        """Each is one that was tried, with one more swap."""
        singles = [own[0] for own in self.harms if len(own) == 1]
        expected = {
            tuple(sorted((*own, edit), key=lambda one: (one.column, -one.start))): harm + self.harms[edit,]
            for own, harm in self.harms.items()
            for edit in singles
            if len(own) == size - 1 and all((edit.column, edit.start) != (one.column, one.start) for one in own)
        }
        return iter(sorted(expected, key=lambda own: -expected[own]))

    def first_success(self, sets: Iterator[_Set], most: int) -> GoalFunctionResult | None:
        """A set that fooled the victim and was refused does not count towards `most`."""
        waiting, held = (own for own in sets if self.refused.isdisjoint(own)), 0
        while queries_left(self.method) and held < most:
            if not (batch := list(islice(waiting, _QUERIES_A_STEP))):
                break
            texts = {
                own: kept[0] for own in batch if (kept := self.candidates.prefilter([self._text(own)], self._original))
            }
            results = self.method.get_goal_results(list(texts.values()))[0]
            for own, result in zip(texts, results, strict=False):
                if not succeeded(result):
                    self.harms[own], held = log_odds(result.score) - log_odds(self.clean), held + 1
                    self.scores.append(result.score)
                elif self._is_allowed(own):
                    return result
        return None

    def _is_allowed(self, edits: _Set) -> bool:
        if not self.refused.isdisjoint(edits):
            return False
        if self.candidates.confirm([self._text(edits)], self._original):
            return True
        self.refused.update(one for one in edits if not self.candidates.confirm([self._text((one,))], self._original))
        return False

    @property
    def _original(self) -> AttackedText:
        return self.candidates.original

    def _text(self, edits: _Set) -> AttackedText:
        text = self._original
        for edit in edits:
            text = apply_edit(text, edit)
        text.attack_attrs["last_transformation"] = self.transformation
        return text
