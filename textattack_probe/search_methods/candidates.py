"""An attack's transformation and constraints, applied in the order that costs least."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from textattack.constraints import Constraint
from textattack.constraints.grammaticality.language_models import LanguageModelConstraint
from textattack.constraints.semantics.sentence_encoders import SentenceEncoder
from textattack.goal_function_results import GoalFunctionResult, GoalFunctionResultStatus
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText

from textattack_probe.search_methods.protocols import (
    ListsWordEdits,
)
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.text.spans import Edit, Span
from textattack_probe.utils.seeding import seeded
from textattack_probe.victims.reader import Prediction

Key = TypeVar("Key")

_LONGEST_REGION = 60


def succeeded(result: GoalFunctionResult) -> bool:
    return bool(result.goal_status == GoalFunctionResultStatus.SUCCEEDED)


def answers_otherwise(result: GoalFunctionResult, initial: GoalFunctionResult) -> bool:
    """A ranking in another order is still the same answer, if it has the same right passages."""
    return bool(getattr(result, "verdict", result.output) != getattr(initial, "verdict", initial.output))


def severity(result: GoalFunctionResult) -> tuple[bool, float, float]:
    """Greater is worse for the model: a success, then a reader's lower F1, then the goal's score."""
    return succeeded(result), -getattr(result, "f1", 0), result.score


def log_odds(score: float) -> float:
    """A goal's score on the scale on which the effects of edits roughly add up."""
    return math.log(max(score, 1e-30)) - math.log(max(1 - score, 1e-30))


def shortened(region: Span) -> Span:
    """The start of a region. Listing every edit of a token with thousands of characters would take too long."""
    return Span(region.column, region.start, min(region.end, region.start + _LONGEST_REGION))


def weight_of_added_words(original: AttackedText, result: GoalFunctionResult) -> float:
    """How likely a reader's best answer is among the words that were added after the passage.

    A confident reader's score hardly depends on those words, but this weight does.
    """
    _, passage = read_question(columns_of(original))
    return result.raw_output.weight_after(len(passage)) if isinstance(result.raw_output, Prediction) else 0.0


class Candidates:
    """One example's candidates.

    `Attack.get_transformations` runs every constraint on every candidate and then sorts them alphabetically, so that
    a query budget cuts a ranked list at random. This keeps their order and defers the constraints that run a model.
    """

    def __init__(self, search: SearchMethod, original: AttackedText) -> None:
        self.attack = search.get_transformations.__self__
        self.transformation = self.attack.transformation
        self.original = original
        self.any_found = False

    def propose(self, text: AttackedText, indices: Iterable[int] | None = None) -> list[AttackedText]:
        """The transformation's candidates that pass the cheap checks, in its order."""
        rules = self.attack.pre_transformation_constraints
        return self.prefilter(self.transformation(text, rules, indices_to_modify=indices), text)

    def prepare(self, text: AttackedText, words: Sequence[int]) -> None:
        """Tell the transformation which of the original's words come next."""
        if isinstance(self.transformation, ListsWordEdits):
            self.transformation.prepare(text, text.attack_attrs["original_index_map"][list(words)].tolist())

    def propose_part(self, text: AttackedText, index: int, part: slice) -> tuple[list[AttackedText], bool]:
        """Some of one word's candidates, and whether there are more after them."""
        if not isinstance(self.transformation, ListsWordEdits):
            options = self.propose(text, [index])
            return options[part], part.stop is not None and len(options) > part.stop
        edits = self.transformation.edits_at(text, index) if index in self.editable(text) else []
        return self.apply(edits[part], text), part.stop is not None and len(edits) > part.stop

    def editable(self, text: AttackedText) -> set[int]:
        """The indices of the words that the constraints allow to change."""
        return set(self.attack.get_indices_to_order(text)[1])

    def shuffled_edits(self, region: Span, seed: int, end: float = math.inf) -> list[Edit]:
        """A region's distinct edits that reach no further than `end`, in an order that the seed decides."""
        columns = columns_of(self.original)
        edits = [edit for edit in dict.fromkeys(self.transformation.edits(columns, region)) if edit.end <= end]
        seeded(seed, region.read(columns), region.start).shuffle(edits)
        return edits

    def edited(self, text: AttackedText, edits: Iterable[Edit]) -> AttackedText:
        """The text with all the edits, which are in different words. No constraint is checked."""
        # From the right, so that the offsets of the remaining edits stay true.
        for edit in sorted(edits, key=lambda edit: -edit.start):
            text = apply_edit(text, edit)
        text.attack_attrs["last_transformation"] = self.transformation
        return text

    def apply(self, edits: Iterable[Edit], text: AttackedText) -> list[AttackedText]:
        """One text for each edit, if it passes the cheap checks."""
        return self.prefilter([self.edited(text, [edit]) for edit in edits], text)

    def combine(self, plans: Mapping[Key, Iterable[Edit]]) -> dict[Key, AttackedText]:
        """The original with each plan's edits, if it passes the cheap checks."""
        texts = {key: self.edited(self.original, edits) for key, edits in plans.items()}
        return {key: text for key, text in texts.items() if self.prefilter([text], self.original)}

    def prefilter(self, candidates: Sequence[AttackedText], text: AttackedText) -> list[AttackedText]:
        """The candidates that pass the cheap constraints, and the cheap part of the expensive ones."""
        kept = [candidate for candidate in candidates if candidate.text != text.text]
        for constraint in self.attack.constraints:
            check = getattr(constraint, "screen", None) if _is_expensive(constraint) else constraint.call_many
            if kept and check:
                kept = check(kept, self._reference(constraint, text))
        self.any_found |= bool(kept)
        return kept

    def confirm(self, candidates: Sequence[AttackedText], text: AttackedText) -> list[AttackedText]:
        """The candidates that pass the expensive checks too."""
        kept = list(candidates)
        for constraint in filter(_is_expensive, self.attack.constraints):
            kept = constraint.call_many(kept, self._reference(constraint, text)) if kept else []
        return kept

    def best_allowed(self, results: Iterable[GoalFunctionResult], text: AttackedText) -> GoalFunctionResult | None:
        """The best result that passes the expensive checks. Worse ones are never checked."""
        for result in sorted(results, key=severity, reverse=True):
            if self.confirm([result.attacked_text], text):
                return result
        return None

    def exhausted(self, text: AttackedText) -> bool:
        """Whether a constraint says that no further edit of the text will pass."""
        limits = (constraint for constraint in self.attack.constraints if hasattr(constraint, "exhausted"))
        return any(limit.exhausted(text, self.original) for limit in limits)

    def _reference(self, constraint: Constraint, text: AttackedText) -> AttackedText:
        return self.original if constraint.compare_against_original else text


def _is_expensive(constraint: Constraint) -> bool:
    return bool(getattr(constraint, "expensive", isinstance(constraint, SentenceEncoder | LanguageModelConstraint)))
