"""An added sentence leaves the true answer true."""

from textattack.constraints import Constraint
from textattack.shared import AttackedText

from textattack_probe.distractors.validity import only_distracts
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import added_text, read_question


class AnswerPreserved(Constraint):
    """The question and the passage stay, and the added English sentence does not take the true answer's place.

    It must differ from the question in something that matters, hold no gold answer, and not contradict the passage.

    Args:
        model: An entailment model's hub name or folder, if not the default. It is loaded when first needed.
    """

    expensive = True

    def __init__(self, *, model: str | None = None) -> None:
        super().__init__(compare_against_original=True)
        self.model = ENGLISH.helper(model or ENGLISH.entailment_model, "entailment model")

    def _check_constraint(self, transformed_text: AttackedText, reference_text: AttackedText) -> bool:
        original = columns_of(reference_text)
        sentence = added_text(original, columns_of(transformed_text))
        gold = reference_text.attack_attrs.get("answers", Answers(()))
        return sentence is not None and only_distracts(*read_question(original), sentence, gold, self.model)

    def extra_repr_keys(self) -> list[str]:
        return ["model"]
