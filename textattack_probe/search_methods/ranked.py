"""The base of the searches that start by ranking the words."""

from collections.abc import Iterable
from weakref import WeakSet

from textattack.goal_function_results import GoalFunctionResult
from textattack.goal_functions import ClassificationGoalFunction
from textattack.shared import AttackedText, logger

from textattack_probe.errors import ProbeError
from textattack_probe.rankings import (
    RANKINGS,
    WHITE_BOX,
    is_white_box,
    leave_one_out,
    random_importance,
    word_importance,
)
from textattack_probe.search_methods.base import Importance, ProbeSearch
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.spans import Span
from textattack_probe.utils.validation import check_choice, check_count
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier

_notified_victims: WeakSet[object] = WeakSet()


class RankedSearch(ProbeSearch):
    """Settles the ranking against the victim, and puts an example's words in its order."""

    def __init__(self, ranking: str | None = None, *, seed: int = 0) -> None:
        if ranking is not None:
            check_choice("ranking", ranking, RANKINGS)
        check_count("seed", seed, 0)
        self.ranking, self.seed = ranking or "attention-gradient", seed
        self.victim: Classifier | None = None
        self._may_fall_back = ranking is None
        self._wrapper: object = None

    @property
    def target_class(self) -> int | None:
        """The class that the goal seeks, if it seeks one."""
        return getattr(self.goal_function, "target_class", None)

    def check_victim(self) -> None:
        """Settle the ranking against the attack's victim. Our recipes do so when built, others at the first search."""
        goal = self.goal_function
        if self._wrapper is not goal.model:
            self.victim = as_classifier(goal.model) if isinstance(goal, ClassificationGoalFunction) else None
            self._wrapper = goal.model
        if self.is_black_box or is_white_box(self.victim):
            return
        if not self._may_fall_back:
            raise ProbeError(
                f"The ranking {self.ranking!r} is white-box: it needs a Hugging Face classifier that has a fast "
                "tokenizer and shows its attention, and this victim is a black box. "
                "Use ranking='leave-one-out' or 'random'."
            )
        victim = self.victim or (goal.model if isinstance(goal.model, Victim) else self)
        if victim not in _notified_victims:  # A run builds many attacks on one victim.
            _notified_victims.add(victim)
            logger.info("The model shows no attention, so words are ranked by leaving each one out.")
        self.ranking = "leave-one-out"

    def rank(self, initial_result: GoalFunctionResult, among: Iterable[int] | None = None) -> list[int]:
        """The words that may be changed and that the model can see, the most important first."""
        text: AttackedText = initial_result.attacked_text
        columns = columns_of(text)
        unseen = self.victim.unseen(columns) if self.victim else []
        editable = set(self.get_indices_to_order(text)[1])
        editable = editable if among is None else editable.intersection(among)
        words = {
            index: word
            for index, word in whole_words(text).items()
            if index in editable
            and not any(gap.column == word.column and gap.start <= word.start and word.end <= gap.end for gap in unseen)
        }
        spans = list(words.values())
        if len(spans) < 2 or self.ranking == "random":
            scores = random_importance(text, spans, self.seed)
        elif self.ranking in WHITE_BOX and is_white_box(self.victim):
            every, label = list(whole_words(text).values()), self.goal_function.ground_truth_output
            weights = word_importance(self.ranking, self.victim, columns, every, label, self.target_class)
            by_word = dict(zip(every, weights, strict=True))
            self._keep(text, by_word)
            scores = [by_word[span] for span in spans]
        else:
            scores = leave_one_out(self.goal_function, text, spans)
            gains = [score - initial_result.score for score in scores]
            self._keep(text, dict(zip(spans, gains, strict=True)))
        return [index for _, index in sorted(zip(scores, words, strict=True), key=lambda pair: -pair[0])]

    def _keep(self, text: AttackedText, weights: dict[Span, float]) -> None:
        """The original's weights go into the record, for reports."""
        if "previous_attacked_text" not in text.attack_attrs:
            self._importance = Importance(self.ranking, weights)

    @property
    def is_black_box(self) -> bool:
        return self.ranking not in WHITE_BOX

    def extra_repr_keys(self) -> list[str]:
        return ["ranking"]
