"""An attack's transformation and constraints, applied in the order that costs least."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from textattack.constraints.grammaticality.language_models import LanguageModelConstraint
from textattack.constraints.semantics.sentence_encoders import SentenceEncoder
from textattack.goal_function_results import GoalFunctionResult, GoalFunctionResultStatus
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_probe.search_methods.protocols import (
    Graded,
    HasCheapPart,
    LimitsEdits,
    ListsWordEdits,
    Prepares,
    StatesItsCost,
)
from textattack_probe.text.attacked import apply_edit
from textattack_probe.text.spans import Edit


def succeeded(result: GoalFunctionResult) -> bool:
    return bool(result.goal_status == GoalFunctionResultStatus.SUCCEEDED)


def severity(result: GoalFunctionResult) -> tuple[bool, float, float]:
    """Greater is worse for the model: a success, then a reader's lower F1, then the goal's score."""
    return succeeded(result), -result.f1 if isinstance(result, Graded) else 0, result.score


def log_odds(score: float) -> float:
    """A goal's score on the scale on which the effects of edits roughly add up."""
    return math.log(max(score, 1e-30)) - math.log(max(1 - score, 1e-30))


def queries_left(search: SearchMethod) -> float:
    return float(search.goal_function.query_budget - search.goal_function.num_queries)


class Candidates:
    """One example's candidates.

    `Attack.get_transformations` runs every constraint on every candidate and then sorts them alphabetically, so that
    a query budget cuts a ranked list at random. This keeps their order and defers the constraints that run a model.
    """

    def __init__(self, search: SearchMethod, original: AttackedText) -> None:
        self.attack = search.get_transformations.__self__
        self.original = original
        self.any_found = False
        constraints = self.attack.constraints
        self._expensive = [constraint for constraint in constraints if _is_expensive(constraint)]
        self._cheap = [(constraint, check) for constraint in constraints if (check := _cheap_check(constraint))]
        self._limits = [constraint for constraint in constraints if isinstance(constraint, LimitsEdits)]

    def propose(self, text: AttackedText, indices: Iterable[int] | None = None) -> list[AttackedText]:
        """The transformation's candidates that pass the cheap checks, in its order."""
        rules = self.attack.pre_transformation_constraints
        return self.prefilter(self.attack.transformation(text, rules, indices_to_modify=indices), text)

    def prepare(self, text: AttackedText, words: Sequence[int]) -> None:
        """Tell the transformation which of the original's words come next."""
        if isinstance(self.attack.transformation, Prepares):
            self.attack.transformation.prepare(text, text.attack_attrs["original_index_map"][list(words)].tolist())

    def propose_part(self, text: AttackedText, index: int, part: slice) -> tuple[list[AttackedText], bool]:
        """Some of one word's candidates, and whether there are more after them."""
        transformation = self.attack.transformation
        if not isinstance(transformation, ListsWordEdits):
            options = self.propose(text, [index])
            return options[part], part.stop is not None and len(options) > part.stop
        edits = transformation.edits_at(text, index) if index in self.attack.get_indices_to_order(text)[1] else []
        return self.apply(edits[part], text), part.stop is not None and len(edits) > part.stop

    def apply(self, edits: Iterable[Edit], text: AttackedText) -> list[AttackedText]:
        """The edited texts that pass the cheap checks."""
        edited = [apply_edit(text, edit) for edit in edits]
        for candidate in edited:
            candidate.attack_attrs["last_transformation"] = self.attack.transformation
        return self.prefilter(edited, text)

    def prefilter(self, candidates: Sequence[AttackedText], text: AttackedText) -> list[AttackedText]:
        kept = [candidate for candidate in candidates if candidate.text != text.text]
        for constraint, check in self._cheap:
            if kept:
                kept = check(kept, self._reference(constraint, text))
        self.any_found |= bool(kept)
        return kept

    def confirm(self, candidates: Sequence[AttackedText], text: AttackedText) -> list[AttackedText]:
        """The candidates that pass the expensive checks too."""
        kept = list(candidates)
        for constraint in self._expensive:
            kept = constraint.call_many(kept, self._reference(constraint, text)) if kept else []
        return kept

    def best_allowed(self, results: Iterable[GoalFunctionResult], text: AttackedText) -> GoalFunctionResult | None:
        """The best result that passes the expensive checks. Worse ones are never checked."""
        for result in sorted(results, key=severity, reverse=True):
            if self.confirm([result.attacked_text], text):
                return result
        return None

    def exhausted(self, text: AttackedText) -> bool:
        return any(limit.exhausted(text, self.original) for limit in self._limits)

    def _reference(self, constraint: Any, text: AttackedText) -> AttackedText:
        return self.original if constraint.compare_against_original else text


def _is_expensive(constraint: Any) -> bool:
    if isinstance(constraint, StatesItsCost):
        return constraint.expensive
    return isinstance(constraint, SentenceEncoder | LanguageModelConstraint)


def _cheap_check(constraint: Any) -> Any:
    """All of a cheap constraint, the cheap part of an expensive one, or None."""
    if not _is_expensive(constraint):
        return constraint.call_many
    return constraint.screen if isinstance(constraint, HasCheapPart) else None
