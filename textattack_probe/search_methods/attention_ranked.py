"""BERT Probe's search (Khan et al., 2022): rank the words once, then change them greedily from the top."""

from typing import Any

from textattack.goal_function_results import GoalFunctionResult
from textattack.goal_functions import ClassificationGoalFunction
from textattack.search_methods import SearchMethod
from textattack.shared import AttackedText, logger

from textattack_probe.errors import ProbeError
from textattack_probe.plugin.options import check_choice, check_count
from textattack_probe.rankings import (
    RANKINGS,
    WHITE_BOX,
    is_white_box,
    leave_one_out,
    random_importance,
    word_importance,
)
from textattack_probe.search_methods.candidates import Candidates, queries_left, succeeded
from textattack_probe.text.attacked import columns_of, undo, whole_words
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.classifier import Classifier

_QUERIES_A_STEP = 8


class AttentionRankedSearch(SearchMethod):
    """Keeps each word's best replacement, and stops at the first success. Out of budget, it returns its best attempt.

    Args:
        ranking: `attention-gradient`, `attention`, `rollout`, `integrated-gradients`, `leave-one-out` or `random`.
            By default `attention-gradient`, or `leave-one-out` for a victim that is a black box.
        per_sweep: Try this many of each word's candidates in one sweep down the ranking, and come back for the next
            ones only if the sweep fails. A better one then takes the earlier one's place. By default one sweep tries
            them all.
        seed: For the random ranking.
    """

    def __init__(self, ranking: str | None = None, *, per_sweep: int | None = None, seed: int = 0) -> None:
        if ranking is not None:
            check_choice("ranking", ranking, RANKINGS)
        check_count("seed", seed, 0)
        check_count("per_sweep", per_sweep, optional=True)
        self.ranking, self.per_sweep, self.seed = ranking or "attention-gradient", per_sweep, seed
        self._may_fall_back = ranking is None
        self._wrapper: Any = None
        self._victim: Classifier | None = None

    def check_victim(self) -> None:
        """Settle the ranking against the attack's victim. Our recipes do so when built, others at the first search."""
        goal = self.goal_function
        if self._wrapper is not goal.model:
            self._victim = as_classifier(goal.model) if isinstance(goal, ClassificationGoalFunction) else None
            self._wrapper = goal.model
        if self.is_black_box or is_white_box(self._victim):
            return
        if not self._may_fall_back:
            raise ProbeError(
                f"The ranking {self.ranking!r} is white-box: it needs a Hugging Face classifier with a fast tokenizer, "
                "and this victim is a black box. Use ranking='leave-one-out' or 'random'."
            )
        logger.info("The victim is a black box, so words are ranked by leave-one-out.")
        self.ranking = "leave-one-out"

    def perform_search(self, initial_result: GoalFunctionResult) -> GoalFunctionResult:
        self.check_victim()
        candidates = Candidates(self, initial_result.attacked_text)
        best = initial_result
        can_start = queries_left(self) and not candidates.exhausted(best.attacked_text)
        waiting, tried = self._rank(initial_result) if can_start else [], 0
        while waiting:
            unfinished = []
            for index in waiting:
                if succeeded(best) or not queries_left(self):
                    break
                text, options = _options(candidates, best.attacked_text, index, again=tried > 0)
                end = tried + (self.per_sweep or len(options))
                best = self._improve(best, options[tried:end], candidates, text)
                unfinished += [index] * (len(options) > end)
            waiting, tried = unfinished, tried + (self.per_sweep or 0)
        best.had_candidates = candidates.any_found or not queries_left(self)
        return best

    def _rank(self, initial_result: GoalFunctionResult) -> list[int]:
        """The words that may be changed and that the model can see, the most important first.

        The scores are left on the result as `importance`, for reports.
        """
        text: AttackedText = initial_result.attacked_text
        columns = columns_of(text)
        unseen = self._victim.unseen(columns) if self._victim else []
        editable = set(self.get_indices_to_order(text)[1])
        words = {
            index: word
            for index, word in whole_words(text).items()
            if index in editable
            and not any(gap.column == word.column and gap.start <= word.start and word.end <= gap.end for gap in unseen)
        }
        spans = list(words.values())
        if len(spans) < 2 or self.ranking == "random":
            scores = random_importance(text, spans, self.seed)
        elif self.ranking in WHITE_BOX and is_white_box(self._victim):
            target = getattr(self.goal_function, "target_class", None)
            every = list(whole_words(text).values())
            weights = word_importance(self.ranking, self._victim, columns, every, int(initial_result.output), target)
            initial_result.importance = (self.ranking, by_word := dict(zip(every, weights, strict=True)))
            scores = [by_word[span] for span in spans]
        else:
            scores = leave_one_out(self.goal_function, text, spans)
            gains = [score - initial_result.score for score in scores]
            initial_result.importance = (self.ranking, dict(zip(spans, gains, strict=True)))
        return [index for _, index in sorted(zip(scores, words, strict=True), key=lambda pair: -pair[0])]

    def _improve(
        self, current: GoalFunctionResult, options: list[AttackedText], candidates: Candidates, text: AttackedText
    ) -> GoalFunctionResult:
        better = []
        for start in range(0, len(options), _QUERIES_A_STEP):
            results, search_over = self.get_goal_results(options[start : start + _QUERIES_A_STEP])
            if success := candidates.best_allowed(filter(succeeded, results), text):
                return success
            # A victim that returns only labels scores 0 until it flips, so there any edit counts as progress.
            better += [r for r in results if not succeeded(r) and (r.score > current.score or current.score == 0)]
            if search_over:
                break
        return candidates.best_allowed(better, text) or current

    @property
    def is_black_box(self) -> bool:
        return self.ranking not in WHITE_BOX

    def extra_repr_keys(self) -> list[str]:
        return ["ranking"]


def _options(
    candidates: Candidates, text: AttackedText, index: int, *, again: bool
) -> tuple[AttackedText, list[AttackedText]]:
    """The text to start from, and its candidates for the original's word number `index`."""
    if again:
        text = undo(text, candidates.original, whole_words(candidates.original)[index])
    place = int(text.attack_attrs["original_index_map"][index])
    return text, [] if place < 0 or candidates.exhausted(text) else candidates.propose(text, [place])
