"""Added words must not say that the question has another answer."""

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_probe.distractors.validity import restates
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import added_text, read_question
from textattack_probe.utils.validation import check_count


class NoRestatement(Constraint):
    """The added words hold no gold answer, and few of the question's words in their original order.

    The question restated with a false answer contradicts the passage, so a reader that believes it is not fooled.

    Args:
        max_in_order: How many may keep their order, side by side or not.
    """

    def __init__(self, max_in_order: int = 3) -> None:
        super().__init__(compare_against_original=True)
        check_count("max_in_order", max_in_order, 0)
        self.max_in_order = max_in_order

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        original = columns_of(reference_text)
        added = added_text(original, columns_of(transformed_text))
        gold = reference_text.attack_attrs.get("answers", Answers(()))
        return added is not None and not restates(read_question(original)[0], added, gold, self.max_in_order)

    def extra_repr_keys(self) -> list[str]:
        return ["max_in_order"]
